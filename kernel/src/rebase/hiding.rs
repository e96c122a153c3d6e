//! The quick proof of a view whose nodes are polynomials: the sweep's pivot and drop, without a graph.

use std::borrow::Cow;

use super::polynomial::{add, Kind, Term, Variable};

/// Whether masks hide every row that holds a secret or an arithmetic share.
///
/// A mask that is a factor of no product is added out of all rows but one. That row is then uniform and
/// independent of the others, so it says nothing.
pub fn is_hidden(mut rows: Vec<Cow<[Term]>>) -> bool {
    let is_sensitive = |term: &Term| term.has(Kind::Secret) || term.has(Kind::Share);
    let mut factors: Vec<Variable> = Vec::new();
    loop {
        if !rows.iter().any(|row| row.iter().any(is_sensitive)) {
            return true;
        }
        let products = rows.iter().flat_map(|row| row.iter().rev().take_while(|term| term.is_product()));
        factors.clear();
        factors.extend(products.flat_map(|term| term.variables()).filter(|factor| factor.is_mask()));
        factors.sort_unstable();
        let is_free_mask = |term: &&Term| {
            term.single().is_some_and(|single| single.is_mask() && factors.binary_search(&single).is_err())
        };
        let count = rows.len();
        for index in (0..count).rev() {
            let Some(&mask) = rows[index].iter().find(is_free_mask) else { continue };
            let hidden = rows.swap_remove(index);
            for row in rows.iter_mut().filter(|row| row.binary_search(&mask).is_ok()) {
                *row = Cow::Owned(add(row, &hidden));
            }
        }
        if rows.len() == count {
            return false;
        }
    }
}
