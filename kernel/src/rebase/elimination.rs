//! One re-basing of values that share masks: as many of them as possible become masks themselves.

use rustc_hash::FxHashSet;

use super::matrix::{ones, Matrix};
use super::polynomial::{Polynomial, Term, Variable, MOST_TERMS};
use super::uniformity::Uniformity;
use super::variables::{Moment, Variables};

/// Values that share masks. Of two that could become a mask, the earlier one does.
#[derive(Default)]
pub struct Block {
    pub rows: Vec<Polynomial>,
    /// The first this many rows must keep a form. The others give theirs up if they stand in the way.
    pub needed: usize,
    /// The variables of the deep forms that must be kept, and of all deep forms.
    pub in_needed_deep_forms: FxHashSet<Variable>,
    pub in_deep_forms: FxHashSet<Variable>,
}

/// The new form of each row, or `None` for one that was given up. Also returns the work that this took.
pub fn eliminate(
    block: &Block,
    variables: &mut Variables,
    uniformity: &mut Uniformity,
    moment: Moment,
) -> (Vec<Option<Polynomial>>, u64) {
    let rows: Vec<&[Term]> = block.rows.iter().map(Polynomial::terms).collect();
    let Some(matrix) = Matrix::of(&rows) else {
        return (block.rows.iter().cloned().map(Some).collect(), 0);
    };
    let mut elimination = Elimination {
        matrix,
        variables,
        uniformity,
        moment,
        kept: FxHashSet::default(),
        given_up: vec![false; rows.len()],
    };
    elimination.give_up_rows_dead_at(moment);
    elimination.rebase_rows_before(rows.len(), &block.in_deep_forms);
    // Only where that leaves needed rows as they were do the others have to give way.
    let has_others =
        block.needed < rows.len() || block.in_needed_deep_forms.len() < block.in_deep_forms.len();
    if has_others && elimination.rebase_rows_before(block.needed, &block.in_needed_deep_forms) {
        elimination.rebase_rows_before(rows.len(), &block.in_deep_forms);
    }
    let Elimination { matrix, given_up, .. } = elimination;
    let form_of = |row: usize| {
        let terms: Vec<Term> = matrix.terms_of(row).collect();
        (!given_up[row] && terms.len() <= MOST_TERMS).then(|| Polynomial::sum_of(terms))
    };
    ((0..rows.len()).map(form_of).collect(), matrix.work)
}

struct Elimination<'a> {
    matrix: Matrix,
    variables: &'a mut Variables,
    uniformity: &'a mut Uniformity,
    moment: Moment,
    /// Masks that stay as they are, because a row is just that mask.
    kept: FxHashSet<Variable>,
    given_up: Vec<bool>,
}

impl Elimination<'_> {
    /// Re-base without regard to the rows from `end` on, and without spending a `pinned` mask. Then give up
    /// the rows that still hold a spent mask. Returns whether any mask was spent.
    fn rebase_rows_before(&mut self, end: usize, pinned: &FxHashSet<Variable>) -> bool {
        let columns = self.matrix.terms.len();
        self.give_up_rows_dead_at(self.moment + 1);
        while self.pivot_on_linear_masks(end, pinned) {}
        self.give_up_rows_dead_at(self.moment + 1);
        self.pivot_on_uniform_groups(end, pinned);
        self.give_up_rows_dead_at(self.moment + 1);
        self.matrix.terms.len() > columns
    }

    fn give_up_rows_dead_at(&mut self, moment: Moment) {
        let has_gone =
            |term: Term| term.variables().any(|variable| !self.variables.is_alive(variable, moment));
        let gone = self.matrix.columns_where(has_gone);
        for &row in &self.matrix.open {
            self.given_up[row] = self.matrix.row(row).iter().zip(&gone).any(|(word, gone)| word & gone != 0);
        }
        self.matrix.open.retain(|&row| !self.given_up[row]);
    }

    /// The old columns that some open row before `end` has.
    fn columns_in_use(&mut self, end: usize) -> Vec<usize> {
        let mut used = self.matrix.columns_where(|_| false);
        for &row in self.matrix.open_before(end) {
            used.iter_mut().zip(self.matrix.row(row)).for_each(|(all, word)| *all |= word);
        }
        self.matrix.work += (self.matrix.open.len() * used.len() / 4) as u64;
        ones(&used).take_while(|&column| column < self.matrix.old_columns).collect()
    }

    /// Where a row is `mask ^ rest`, and no row has the mask in a product, the row becomes a mask in its
    /// place.
    ///
    /// That takes the row's own products out of sight, which may free further masks. Returns whether it can
    /// have.
    fn pivot_on_linear_masks(&mut self, end: usize, pinned: &FxHashSet<Variable>) -> bool {
        let columns = self.columns_in_use(end);
        let products =
            columns.iter().map(|&column| self.matrix.terms[column]).filter(|term| term.is_product());
        let factors: FxHashSet<Variable> =
            products.flat_map(Term::variables).filter(|factor| factor.is_mask()).collect();
        let mut has_pivoted = false;
        for column in columns {
            let Some(mask) = self.matrix.terms[column].single().filter(|single| single.is_mask()) else {
                continue;
            };
            if factors.contains(&mask) || self.kept.contains(&mask) || pinned.contains(&mask) {
                continue;
            }
            let Some(row) = self.matrix.first_with(column, end) else { continue };
            if self.matrix.single_variable(row).is_some() {
                self.kept.insert(mask);
                self.matrix.close(row);
            } else {
                self.variables.spend(mask, self.moment);
                self.matrix.pivot(row, column, self.variables.make_mask_after(self.moment));
                has_pivoted = true;
            }
        }
        has_pivoted && !factors.is_empty()
    }

    /// Where some rows are jointly uniform in masks that no other row has, they take the place of those
    /// masks.
    ///
    /// This is what a threshold implementation needs, in which every mask is a factor of some product.
    fn pivot_on_uniform_groups(&mut self, end: usize, pinned: &FxHashSet<Variable>) {
        let rows = self.matrix.open_before(end).iter();
        let singles: FxHashSet<Variable> = rows.filter_map(|&row| self.matrix.single_variable(row)).collect();
        let stays = |mask| [&singles, &self.kept, pinned].iter().any(|masks| masks.contains(&mask));
        let is_free = |variable: Variable| variable.is_mask() && !stays(variable);
        for group in self.uniformity.uniform_groups(&mut self.matrix, end, is_free) {
            group.masks.iter().for_each(|&mask| self.variables.spend(mask, self.moment));
            for column in group.columns {
                if let Some(row) = self.matrix.first_with(column, end) {
                    self.matrix.pivot(row, column, self.variables.make_mask_after(self.moment));
                }
            }
        }
    }
}
