//! Finds the polynomial of a deep form over a few variables, whose inner gates had too high a degree.

use super::circuit::{pattern, Circuit, CHUNK_BITS};
use super::matrix::ones;
use super::polynomial::{Polynomial, Term, Variable};
use super::variables::Variables;
use crate::graph::Lit;
use crate::solve::table::LANE_BITS;

const MOST_VARIABLES: usize = 16;

/// `None` if there are too many variables, or the degree is too high.
pub fn normal_form(variables: &mut Variables, node: Lit, support: &[Variable]) -> Option<Polynomial> {
    if support.len() > MOST_VARIABLES {
        return None;
    }
    let nodes: Vec<_> = support.iter().map(|&variable| variables.literal(variable) >> 1).collect();
    let circuit = Circuit::between(&variables.graph, &[node], |_| false);
    let position_of = |input| nodes.iter().position(|node| node == input);
    let positions: Vec<usize> = circuit.inputs.iter().map(position_of).collect::<Option<_>>()?;
    let (mut table, mut values) = (Vec::new(), circuit.blank_values());
    for chunk in 0..1 << support.len().saturating_sub(CHUNK_BITS) {
        for (value, &position) in values[1..].iter_mut().zip(&positions) {
            *value = pattern(position, chunk);
        }
        circuit.evaluate(&mut values);
        table.extend(circuit.value(&values, node));
    }

    // The Möbius transform. A table that repeats has no term in the positions that no variable takes.
    for (position, lanes) in LANE_BITS.iter().enumerate() {
        table.iter_mut().for_each(|word| *word ^= (*word & !lanes) << (1 << position));
    }
    for stride in (0..table.len().ilog2()).map(|position| 1 << position) {
        for word in (0..table.len()).filter(|word| word & stride != 0) {
            table[word] ^= table[word ^ stride];
        }
    }
    let term_of = |positions: usize| {
        ones(&[positions as u64])
            .try_fold(Term::ONE, |term, position| term.times(Term::of(support[position])))
    };
    let terms: Option<Vec<Term>> = ones(&table).map(term_of).collect();
    terms.map(Polynomial::sum_of)
}
