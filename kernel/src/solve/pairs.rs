//! The sweep's rule for a mask that hides under two products with one condition, as in HPC2.
//!
//! With `w = x ^ p&(x^y)`, which is `y` where `p` holds and `x` elsewhere, `~p&x = w ^ p&w` and
//! `p&y = p&w`. A mask in both `x` and `y` cancels in `x^y`, and is then linear in `w`.

use super::rows::{Row, Rows};
use super::sweep::{Product, Role, Sweep};

/// Only this many products around one mask are compared.
const MOST_PRODUCTS: usize = 12;

#[derive(Clone, Copy)]
struct Guarded {
    product: usize,
    condition: Row,
    /// The operand that holds the mask.
    value: Row,
}

impl<const W: usize> Sweep<'_, W> {
    pub(super) fn merge_products_around(&mut self, index: usize) {
        if self.variables[index].role != (Role::Mask { home: None }) || self.saw_pairs && !self.merge_pairs {
            return;
        }
        for _ in 0..MOST_PRODUCTS {
            let Some((first, second)) = self.find_pair(self.variables[index].rows) else { return };
            if !self.merge_pairs {
                self.saw_pairs = true;
                return;
            }
            self.merge(first, second);
        }
    }

    /// Two products over one condition whose other operands are among the rows of a mask.
    fn find_pair(&self, mask: Rows<W>) -> Option<(Guarded, Guarded)> {
        let mut guarded: Vec<Guarded> = Vec::new();
        for (product, &Product { operands: [left, right], rows }) in self.products.iter().enumerate() {
            if mask.has(left) == mask.has(right) || !rows.any() {
                continue;
            }
            let (condition, value) = if mask.has(left) { (right, left) } else { (left, right) };
            let this = Guarded { product, condition, value };
            if let Some(&partner) = guarded.iter().find(|&&other| self.can_merge(other, this)) {
                return Some((partner, this));
            } else if guarded.len() == MOST_PRODUCTS {
                break;
            }
            guarded.push(this);
        }
        None
    }

    fn can_merge(&self, first: Guarded, second: Guarded) -> bool {
        let agree = |rows: &Rows<W>| rows.has(first.condition) == rows.has(second.condition);
        let feeds = |lower: Guarded, upper: Guarded| {
            let rows = self.products[lower.product].rows;
            let reached = rows | self.above(rows);
            reached.has(upper.condition) || reached.has(upper.value)
        };
        (!agree(&self.ones) || self.products[first.product].rows == self.products[second.product].rows)
            && self.pending.iter().rev().all(|atom| agree(&atom.rows))
            && self.products.iter().all(|atom| agree(&atom.rows))
            && self.variables.iter().all(|atom| agree(&atom.rows))
            && !feeds(first, second)
            && !feeds(second, first)
    }

    /// `first` is `q&x` and `second` is `p&y`, where `q` is `p` or its complement.
    fn merge(&mut self, first: Guarded, second: Guarded) {
        let (first_rows, second_rows) =
            (self.products[first.product].rows, self.products[second.product].rows);
        self.add_row(first.value, Rows::only(second.value));
        self.products[first.product].rows ^= second_rows;
        if self.ones.has(first.condition) != self.ones.has(second.condition) {
            // The second becomes p&(x^y), the first's value w, and the first p&w.
            self.products[second.product].rows = Rows::only(first.value);
            self.add_row(first.value, first_rows);
            self.ones.flip(first.condition);
        }
        self.evict(Rows::only(first.value) | Rows::only(first.condition) | Rows::only(second.value));
    }
}
