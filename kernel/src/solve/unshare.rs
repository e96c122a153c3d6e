//! Rewrites arithmetic sharings as circuits: one share is the secret minus the others.

use crate::graph::{Copies, Graph, Lit, Secret, FALSE, TRUE};

/// A view over bare secrets and masks.
pub struct Unshared {
    pub graph: Graph,
    pub roots: Vec<Lit>,
    /// True where the masks that stand for shares are below their modulus.
    pub in_range: Lit,
}

/// `a - b` in their width, and the borrow.
fn subtract(graph: &mut Graph, a: &[Lit], b: &[Lit]) -> (Vec<Lit>, Lit) {
    let mut borrow = FALSE;
    let mut bit = |(&x, &y): (&Lit, &Lit)| {
        let differ = graph.xor(x, y);
        let difference = graph.xor(differ, borrow);
        borrow = graph.mux(differ, borrow, y);
        difference
    };
    (a.iter().zip(b).map(&mut bit).collect(), borrow)
}

fn constant(value: u64, width: usize) -> Vec<Lit> {
    (0..width).map(|bit| (value >> bit & 1) as Lit).collect()
}

fn subtract_modulo(graph: &mut Graph, a: &[Lit], b: &[Lit], modulus: u64) -> Vec<Lit> {
    let (difference, borrow) = subtract(graph, a, b);
    let correction: Vec<Lit> =
        constant(modulus.wrapping_neg(), a.len()).iter().map(|bit| bit * borrow).collect();
    subtract(graph, &difference, &correction).0
}

fn below(graph: &mut Graph, word: &[Lit], modulus: u64) -> Lit {
    if modulus.is_power_of_two() {
        return TRUE;
    }
    subtract(graph, word, &constant(modulus, word.len())).1
}

/// Fill in share `dependent` of `shares` from the others and a new bare secret. A value of that which is
/// past the modulus counts as 0.
fn solve_for_share(graph: &mut Graph, secret: &Secret, shares: &mut [Vec<Lit>], dependent: usize) {
    let bare = graph.sharing(Secret { subtracted: vec![false], ..secret.clone() }, secret.name);
    let valid = below(graph, &bare, secret.modulus);
    let zero = constant(0, bare.len());
    let signed = |graph: &mut Graph, word: &[Lit], share: usize| match secret.subtracted[share] {
        true => subtract_modulo(graph, &zero, word, secret.modulus),
        false => word.to_vec(),
    };
    let mut rest: Vec<Lit> = bare.iter().map(|&bit| graph.and(bit, valid)).collect();
    for share in (0..shares.len()).filter(|&share| share != dependent) {
        let term = signed(graph, &shares[share], share);
        rest = subtract_modulo(graph, &rest, &term, secret.modulus);
    }
    shares[dependent] = signed(graph, &rest, dependent);
}

/// Unshare the sharings under `roots`: those with uniform bits, and with `biased_too` all of them.
pub fn unshare(source: &Graph, roots: &[Lit], biased_too: bool) -> Unshared {
    let cone = source.cone(roots.iter().copied());
    let (mut graph, mut copies, mut in_range) = (Graph::default(), Copies::default(), TRUE);
    for (index, positions) in source.shares_in(&cone) {
        let sharing = &source.sharings[index as usize];
        let (secret, width) = (&sharing.secret, sharing.secret.width());
        if !biased_too && !secret.has_uniform_bits() {
            copies.set_sharing(sharing, graph.sharing(secret.clone(), index));
            continue;
        }
        let touched = |share: u32| positions.iter().any(|position| position / width == share);
        let complete = (0..secret.shares()).all(touched);
        let mut shares = vec![constant(0, width as usize); secret.shares() as usize];
        for share in (u32::from(complete)..secret.shares()).filter(|&share| touched(share)) {
            shares[share as usize].fill_with(|| graph.mask());
            let valid = below(&mut graph, &shares[share as usize], secret.modulus);
            in_range = graph.and(in_range, valid);
        }
        if complete {
            solve_for_share(&mut graph, secret, &mut shares, 0);
        }
        copies.set_sharing(sharing, shares.concat());
    }
    for &id in &cone {
        graph.copy_loose_variable(source, id, &mut copies);
    }
    graph.copy_gates(source, &cone, &mut copies);
    Unshared { roots: roots.iter().map(|&root| copies.of(root)).collect(), graph, in_range }
}
