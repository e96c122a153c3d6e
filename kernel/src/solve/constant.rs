//! Recognises a node that is constant although plain constant propagation does not see it, such as the
//! OR of all the outputs of a decoder.

use super::table::Table;
use crate::cuts::{Cut, ORDERS};
use crate::graph::{Graph, Lit, TRUE};

const MOST_INPUTS: usize = 12;

/// True only if `lit` is constant as a function of a few older nodes, whatever their values.
pub fn is_constant(source: &Graph, lit: Lit) -> bool {
    folded(source, lit) <= TRUE
}

/// The constant that `lit` is in that sense, or else `lit` itself.
#[inline]
pub fn folded(source: &Graph, lit: Lit) -> Lit {
    let constant_under = |order| {
        let (graph, _, roots) = Cut::deepest(source, lit, MOST_INPUTS, order).extract(source, &[lit]);
        let table = Table::build(&graph, &roots, u64::MAX)?;
        let [(outcome, _)] = table.histograms[0][..] else { return None };
        Some(Lit::from(table.bits(outcome)[0]))
    };
    if lit <= TRUE {
        return lit;
    }
    ORDERS.into_iter().find_map(constant_under).unwrap_or(lit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::FALSE;

    /// Whether `base + index` is 511, for an index of eight bits.
    fn overflows(graph: &mut Graph, base: u32, index: &[Lit]) -> Lit {
        let (mut carry, mut sum) = (FALSE, Vec::new());
        for (bit, &lit) in index.iter().enumerate() {
            let half = lit ^ (base >> bit & 1);
            sum.push(graph.xor(half, carry));
            carry = graph.mux(half, base >> bit & 1, carry);
        }
        let all_ones = sum.iter().fold(TRUE, |all, &bit| graph.and(all, bit));
        graph.and(carry, all_ones)
    }

    #[test]
    fn a_bound_is_seen_when_half_of_its_adder_is_older_than_a_deep_index() {
        let mut graph = Graph::default();
        let mut index: Vec<Lit> = (0..8).map(|_| graph.mask()).collect();
        overflows(&mut graph, 0x6b, &index);
        for bit in &mut index[4..] {
            for _ in 0..60 {
                let (x, y) = (graph.mask(), graph.mask());
                let product = graph.and(x, y);
                *bit = graph.xor(*bit, product);
            }
        }
        let beyond = overflows(&mut graph, 0x6b, &index);
        assert!(beyond > TRUE && is_constant(&graph, beyond));
        assert!(!is_constant(&graph, index[7]));
    }
}
