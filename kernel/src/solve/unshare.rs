//! Rewrites arithmetic sharings as circuits: one share is the secret minus the others.

use crate::graph::{Copies, Graph, Lit, Secret, TRUE};
use crate::words::{below, constant, negate_modulo, subtract_modulo};

/// A view over bare secrets and masks.
pub struct Unshared {
    pub graph: Graph,
    pub roots: Vec<Lit>,
    /// True where the masks that stand for shares are below their modulus.
    pub in_range: Lit,
}

/// Fill in share `dependent` of `shares` from the others and a new bare secret. A value of that which is
/// past the modulus counts as 0.
pub(super) fn solve_for_share(graph: &mut Graph, secret: &Secret, shares: &mut [Vec<Lit>], dependent: usize) {
    let bare = graph.sharing(Secret { subtracted: vec![false], ..secret.clone() }, secret.name);
    let valid = below(graph, &bare, secret.modulus);
    let signed = |graph: &mut Graph, word: &[Lit], share: usize| match secret.subtracted[share] {
        true => negate_modulo(graph, word, secret.modulus),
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
