//! Names the part of a row that holds no mask as a new secret, which the attacker may then choose freely.
//!
//! This is the step that forgets. It gives the attacker more than the model does, so it can only prove.

use rustc_hash::{FxHashMap, FxHashSet};

use super::matrix::Matrix;
use super::polynomial::{Kind, Polynomial, Term, Variable};
use super::variables::Variables;

/// A sum of up to this many public bits stays as it is.
const MOST_PUBLIC_TERMS: usize = 4;

/// Shorten the rows that are linear in their masks. Linear relations between their secrets stay.
///
/// The secrets of the other rows and those `in_deep_forms` keep their names, since later gates may cancel
/// them. The first few rows are `factors` of the next level's products.
pub fn abstract_secrets(
    rows: &mut [&mut Polynomial],
    factors: usize,
    in_deep_forms: &FxHashSet<Variable>,
    variables: &mut Variables,
) -> u64 {
    let mut kept = in_deep_forms.clone();
    let mut linear: Vec<(usize, Vec<Term>)> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        if row.has_random_product() {
            kept.extend(row.variables());
            continue;
        }
        let fixed: Vec<Term> = row.terms().iter().copied().filter(|&term| is_fixed(term)).collect();
        linear.extend((!fixed.is_empty()).then_some((index, fixed)));
    }
    if linear.iter().all(|(_, fixed)| fixed.len() == 1 && !fixed[0].is_product()) {
        return 0;
    }
    let parts: Vec<&[Term]> = linear.iter().map(|(_, fixed)| &fixed[..]).collect();
    let Some(mut matrix) = Matrix::of(&parts) else { return 0 };
    for column in 0..matrix.old_columns {
        let term = matrix.terms[column];
        if !term.has(Kind::Secret) || term.single().is_some_and(|secret| kept.contains(&secret)) {
            continue;
        }
        match matrix.first_with(column, parts.len()) {
            Some(row) if matrix.single_variable(row).is_some() => matrix.close(row),
            Some(row) => matrix.pivot(row, column, variables.make(Kind::Secret)),
            None => {}
        }
    }

    let mut names = FxHashMap::<Vec<Term>, Variable>::default();
    let mut name = |sum, kind| Term::of(*names.entry(sum).or_insert_with(|| variables.make(kind)));
    for (row, &(index, _)) in linear.iter().enumerate() {
        let (mut terms, public): (Vec<Term>, Vec<Term>) =
            matrix.terms_of(row).partition(|term| term.has(Kind::Secret));
        if index < factors && !terms.is_empty() && !public.is_empty() {
            // The public bits would only widen the tables of what this factor selects.
            terms = vec![name([terms, public].concat(), Kind::Secret)];
        } else if public.len() > MOST_PUBLIC_TERMS || public.iter().any(|term| term.is_product()) {
            terms.push(name(public, Kind::Public));
        } else {
            terms.extend(public);
        }
        terms.extend(rows[index].terms().iter().filter(|&&term| !is_fixed(term)));
        *rows[index] = Polynomial::sum_of(terms);
    }
    matrix.work
}

/// Whether a term is a product of secrets and public bits.
fn is_fixed(term: Term) -> bool {
    term != Term::ONE && !term.is_random()
}
