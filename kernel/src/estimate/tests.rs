use super::form::{Form, Variables};
use super::observer::{Observer, Place};

const WORD: u64 = 0xFFFF_FFFF;

fn shares<const COUNT: usize>(variables: &mut Variables) -> [Form; COUNT] {
    let mut shares: [Form; COUNT] = std::array::from_fn(|_| variables.mask(WORD));
    shares[0] = shares[1..].iter().fold(variables.secret(WORD), |sum, share| sum.xor(share));
    shares
}

fn places(forms: &[&Form]) -> Vec<Place> {
    forms.iter().map(|&form| Place::new(vec![form.clone()])).collect()
}

fn harmless(forms: &[&Form]) -> usize {
    Observer { places: Vec::new(), further_probes: 0 }.harmless_groups(&places(forms))
}

#[test]
fn a_shifted_share_meets_only_the_bits_that_it_still_has() {
    let [first, second] = shares(&mut Variables::default());
    let upper_half = first.moved(-16, 0xFFFF);
    assert_eq!(harmless(&[&upper_half, &second.moved(0, 0xFFFF)]), 2);
    assert_eq!(harmless(&[&upper_half, &second.moved(0, 0x1_FFFF)]), 1);
}

#[test]
fn a_term_without_its_mask_shows_its_operands() {
    let mut variables = Variables::default();
    let ([a0, a1], [b0, _]) = (shares(&mut variables), shares(&mut variables));
    let mask = variables.mask(WORD);
    let masked = variables.term(WORD, &[&a0, &b0], true).xor(&mask);
    assert_eq!(harmless(&[&masked, &a1, &mask]), 2);
    assert_eq!(harmless(&[&masked, &mask, &a0, &b0]), 4);
}

#[test]
fn a_second_probe_completes_two_of_three_shares() {
    let [first, second, third] = shares(&mut Variables::default());
    assert_eq!(harmless(&[&first, &second]), 2);
    let observer = Observer { places: places(&[&first, &second, &third]), further_probes: 1 };
    assert_eq!(observer.harmless_groups(&places(&[&first, &first, &second])), 2);
}
