//! Puts the variables of a graph in the order in which trails take them, and restates the graph as terms.

use super::terms::{Level, Table, Term, KNOWN, SECRET};
use crate::graph::{Graph, Lit, Node, NodeId, Secret, FALSE};

const NEVER: NodeId = NodeId::MAX;

/// The terms of a graph, and the literal of each of its nodes among them.
pub fn restate(graph: &Graph) -> (Table, Vec<Lit>) {
    let levels = levels_of_variables(graph);
    let mut table = Table::default();
    table.push(Term::Given, KNOWN);
    let mut copies = vec![FALSE];
    while copies.len() < graph.len() {
        let copy_of = |lit: Lit| copies[lit as usize >> 1] ^ (lit & 1);
        let level = levels[copies.len()];
        match graph.node(copies.len() as NodeId) {
            Node::False | Node::Public { .. } => copies.push(table.push(Term::Given, KNOWN)),
            Node::Mask => copies.push(table.push(Term::Mask, level)),
            Node::Xor(a, b) => copies.push(table.push_gate(Term::Xor, copy_of(a), copy_of(b))),
            Node::And(a, b) => copies.push(table.push_gate(Term::And, copy_of(a), copy_of(b))),
            Node::Share { sharing, .. } => {
                copies.extend(restate_sharing(&mut table, &graph.sharings[sharing as usize].secret, level));
            }
        }
    }
    (table, copies)
}

/// The bits of a sharing. Its last share is the secret XOR the others, which are masks from `lowest` up.
///
/// An arithmetic share is stood for by one such bit, so a trail reaches the secret if it holds every share.
fn restate_sharing(table: &mut Table, secret: &Secret, lowest: Level) -> Vec<Lit> {
    let mut last = table.push(Term::Given, SECRET);
    let mut shares = Vec::new();
    for level in lowest..lowest + secret.shares() - 1 {
        let mask = table.push(Term::Mask, level);
        shares.push(mask);
        last = table.push_gate(Term::Xor, last, mask);
    }
    shares.push(last);
    if secret.modulus == 2 {
        return shares;
    }
    let owners = shares.into_iter().flat_map(|share| std::iter::repeat_n(share, secret.width() as usize));
    owners.map(|share| table.push(Term::BitOf(share), table.level(share))).collect()
}

/// By node, the level of each mask, and the lowest level of each sharing at its first bit.
///
/// Any order is sound. A mask serves best above what it hides, so the variables go by their time of use.
fn levels_of_variables(graph: &Graph) -> Vec<Level> {
    let times = times_of_use(graph);
    let mut variables: Vec<(NodeId, bool, usize, Level)> = Vec::new();
    for sharing in &graph.sharings {
        let time = times[sharing.nodes()].iter().copied().min().unwrap_or(NEVER);
        variables.push((time, false, sharing.first as usize, sharing.secret.shares() - 1));
    }
    let masks = (0..graph.len()).filter(|&id| graph.node(id as NodeId) == Node::Mask);
    variables.extend(masks.map(|id| (times[id], true, id, 1)));
    variables.sort_unstable();
    let mut levels = vec![KNOWN; graph.len()];
    let mut next = SECRET + 1;
    for (_, _, id, count) in variables {
        levels[id] = next;
        next += count;
    }
    levels
}

/// By node, the first gate that mixes it with more than masks, alone or within a sum of masks.
///
/// A mask that is a factor counts from its first product. In HPC2, that is when it meets the later operand.
fn times_of_use(graph: &Graph) -> Vec<NodeId> {
    let mut times = vec![NEVER; graph.len()];
    let mut first_products = vec![NEVER; graph.len()];
    let mut is_sum_of_masks = vec![false; graph.len()];
    for id in 0..graph.len() as NodeId {
        let (operands, is_product) = match graph.node(id) {
            Node::Xor(a, b) => ([a as usize >> 1, b as usize >> 1], false),
            Node::And(a, b) => ([a as usize >> 1, b as usize >> 1], true),
            node => {
                is_sum_of_masks[id as usize] = node == Node::Mask;
                continue;
            }
        };
        if !is_product && operands.iter().all(|&operand| is_sum_of_masks[operand]) {
            is_sum_of_masks[id as usize] = true;
            continue;
        }
        for operand in operands {
            times[operand] = times[operand].min(id);
            if is_product {
                first_products[operand] = first_products[operand].min(id);
            }
        }
    }
    for id in (0..graph.len()).rev().filter(|&id| is_sum_of_masks[id]) {
        match graph.node(id as NodeId) {
            Node::Xor(a, b) => {
                for operand in [a as usize >> 1, b as usize >> 1] {
                    times[operand] = times[operand].min(times[id]);
                }
            }
            _ if first_products[id] != NEVER => times[id] = first_products[id],
            _ => {}
        }
    }
    times
}
