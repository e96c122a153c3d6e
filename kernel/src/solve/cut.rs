//! Exact reasoning on deep logic: cut a sweep at its pending nodes, and keep only those that matter.
//!
//! The masks whose turn has come occur under no pending node. So, for any value of the pending nodes, the
//! view has a distribution over those masks, which a truth table gives. If that depends on a few XORs of
//! pending nodes only, it is enough to prove the view of those XORs.

use super::rows::Rows;
use super::sweep::{Outcome, Role, Sweep, Variable};
use super::table::{Knob, Table};
use crate::graph::{Graph, Lit};

const MOST_CUT_BITS: usize = 14;
const TABLE_BUDGET: u64 = 1 << 22;

/// Whether some sequence of cuts proves the view, within `tables` truth tables.
pub fn prove_by_cuts(graph: &Graph, roots: &[Lit], mut tables: usize) -> bool {
    let mut stack = Vec::from_iter(Sweep::<2>::new(graph, roots, true));
    while let Some(sweep) = stack.last_mut() {
        match sweep.advance() {
            Some(Outcome::Secure) => return true,
            Some(Outcome::Stuck | Outcome::Full) => _ = stack.pop(),
            None if tables == 0 => return false,
            None => {
                let narrower = sweep.cut(&mut tables);
                stack.extend(narrower);
            }
        }
    }
    false
}

/// A basis of some columns over GF(2).
#[derive(Default)]
struct Basis<const W: usize> {
    columns: Vec<Rows<W>>,
}

impl<const W: usize> Basis<W> {
    /// The members whose sum is `column`, as a bitset; it joins them if need be. `None` past the limit.
    fn express(&mut self, mut column: Rows<W>) -> Option<u32> {
        let mut members = 0;
        for (index, &member) in self.columns.iter().enumerate() {
            if member.first().is_some_and(|lead| column.has(lead)) {
                column ^= member;
                members |= 1 << index;
            }
        }
        if column.any() {
            members |= 1 << self.columns.len();
            self.columns.push(column);
        }
        (self.columns.len() <= MOST_CUT_BITS).then_some(members)
    }
}

impl<const W: usize> Sweep<'_, W> {
    /// The sweep of a view that reveals at least as much, if the masks in sight hide anything.
    fn cut(&self, tables: &mut usize) -> Option<Self> {
        let (masks, kept): (Vec<Variable<W>>, Vec<_>) =
            self.variables.iter().partition(|it| matches!(it.role, Role::Mask { .. }));
        if masks.is_empty() {
            return None;
        }
        let mut narrower = Sweep { variables: kept, products: Vec::new(), ones: Rows::NONE, ..self.clone() };
        // Atoms act only through the sums in which the rows hold them: those are the bits of the cut.
        let mut basis = Basis::default();
        let columns =
            narrower.pending.iter().map(|it| it.rows).chain(narrower.variables.iter().map(|it| it.rows));
        let memberships: Vec<u32> = columns.map(|column| basis.express(column)).collect::<Option<_>>()?;
        let mut graph = Graph::default();
        let mut atoms: Vec<_> =
            (0..).zip(&basis.columns).map(|(bit, &rows)| (graph.public(bit), rows)).collect();
        atoms.extend(masks.iter().map(|mask| (graph.mask(), mask.rows)));
        let roots = self.build_rows(&mut graph, &atoms);
        let table = Table::build(&graph, &roots, TABLE_BUDGET)?;
        *tables -= 1;
        let forms = deciding_forms(&table);
        if forms.len() == basis.columns.len() {
            return None;
        }
        let pending = narrower.pending.iter_mut().map(|it| &mut it.rows);
        for (column, members) in
            pending.chain(narrower.variables.iter_mut().map(|it| &mut it.rows)).zip(memberships)
        {
            *column = Rows::NONE;
            (0..forms.len())
                .filter(|&row| (forms[row] & members).count_ones() % 2 == 1)
                .for_each(|row| column.flip(row));
        }
        narrower.observed = (0..forms.len()).fold(Rows::NONE, |rows, row| rows | Rows::only(row));
        narrower.used = narrower.observed;
        narrower.pending.retain(|atom| atom.rows.any());
        narrower.variables.retain(|atom| atom.rows.any());
        Some(narrower)
    }
}

/// The fewest XORs of cut bits that determine the distribution, each as a bitset of cut bits.
fn deciding_forms(table: &Table) -> Vec<u32> {
    let classes = &table.classes;
    let mut forms: Vec<usize> = (0..table.knobs.len()).map(|knob| 1 << knob).collect();
    for shift in (1..classes.len()).filter(|&shift| classes[shift] == classes[0]) {
        let notices = |form: usize| (form & shift).count_ones() % 2 == 1;
        let Some(first) = forms.iter().position(|&form| notices(form)) else { continue };
        if (0..classes.len()).all(|assignment| classes[assignment] == classes[assignment ^ shift]) {
            let dropped = forms.remove(first);
            forms.iter_mut().filter(|form| notices(**form)).for_each(|form| *form ^= dropped);
        }
    }
    let cut_bit = |knob: usize| match table.knobs[knob] {
        Knob::Public { name } => 1 << name,
        Knob::Secret { .. } => unreachable!("every bit of a cut is public"),
    };
    let knobs = 0..table.knobs.len();
    forms.iter().map(|form| knobs.clone().filter(|knob| form >> knob & 1 == 1).map(cut_bit).sum()).collect()
}
