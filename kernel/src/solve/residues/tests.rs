//! Words and long sampling against enumeration, on random arithmetic that is right or slightly wrong.

use std::collections::BTreeMap;

use super::comparison::{Comparison, Method};
use super::{Proofs, Residues};
use crate::graph::{value_of, Graph, Lit, Node, NodeId, Secret, FALSE, NO_SECRET, TRUE};
use crate::solve::ladder::prove_quickly;
use crate::solve::sample::sample;
use crate::solve::tally::Tally;
use crate::solve::tape::BLOCK;
use crate::words::{constant, width_of};

type Integer = Vec<Lit>;

/// A processor's arithmetic in two's complement. It shares no circuit with the references of the proofs.
struct Machine {
    graph: Graph,
    modulus: i64,
    bits: usize,
}

impl Machine {
    fn new(modulus: i64, bits: usize) -> Self {
        Machine { graph: Graph::default(), modulus, bits }
    }

    fn shares(&mut self, name: u32, modulus: i64, subtracted: Vec<bool>) -> Vec<Integer> {
        let bits = self.graph.sharing(Secret { name, modulus: modulus as u128, subtracted }, name);
        let widen = |share: &[Lit]| [share, &vec![FALSE; self.bits - share.len()]].concat();
        bits.chunks(width_of(modulus as u128)).map(widen).collect()
    }

    fn mask(&mut self, modulus: i64) -> Integer {
        if modulus.count_ones() == 1 {
            let bit = |bit: usize| if modulus >> bit > 1 { self.graph.mask() } else { FALSE };
            return (0..self.bits).map(bit).collect();
        }
        self.shares(NO_SECRET, modulus, vec![false; 2]).remove(0)
    }

    fn number(&self, value: i64) -> Integer {
        constant(value as u128, self.bits)
    }

    fn sum(&mut self, a: &[Lit], b: &[Lit], is_difference: bool) -> Integer {
        let (graph, mut carry) = (&mut self.graph, Lit::from(is_difference));
        let mut bit = |(&x, &y): (&Lit, &Lit)| {
            let y = y ^ Lit::from(is_difference);
            let differ = graph.xor(x, y);
            let (sum, generated, passed) =
                (graph.xor(differ, carry), graph.and(x, y), graph.and(differ, carry));
            carry = graph.or(generated, passed);
            sum
        };
        a.iter().zip(b).map(&mut bit).collect()
    }

    fn times(&mut self, a: &[Lit], factor: i64) -> Integer {
        let mut product = self.number(0);
        for shift in (0..self.bits).filter(|&shift| factor >> shift.min(63) & 1 == 1) {
            let shifted = [&vec![FALSE; shift], &a[..self.bits - shift]].concat();
            product = self.sum(&product, &shifted, false);
        }
        product
    }

    fn shifted_down(&self, a: &[Lit], shift: usize) -> Integer {
        [&a[shift..], &vec![a[self.bits - 1]; shift]].concat()
    }

    fn raised_if_negative(&mut self, a: &[Lit], modulus: i64) -> Integer {
        let amount: Integer = self.number(modulus).iter().map(|bit| bit * a[self.bits - 1]).collect();
        self.sum(a, &amount, false)
    }

    fn lowered_if_large(&mut self, a: &[Lit], modulus: i64) -> Integer {
        let lowered = self.sum(a, &self.number(modulus), true);
        self.raised_if_negative(&lowered, modulus)
    }

    /// The residue nearest zero, if the shift is long enough.
    fn barrett(&mut self, a: &[Lit], shift: usize) -> Integer {
        let scaled = self.times(a, ((1 << shift) + self.modulus / 2) / self.modulus);
        let rounded = self.sum(&scaled, &self.number(1 << (shift - 1)), false);
        let multiple = self.times(&self.shifted_down(&rounded, shift), self.modulus);
        self.sum(a, &multiple, true)
    }

    /// A representative of `a / 2^shift`, for an odd modulus.
    fn montgomery(&mut self, a: &[Lit], shift: usize) -> Integer {
        let inverse = (0..1 << shift).find(|inverse| inverse * self.modulus % (1 << shift) == 1).unwrap_or(1);
        let mut quotient = self.times(a, inverse);
        let sign = quotient[shift - 1];
        quotient[shift..].fill(sign);
        let multiple = self.times(&quotient, self.modulus);
        let exact = self.sum(a, &multiple, true);
        self.shifted_down(&exact, shift)
    }

    fn equals(&mut self, a: &[Lit], value: i64) -> Lit {
        a.iter()
            .zip(self.number(value))
            .fold(TRUE, |all, (&bit, wanted)| self.graph.and(all, bit ^ wanted ^ 1))
    }

    /// A sum or a difference of two words, with some reduction, which need not be the right one.
    fn random_step(&mut self, a: &[Lit], b: &[Lit], rng: &mut fastrand::Rng) -> Integer {
        let (modulus, is_difference) = (self.modulus, rng.bool());
        let mut total = self.sum(a, b, is_difference);
        match rng.u8(..12) {
            0 => total = self.times(&total, rng.i64(2..6)),
            1 => total = self.sum(&total, &self.number(rng.i64(1..modulus)), false),
            2 => {
                let term = self.times(b, rng.i64(1..4));
                total = self.sum(&total, &term, false);
            }
            _ => {}
        }
        let mut reduced = match rng.u8(..12) {
            0 => total,
            1 => self.lowered_if_large(&total, modulus + 1),
            2 => self.barrett(&total, 4),
            3 | 4 => self.montgomery(&total, 7),
            5..=7 => self.barrett(&total, 9),
            _ if modulus.count_ones() == 1 => {
                total.iter().zip(self.number(modulus - 1)).map(|(bit, kept)| bit * kept).collect()
            }
            _ if is_difference => self.raised_if_negative(&total, modulus),
            _ => self.lowered_if_large(&total, modulus),
        };
        if rng.u8(..12) == 0 {
            let is_hit = self.equals(a, rng.i64(0..modulus));
            reduced[1] = self.graph.xor(reduced[1], is_hit);
        }
        reduced
    }

    fn proved(&self, views: &[Vec<Lit>]) -> Vec<bool> {
        let Some(mut residues) = Residues::under(&self.graph, views) else { return vec![false; views.len()] };
        let mut proofs = Proofs::default();
        while residues.advance(&mut proofs) {}
        residues.proved(false)
    }
}

/// Folds shares and masks together in a random order, and picks views of a few bits, gates or words.
fn random_program(rng: &mut fastrand::Rng) -> (Machine, Vec<Vec<Lit>>) {
    let modulus = [3, 4, 5, 5, 6, 7, 8, 8, 9, 13][rng.usize(..10)];
    let mut machine = Machine::new(modulus, 14);
    let share_count = if modulus < 8 { rng.usize(1..4) } else { 2 };
    let mut words = machine.shares(0, modulus, (0..share_count).map(|_| rng.bool()).collect());
    for _ in 0..rng.usize(1..3) {
        words.push(machine.mask(if rng.u8(..12) == 0 { modulus + 2 } else { modulus }));
    }
    let mut loose = vec![machine.graph.mask()];
    if modulus < 7 && rng.bool() {
        loose.extend(machine.graph.sharing(Secret { name: 1, modulus: 2, subtracted: vec![false; 2] }, 1));
    }
    rng.shuffle(&mut words);
    let mut unused = words.clone();
    while unused.len() > 1 {
        let a = unused.pop().unwrap();
        let b =
            if rng.u8(..5) == 0 { words[rng.usize(..words.len())].clone() } else { unused.pop().unwrap() };
        words.push(machine.random_step(&a, &b, rng));
        let place = if rng.bool() { unused.len() } else { 0 };
        unused.insert(place, words[words.len() - 1].clone());
    }
    let size = machine.graph.len() as Lit;
    let view = |_| {
        let mut view = Vec::new();
        for _ in 0..rng.usize(1..4) {
            let word = &words[rng.usize(..words.len()).max(rng.usize(..words.len()))];
            match rng.u8(..6) {
                0 | 1 => view.extend(word),
                2 => view.push(word[rng.usize(..4)]),
                3 => view.push(machine.graph.xor(word[0], loose[rng.usize(..loose.len())])),
                _ => view.push(rng.u32(size..2 * size)),
            }
        }
        view
    };
    let views = (0..12).map(view).collect();
    (machine, views)
}

/// Calls `visit` with the secrets and with the value of every node, for each value of the shares and masks.
fn enumerate(graph: &Graph, mut visit: impl FnMut(Vec<u64>, &dyn Fn(Lit) -> bool)) {
    // Each digit of an assignment has its first node, its width and its modulus.
    let masks = (0..graph.len()).filter(|&id| graph.node(id as NodeId) == Node::Mask);
    let mut digits: Vec<(usize, usize, u64)> = masks.map(|id| (id, 1, 2)).collect();
    for sharing in &graph.sharings {
        let (secret, width) = (&sharing.secret, sharing.secret.width() as usize);
        let shares = if secret.name == NO_SECRET { 1 } else { secret.shares() as usize };
        digits.extend(
            sharing.nodes().step_by(width).take(shares).map(|first| (first, width, secret.modulus as u64)),
        );
    }
    let assignments: u64 = digits.iter().map(|&(_, _, modulus)| modulus).product();
    for start in (0..assignments).step_by(64) {
        let (lanes, mut values) = (0..64.min(assignments - start), vec![[0]; graph.len()]);
        for lane in lanes.clone() {
            let mut rest = start + lane;
            for &(first, width, modulus) in &digits {
                (0..width).for_each(|bit| values[first + bit][0] |= ((rest % modulus) >> bit & 1) << lane);
                rest /= modulus;
            }
        }
        graph.evaluate(&mut values);
        for lane in lanes {
            let value = |lit: Lit| value_of(&values, lit)[0] >> lane & 1 == 1;
            let real = graph.sharings.iter().filter(|sharing| sharing.secret.name != NO_SECRET);
            visit(real.map(|sharing| secret_of(&sharing.secret, sharing.first, &value)).collect(), &value);
        }
    }
}

fn secret_of(secret: &Secret, first: NodeId, value: &dyn Fn(Lit) -> bool) -> u64 {
    let term = |(share, &is_subtracted): (u32, &bool)| {
        let bit = |bit: u32| i64::from(value((first + share * secret.width() + bit) << 1)) << bit;
        (0..secret.width()).map(bit).sum::<i64>() * if is_subtracted { -1 } else { 1 }
    };
    (0..).zip(&secret.subtracted).map(term).sum::<i64>().rem_euclid(secret.modulus as i64) as u64
}

fn leaking(graph: &Graph, views: &[Vec<Lit>]) -> Vec<bool> {
    let mut outcomes = vec![BTreeMap::<Vec<u64>, Vec<u64>>::new(); views.len()];
    enumerate(graph, |secrets, value| {
        for (view, outcomes) in views.iter().zip(&mut outcomes) {
            let outcome = view.iter().fold(0, |all, &root| all << 1 | u64::from(value(root)));
            outcomes.entry(secrets.clone()).or_default().push(outcome);
        }
    });
    outcomes.iter_mut().flat_map(BTreeMap::values_mut).for_each(|list| list.sort_unstable());
    outcomes.iter().map(|lists| lists.values().any(|list| Some(list) != lists.values().next())).collect()
}

#[test]
fn words_prove_no_view_that_leaks() {
    let mut rng = fastrand::Rng::with_seed(9);
    let cases = std::env::var("COCO_KERNEL_CASES").map_or(10_000, |count| count.parse().unwrap()) / 100;
    let (mut leaks, mut only_by_words) = (0, 0);
    for case in 0..cases {
        let (machine, views) = random_program(&mut rng);
        for ((view, is_proved), is_leak) in
            views.iter().zip(machine.proved(&views)).zip(leaking(&machine.graph, &views))
        {
            assert!(!(is_proved && is_leak), "case {case}: a leak was proved secure");
            leaks += u32::from(is_leak);
            only_by_words += u32::from(is_proved && prove_quickly(&machine.graph, view).is_none());
        }
    }
    assert!(leaks > cases && only_by_words > cases / 2, "{leaks} leak, {only_by_words} are proved by words");
}

#[test]
fn a_diagram_and_an_enumeration_agree_with_truth_tables() {
    let mut rng = fastrand::Rng::with_seed(10);
    let mut equal_pairs = 0;
    for _ in 0..100 {
        let (mut comparison, words) = Comparison::over_words(2, 6);
        let (graph, mut made) = (&mut comparison.graph, words.concat());
        for _ in 0..60 {
            let [a, b] = std::array::from_fn(|_| made[rng.usize(..made.len())] ^ rng.u32(..2));
            made.push(if rng.u8(..4) == 0 { graph.xor(a, b) } else { graph.and(a, b) });
        }
        let mut pick = || made[rng.usize(30..made.len())];
        comparison.in_range = pick() ^ 1;
        let pairs: Vec<[Lit; 2]> = (0..20).map(|_| [pick(), pick()]).collect();
        let mut truth = vec![Some(true); pairs.len()];
        enumerate(&comparison.graph, |_, value| {
            for (&[left, right], answer) in pairs.iter().zip(&mut truth) {
                if value(comparison.in_range) && value(left) != value(right) {
                    *answer = Some(false);
                }
            }
        });
        assert_eq!(comparison.decide(&pairs, Method::Diagram(u64::MAX)), truth);
        assert_eq!(comparison.decide(&pairs, Method::Enumeration(u64::MAX)), truth);
        assert_eq!(comparison.decide(&pairs, Method::Enumeration(1)), vec![None; pairs.len()]);
        equal_pairs +=
            pairs.iter().zip(truth).filter(|([a, b], answer)| a != b && *answer == Some(true)).count();
    }
    assert!(equal_pairs > 20, "{equal_pairs} pairs are equal");
}

/// Simulation all but never meets these faults, so only the proofs can find them.
#[test]
fn a_fault_at_one_input_of_a_wide_reduction_is_not_proved_away() {
    for (modulus, bits, shift) in [(389, 22, Some(18)), (12_289, 16, None)] {
        let last = modulus - 1;
        let at_sums = [0, 2 * last].map(|sum| (None, Some(sum)));
        let at_pairs = [(last, 2 * last), (123, 400)].map(|(share, sum)| (Some(share), Some(sum)));
        for (share, sum) in [(None, None)].into_iter().chain(at_sums).chain(at_pairs) {
            let mut machine = Machine::new(modulus, bits);
            let (shares, mask) = (machine.shares(0, modulus, vec![false; 2]), machine.mask(modulus));
            let total = machine.sum(&shares[0], &mask, false);
            let mut reduced = match shift {
                Some(shift) => machine.barrett(&total, shift),
                None => machine.lowered_if_large(&total, modulus),
            };
            let is_at_sum = sum.map_or(FALSE, |sum| machine.equals(&total, sum));
            let is_at_share = share.map_or(TRUE, |share| machine.equals(&shares[0], share));
            let is_hit = machine.graph.and(is_at_sum, is_at_share);
            reduced[3] = machine.graph.xor(reduced[3], is_hit);
            let view = machine.sum(&reduced, &shares[1], false);
            assert_eq!(
                machine.proved(&[view]),
                [sum.is_none()],
                "modulus {modulus}, at {share:?} and {sum:?}"
            );
        }
    }
}

#[test]
fn tallies_and_samples_are_close_to_the_exact_probabilities() {
    let mut rng = fastrand::Rng::with_seed(11);
    for case in 0..12 {
        let (Machine { graph, .. }, views) = random_program(&mut rng);
        let roots: Vec<Lit> = views.iter().map(|view| view[0]).collect();
        let sums: Vec<Vec<usize>> =
            (1..roots.len()).flat_map(|root| [vec![root], vec![root - 1, root]]).collect();
        let mut exact = BTreeMap::<Vec<u64>, (f64, Vec<f64>)>::new();
        enumerate(&graph, |secrets, value| {
            let (total, ones) = exact.entry(secrets).or_insert_with(|| (0.0, vec![0.0; sums.len()]));
            *total += 1.0;
            for (sum, ones) in sums.iter().zip(ones) {
                *ones += f64::from(sum.iter().filter(|&&root| value(roots[root])).count() as u32 % 2);
            }
        });
        let trial = |secrets: &Vec<u64>| {
            let mut secrets = secrets.iter().copied();
            let real = graph.sharings.iter().map(|sharing| sharing.secret.name != NO_SECRET);
            (real.map(|is_real| if is_real { secrets.next().unwrap() } else { 1 }).collect(), Vec::new())
        };
        let (trials, blocks): (Vec<_>, _) = (exact.keys().map(trial).collect(), 16);
        let counts = Tally::new(&graph, &roots, &sums).count(&trials, blocks, case);
        for (((total, ones), counts), (secrets, _)) in exact.values().zip(counts).zip(&trials) {
            let rows = sample(&graph, &roots, secrets, &[], BLOCK * blocks, case);
            for ((sum, ones), tallied) in sums.iter().zip(ones).zip(counts) {
                let xor = |word: usize| sum.iter().fold(0, |all, &root| all ^ rows[root][word]);
                let sampled: u32 = (0..BLOCK * blocks).map(|word| xor(word).count_ones()).sum();
                for count in [tallied, sampled.into()] {
                    let error = ones / total - count as f64 / (64 * BLOCK * blocks) as f64;
                    assert!(error.abs() < 0.015, "case {case}: a probability is off by {error}");
                }
            }
        }
    }
}
