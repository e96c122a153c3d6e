//! Polynomials as the rows of a bit matrix, in which a row can become a variable of its own.

use rustc_hash::FxHashMap;

use super::polynomial::{Term, Variable};
use crate::bulk::add_row;

pub struct Matrix {
    /// The term of each column. Those of new variables follow the others.
    pub terms: Vec<Term>,
    /// How many columns there were at first.
    pub old_columns: usize,
    /// Words for each row.
    width: usize,
    bits: Vec<u64>,
    /// The rows that have not become variables and are not given up, ascending.
    pub open: Vec<usize>,
    /// How many words have been read or written.
    pub work: u64,
}

/// A matrix has at most this many words.
const MOST_WORDS: usize = 16 << 20;

impl Matrix {
    /// `None` if the matrix would be too large. Columns with few rows come first, since they make little
    /// fill.
    pub fn of(rows: &[&[Term]]) -> Option<Self> {
        let mut columns = FxHashMap::<Term, usize>::default();
        for &term in rows.iter().copied().flatten() {
            *columns.entry(term).or_default() += 1;
        }
        let mut counted: Vec<(usize, Term)> = columns.iter().map(|(&term, &count)| (count, term)).collect();
        counted.sort_unstable_by_key(|&(count, term)| (count, std::cmp::Reverse(term)));
        let terms: Vec<Term> = counted.into_iter().map(|(_, term)| term).collect();
        columns.extend(terms.iter().copied().zip(0..));

        let width = (terms.len() + rows.len().min(terms.len())).div_ceil(64);
        if rows.len() * width > MOST_WORDS {
            return None;
        }
        let mut bits = vec![0; rows.len() * width];
        for (row, row_terms) in rows.iter().enumerate() {
            for column in row_terms.iter().map(|term| columns[term]) {
                bits[row * width + column / 64] |= 1 << (column % 64);
            }
        }
        let (old_columns, open, work) = (terms.len(), (0..rows.len()).collect(), bits.len() as u64);
        Some(Matrix { terms, old_columns, width, bits, open, work })
    }

    pub fn row(&self, row: usize) -> &[u64] {
        &self.bits[row * self.width..][..self.width]
    }

    #[inline]
    pub fn has(&self, row: usize, column: usize) -> bool {
        self.bits[row * self.width + column / 64] >> (column % 64) & 1 == 1
    }

    pub fn terms_of(&self, row: usize) -> impl Iterator<Item = Term> + '_ {
        ones(self.row(row)).map(|column| self.terms[column])
    }

    /// The old columns whose terms pass a test, as a row.
    pub fn columns_where(&self, test: impl Fn(Term) -> bool) -> Vec<u64> {
        let mut columns = vec![0; self.width];
        for column in (0..self.old_columns).filter(|&column| test(self.terms[column])) {
            columns[column / 64] |= 1 << (column % 64);
        }
        columns
    }

    /// The open rows before row `end`.
    pub fn open_before(&self, end: usize) -> &[usize] {
        &self.open[..self.open.partition_point(|&row| row < end)]
    }

    /// The first open row before row `end` that has a column.
    pub fn first_with(&mut self, column: usize, end: usize) -> Option<usize> {
        let candidates = self.open_before(end);
        let position = candidates.iter().position(|&row| self.has(row, column));
        self.work += position.unwrap_or(candidates.len()) as u64;
        position.map(|position| self.open[position])
    }

    /// The variable that a row is, apart from a constant.
    pub fn single_variable(&self, row: usize) -> Option<Variable> {
        let mut terms = self.terms_of(row).filter(|&term| term != Term::ONE);
        terms.next()?.single().filter(|_| terms.next().is_none())
    }

    pub fn close(&mut self, row: usize) {
        if let Ok(position) = self.open.binary_search(&row) {
            self.open.remove(position);
        }
    }

    /// Let `variable` be the value of `row`, and use that equation to take `column` out of all open rows.
    pub fn pivot(&mut self, row: usize, column: usize, variable: Variable) {
        let new_column = self.terms.len();
        self.terms.push(Term::of(variable));
        self.close(row);

        let own = &mut self.bits[row * self.width..][..self.width];
        let mut zero = own[..=new_column / 64].to_vec();
        zero[new_column / 64] |= 1 << (new_column % 64);
        own.fill(0);
        own[new_column / 64] = 1 << (new_column % 64);

        self.work += self.open.len() as u64;
        for &other in &self.open {
            let words = &mut self.bits[other * self.width..][..self.width];
            if words[column / 64] >> (column % 64) & 1 == 1 {
                add_row(words, &zero);
                self.work += zero.len() as u64 / 4;
            }
        }
    }
}

/// The positions of the set bits, ascending.
pub fn ones(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let mut rest = word;
        std::iter::from_fn(move || {
            let bit = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(64 * index + bit)
        })
    })
}
