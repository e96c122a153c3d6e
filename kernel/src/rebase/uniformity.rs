//! Finds small groups of rows that are jointly uniform, by their truth tables.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::matrix::{ones, Matrix};
use super::polynomial::Variable;
use crate::bulk::add_row;

/// A group's table has at most this many variables.
const MOST_VARIABLES: usize = 20;

/// In each row, these columns add up to a sum of a few functions. Those functions are jointly uniform over
/// the masks, whatever the other variables are. No other column of the rows holds one of the masks.
pub struct Group {
    pub masks: Vec<Variable>,
    pub columns: Vec<usize>,
}

/// Functions of numbered variables, of which the first are masks.
#[derive(PartialEq, Eq, Hash)]
struct Functions {
    masks: usize,
    variables: usize,
    count: usize,
    /// Each term as a bitset of variables, with the bitset of the functions that have it.
    terms: BTreeMap<u32, u32>,
}

#[derive(Default)]
pub struct Uniformity {
    known: FxHashMap<Functions, bool>,
}

impl Uniformity {
    /// The uniform groups among the open rows before `end`. Only a mask that `is_free` may be in a group.
    pub fn uniform_groups(
        &mut self,
        matrix: &mut Matrix,
        end: usize,
        is_free: impl Fn(Variable) -> bool,
    ) -> Vec<Group> {
        let basis = reduced_basis(matrix, end, &matrix.columns_where(|term| term.variables().any(&is_free)));
        let variables_of = |row: &[u64]| -> Vec<Variable> {
            ones(row).flat_map(|column| matrix.terms[column].variables()).collect()
        };
        let masks_by_row: Vec<Vec<Variable>> = basis
            .iter()
            .map(|row| variables_of(row).into_iter().filter(|&variable| is_free(variable)).collect())
            .collect();
        let (mut groups, mut work) = (Vec::new(), 0);
        for members in connected(&masks_by_row) {
            let mut variables: Vec<Variable> =
                members.iter().flat_map(|&row| variables_of(&basis[row])).collect();
            variables.sort_unstable_by_key(|&variable| (!is_free(variable), variable));
            variables.dedup();
            let masks = variables.iter().take_while(|&&variable| is_free(variable)).count();
            if variables.len() > MOST_VARIABLES || members.len() > masks {
                continue;
            }
            let mut functions =
                Functions { masks, variables: variables.len(), count: members.len(), terms: BTreeMap::new() };
            let mut columns = Vec::new();
            for (function, &row) in members.iter().enumerate() {
                for column in ones(&basis[row]) {
                    let bit_of = |factor| 1 << variables.iter().take_while(|&&other| other != factor).count();
                    let term: u32 = matrix.terms[column].variables().map(bit_of).sum();
                    *functions.terms.entry(term).or_default() |= 1 << function;
                    columns.push(column);
                }
            }
            let decide = |functions: &Functions| {
                work += 4 << functions.variables;
                functions.are_uniform()
            };
            if *self.known.entry(functions).or_insert_with_key(decide) {
                columns.sort_unstable();
                columns.dedup();
                variables.truncate(masks);
                groups.push(Group { masks: variables, columns });
            }
        }
        matrix.work += work;
        groups
    }
}

impl Functions {
    fn are_uniform(&self) -> bool {
        // The Möbius transform turns the terms into the values, for all functions at once.
        let mut values = vec![0; 1 << self.variables];
        self.terms.iter().for_each(|(&term, &functions)| values[term as usize] = functions);
        for half in (0..self.variables).map(|variable| 1 << variable) {
            for pair in values.chunks_mut(2 * half) {
                let (without, with) = pair.split_at_mut(half);
                with.iter_mut().zip(without).for_each(|(with, without)| *with ^= *without);
            }
        }
        values.chunks(1 << self.masks).all(|over_the_masks| {
            let mut counts = vec![0; 1 << self.count];
            over_the_masks.iter().for_each(|&outcome| counts[outcome as usize] += 1);
            counts.iter().all(|&count| count == 1 << (self.masks - self.count))
        })
    }
}

/// The reduced echelon form of these columns of the rows. It undoes a linear layer that mixes several groups.
fn reduced_basis(matrix: &mut Matrix, end: usize, columns: &[u64]) -> Vec<Vec<u64>> {
    let mut basis: Vec<(usize, Vec<u64>)> = Vec::new();
    let has = |row: &[u64], column: usize| row[column / 64] >> (column % 64) & 1 == 1;
    let mut additions = 0;
    for &row in matrix.open_before(end) {
        let mut rest: Vec<u64> =
            matrix.row(row).iter().zip(columns).map(|(word, kept)| word & kept).collect();
        if rest.iter().all(|&word| word == 0) {
            continue;
        }
        for (lead, member) in &basis {
            if has(&rest, *lead) {
                add_row(&mut rest, member);
                additions += 1;
            }
        }
        let Some(lead) = ones(&rest).next() else { continue };
        for (_, member) in basis.iter_mut().filter(|(_, member)| has(member, lead)) {
            add_row(member, &rest);
            additions += 1;
        }
        basis.push((lead, rest));
    }
    matrix.work += (additions * columns.len() / 4 + basis.len() * basis.len()) as u64;
    basis.into_iter().map(|(_, row)| row).collect()
}

/// The indices of the lists, in groups that share no mask.
fn connected(lists: &[Vec<Variable>]) -> Vec<Vec<usize>> {
    let mut holders = FxHashMap::<Variable, Vec<usize>>::default();
    for (index, list) in lists.iter().enumerate() {
        list.iter().for_each(|&mask| holders.entry(mask).or_default().push(index));
    }
    let (mut groups, mut is_placed) = (Vec::new(), vec![false; lists.len()]);
    for first in 0..lists.len() {
        let (mut group, mut stack) = (Vec::new(), vec![first]);
        while let Some(index) = stack.pop() {
            if !std::mem::replace(&mut is_placed[index], true) {
                group.push(index);
                stack.extend(lists[index].iter().filter_map(|mask| holders.remove(mask)).flatten());
            }
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups
}
