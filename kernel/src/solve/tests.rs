//! Every step against plain enumeration, on seeded random graphs.

use std::collections::BTreeMap;

use super::cut::prove_by_cuts;
use super::ladder::{prove_quickly, proves_unhidden, reduce};
use super::pairs::Widened;
use super::sweep::{Outcome, Sweep};
use super::table::Table;
use crate::graph::{value_of, Graph, Lit, Node, Secret};

pub(super) fn boolean(graph: &mut Graph, name: u32, shares: usize) -> Vec<Lit> {
    graph.sharing(Secret { name, modulus: 2, subtracted: vec![false; shares] }, name)
}

/// Whether the roots' distribution depends on a secret, by running through every value of every share.
pub(super) fn leaks(graph: &Graph, roots: &[Lit]) -> bool {
    let variables: Vec<u32> = (1..graph.len() as u32)
        .filter(|&id| !matches!(graph.node(id), Node::Xor(..) | Node::And(..)))
        .collect();
    let mut seen: BTreeMap<_, BTreeMap<_, Vec<u64>>> = BTreeMap::new();
    let mut values = vec![[0]; graph.len()];
    'assignments: for assignment in 0..1u64 << variables.len() {
        variables.iter().enumerate().for_each(|(bit, &id)| values[id as usize] = [assignment >> bit & 1]);
        let mut secrets = 0;
        for sharing in &graph.sharings {
            let (secret, mut sum) = (&sharing.secret, 0);
            for (share, &minus) in (0..).zip(&secret.subtracted) {
                let bit =
                    |bit: u32| values[(sharing.first + share * secret.width() + bit) as usize][0] << bit;
                let word: u64 = (0..secret.width()).map(bit).sum();
                if word >= secret.modulus as u64 {
                    continue 'assignments;
                }
                sum += if minus { secret.modulus as u64 - word } else { word };
            }
            secrets = secrets * secret.modulus as u64 + sum % secret.modulus as u64;
        }
        let publics = variables.iter().filter(|&&id| matches!(graph.node(id), Node::Public { .. }));
        let publics = publics.fold(0, |all, &id| all << 1 | values[id as usize][0]);
        graph.evaluate(&mut values);
        let outcome = roots.iter().fold(0, |all, &root| all << 1 | value_of(&values, root)[0] & 1);
        seen.entry(publics).or_default().entry(secrets).or_default().push(outcome);
    }
    seen.values_mut().flat_map(BTreeMap::values_mut).for_each(|outcomes| outcomes.sort_unstable());
    seen.values().any(|by_secret| by_secret.values().any(|it| Some(it) != by_secret.values().next()))
}

pub(super) fn random_view(rng: &mut fastrand::Rng) -> (Graph, Vec<Lit>) {
    let mut graph = Graph::default();
    let mut made = boolean(&mut graph, 0, rng.usize(2..4));
    match rng.u8(..3) {
        0 => made.extend(graph.sharing(
            Secret { name: 1, modulus: rng.u64(3..5).into(), subtracted: vec![rng.bool(), rng.bool()] },
            1,
        )),
        _ => made.extend(boolean(&mut graph, 1, 2)),
    }
    made.extend((0..rng.u8(..4)).map(|_| graph.mask()));
    made.extend(rng.bool().then(|| graph.public(0)));
    for _ in 0..rng.usize(3..16) {
        let [a, b, c, d] = std::array::from_fn(|_| made[rng.usize(..made.len())] ^ rng.u32(..2));
        match rng.u8(..6) {
            0 => made.push(graph.and(a, b)),
            1 => {
                let hidden = graph.xor(b, c);
                let (u, v) = (graph.and(a ^ rng.u32(..2), b), graph.and(a, hidden));
                let (w, x) = (graph.xor(u, d), graph.xor(v, d));
                made.extend([u, v, w, graph.xor(w, v), x]);
            }
            _ => made.push(graph.xor(a, b)),
        }
    }
    let roots = (0..rng.usize(1..5)).map(|_| made[rng.usize(made.len() / 3..made.len())]).collect();
    (graph, roots)
}

#[test]
fn no_step_proves_a_leaking_view_and_reduction_is_exact() {
    let mut rng = fastrand::Rng::with_seed(7);
    let cases = std::env::var("COCO_KERNEL_CASES").map_or(10_000, |count| count.parse().unwrap());
    let (mut leaking, mut swept, mut cut) = (0, 0, 0);
    for case in 0..cases {
        let (graph, roots) = random_view(&mut rng);
        let truth = leaks(&graph, &roots);
        let (quick, by_cuts) = (prove_quickly(&graph, &roots).is_some(), prove_by_cuts(&graph, &roots, 100));
        assert!(!(truth && (quick || by_cuts)), "case {case}: a leak was proved secure");
        let by_table = |graph: &Graph, roots: &[Lit]| Table::build(graph, roots, u64::MAX).unwrap().leaks();
        assert_eq!(by_table(&graph, &roots), truth, "case {case}: the table is wrong");
        let parts = reduce(&graph, roots.iter().map(|&root| (root, Vec::new())).collect());
        assert_eq!(
            parts.iter().any(|part| by_table(&part.graph, &part.roots)),
            truth,
            "case {case}: reduction"
        );
        (leaking, swept, cut) =
            (leaking + u32::from(truth), swept + u32::from(quick), cut + u32::from(by_cuts && !quick));
    }
    assert!(
        leaking > cases / 10 && swept > cases / 10 && cut > 0,
        "{leaking} leaking, {swept} swept, {cut} cut"
    );
}

#[test]
fn a_coarse_sweep_and_linear_masks_prove_only_secure_views() {
    let mut rng = fastrand::Rng::with_seed(9);
    let (mut coarse, mut unhidden, mut leaking) = (0, 0, 0);
    for case in 0..10_000 {
        let (graph, roots) = random_view(&mut rng);
        let is_coarse = Sweep::<4>::new(&graph, &roots, false).unwrap().proves_coarsely();
        let (is_unhidden, truth) = (proves_unhidden::<4>(&graph, &roots), leaks(&graph, &roots));
        assert!(!(truth && (is_coarse || is_unhidden)), "case {case}: a leak was proved secure");
        coarse += u32::from(is_coarse);
        unhidden += u32::from(is_unhidden);
        leaking += u32::from(truth);
    }
    assert!(coarse > 1000 && unhidden > 500 && leaking > 1000, "{coarse}, {unhidden}, {leaking} leaking");
}

#[test]
fn an_old_mask_hides_more_products_than_a_sweep_has_rows() {
    let mut graph = Graph::default();
    let (shares, mask) = (boolean(&mut graph, 0, 2), graph.mask());
    let masked = graph.xor(shares[0], mask);
    let mut later = graph.xor(shares[0], shares[1]);
    for name in 1..4000 {
        let factors = boolean(&mut graph, name, 2);
        let product = graph.and(factors[0], factors[1]);
        later = graph.xor(later, product);
    }
    let sum = graph.xor(masked, later);
    assert!(prove_quickly(&graph, &[sum]).is_some());
    assert!(prove_quickly(&graph, &[sum, mask]).is_none());
}

#[test]
fn a_widened_view_is_proved_only_if_the_view_is_secure() {
    let (mut rng, mut proved, mut leaking) = (fastrand::Rng::with_seed(8), 0, 0);
    for case in 0..3000 {
        let (mut graph, mut roots) = random_view(&mut rng);
        let (mask, size) = (graph.mask(), graph.len() as u32);
        let [p, b, c] = std::array::from_fn(|_| rng.u32(..2 * size));
        let hidden = graph.xor(b, mask ^ rng.u32(..2));
        let (u, v) = (graph.and(p ^ 1, mask ^ rng.u32(..2)), graph.and(p, hidden));
        roots.truncate(1);
        roots.extend([u, v]);
        if rng.bool() {
            let w = if rng.bool() { graph.xor(u, v) } else { graph.xor(v, u) };
            roots.push(graph.xor(w, c));
        }
        if let Some(view) = Widened::of(&graph, &roots) {
            let (secure, truth) =
                (view.sweep::<4>(&graph).unwrap().finish() == Outcome::Secure, leaks(&graph, &roots));
            assert!(!(secure && truth), "case {case}: a leak was proved secure");
            (proved, leaking) = (proved + u32::from(secure), leaking + u32::from(truth));
        }
    }
    assert!(proved > 300 && leaking > 300, "{proved} proved, {leaking} leaking");
}

#[test]
fn a_long_chain_of_hpc2_gadgets_is_swept() {
    let mut graph = Graph::default();
    let (mut a, mut b) = (boolean(&mut graph, 0, 2), boolean(&mut graph, 1, 2));
    for _ in 0..2000 {
        let r = graph.mask();
        let mut share = |i: usize| {
            let hidden = graph.xor(b[1 - i], r);
            let terms = [graph.and(a[i], b[i]), graph.and(a[i] ^ 1, r), graph.and(a[i], hidden)];
            assert!(prove_quickly(&graph, &terms).is_some());
            terms.into_iter().reduce(|sum, term| graph.xor(sum, term)).unwrap()
        };
        let product = vec![share(0), share(1)];
        (a, b) = (b, product);
    }
    assert!(prove_quickly(&graph, &b).is_none());
}
