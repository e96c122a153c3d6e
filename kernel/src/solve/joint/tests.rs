//! Trails and the search over pairs against plain enumeration, on seeded random runs.

use std::sync::atomic::AtomicBool;

use super::pairing::Checker;
use super::search::Search;
use super::trails::{End, Trails};
use crate::graph::{Graph, Lit, TRUE};
use crate::solve::components::Component;
use crate::solve::table::Table;
use crate::solve::tests::{boolean, leaks, random_view};

static NEVER_STOPPED: AtomicBool = AtomicBool::new(false);

fn cases(usual: u32) -> u32 {
    std::env::var("COCO_KERNEL_CASES").map_or(usual, |count| count.parse().unwrap())
}

fn component_of(graph: &Graph, views: &[Vec<Lit>]) -> Component {
    Component::whole(graph, views.iter().map(|view| (&view[..], Default::default())))
}

/// Some views of up to three of the nodes.
fn random_views(rng: &mut fastrand::Rng, nodes: &[Lit], count: usize) -> Vec<Vec<Lit>> {
    let mut view = || (0..rng.usize(1..4)).map(|_| nodes[rng.usize(..nodes.len())] & !1).collect();
    (0..count).map(|_| view()).collect()
}

/// Three shares go through DOM and HPC2 products, of which a few take a mask that is not fresh.
fn random_gadgets(rng: &mut fastrand::Rng) -> (Graph, Vec<Vec<Lit>>) {
    let mut graph = Graph::default();
    let mut sharings = vec![boolean(&mut graph, 0, 3), boolean(&mut graph, 1, 3)];
    let (mut masks, mut views) = (Vec::new(), Vec::new());
    for _ in 0..rng.usize(2..4) {
        let [a, b, c] = std::array::from_fn(|_| sharings[rng.usize(..sharings.len())].clone());
        let is_hpc2 = rng.bool();
        let mut terms: Vec<Vec<Lit>> = (0..3).map(|i| vec![graph.and(a[i], b[i])]).collect();
        for (i, j) in [(0, 1), (0, 2), (1, 2)] {
            let mask = match rng.u8(..12) {
                0 if !masks.is_empty() => masks[rng.usize(..masks.len())],
                _ => graph.mask(),
            };
            masks.push(mask);
            for (own, other) in [(i, j), (j, i)] {
                if is_hpc2 {
                    let masked = graph.xor(b[other], mask);
                    terms[own].extend([graph.and(a[own] ^ 1, mask), graph.and(a[own], masked)]);
                    views.extend([vec![b[other], mask], vec![a[own], mask], vec![a[own], masked]]);
                } else {
                    let product = graph.and(a[own], b[other]);
                    terms[own].push(graph.xor(product, mask));
                    views.push(vec![a[own], b[other], mask]);
                }
            }
        }
        let adds = rng.bool();
        terms.iter_mut().zip(c).filter(|_| adds).for_each(|(terms, share)| terms.push(share));
        terms.iter_mut().for_each(|terms| rng.shuffle(terms));
        let sum = |terms: &Vec<Lit>| terms.iter().fold(0, |sum, &term| graph.xor(sum, term));
        sharings.push(terms.iter().map(sum).collect());
        views.extend(terms);
        views.extend(sharings[sharings.len() - 1].iter().map(|&share| vec![share]));
    }
    rng.shuffle(&mut views);
    views.truncate(12);
    (graph, views)
}

/// Runs the search on the views that are secure alone. Returns how many pairs leak, and how many it proves.
fn compare_search(graph: &Graph, mut views: Vec<Vec<Lit>>, leaks: impl Fn(&[Lit]) -> bool) -> (usize, usize) {
    views.iter_mut().for_each(|view| view.retain(|&lit| lit > TRUE));
    views.retain(|view| !view.is_empty() && !leaks(view));
    let component = component_of(graph, &views);
    let mut search = Search::new(&component);
    let open: Vec<_> = std::iter::from_fn(|| search.advance(&component, &NEVER_STOPPED)).flatten().collect();
    assert!(open.is_sorted_by_key(|&[_, later]| later), "the pairs are not in the order of time");
    let (mut leaking, mut pairs) = (0, 0);
    for later in 0..views.len() {
        for earlier in 0..later {
            let is_leak = leaks(&[&views[earlier][..], &views[later]].concat());
            assert!(!is_leak || open.contains(&[earlier as u32, later as u32]), "a leaking pair was proved");
            leaking += usize::from(is_leak);
            pairs += 1;
        }
    }
    (leaking, pairs - search.swept as usize)
}

#[test]
fn trails_prove_no_leaking_view_or_pair() {
    let mut rng = fastrand::Rng::with_seed(11);
    let (mut leaking, mut proved) = (0, 0);
    for case in 0..cases(3000) {
        let (graph, _) = random_view(&mut rng);
        let nodes: Vec<Lit> = (1..graph.len() as Lit).map(|node| node << 1).collect();
        let views = random_views(&mut rng, &nodes, 2);
        let component = component_of(&graph, &views);
        let trails = Trails::of(&component, 2, &[], &NEVER_STOPPED).unwrap();
        for (view, trail) in views.iter().zip(&trails.trails).filter(|(_, trail)| !trail.is_skipped()) {
            assert!(trail.end != End::Hidden || !leaks(&graph, view), "case {case}: a leaking view");
        }
        if views.iter().any(|view| leaks(&graph, view)) {
            continue;
        }
        let is_proved = Checker::new(&trails).proves_views(&component, &trails, [0, 1]);
        let is_leak = leaks(&graph, &views.concat());
        assert!(!(is_proved && is_leak), "case {case}: a leaking pair was proved");
        leaking += u32::from(is_leak);
        proved += u32::from(is_proved);
    }
    assert!(leaking > cases(3000) / 100 && proved > cases(3000) / 10, "{leaking} leak, {proved} are proved");
}

#[test]
fn the_search_leaves_every_leaking_pair_open() {
    let mut rng = fastrand::Rng::with_seed(12);
    let (mut leaking, mut proved) = (0, 0);
    for case in 0..cases(3000) / 10 {
        let (graph, views) = if case % 8 == 0 {
            random_gadgets(&mut rng)
        } else {
            let (graph, _) = random_view(&mut rng);
            let nodes: Vec<Lit> = (1..graph.len() as Lit).map(|node| node << 1).collect();
            let views = random_views(&mut rng, &nodes, 12);
            (graph, views)
        };
        let by_table = |roots: &[Lit]| Table::build(&graph, roots, u64::MAX).unwrap().leaks();
        let counts = compare_search(&graph, views, by_table);
        leaking += counts.0;
        proved += counts.1;
    }
    assert!(leaking > 100 && proved > leaking, "{leaking} leak, {proved} are proved");
}
