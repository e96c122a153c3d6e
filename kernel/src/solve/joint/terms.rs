//! Terms: the run's nodes, and the sums and products that trails derive from them.
//!
//! Each mask has a *level* of its own, and a term has the highest level among its operands. A sum is expanded
//! only at its own level, so it stays short however long the run before it was.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::graph::{Lit, FALSE, TRUE};

pub type Level = u32;
/// The level of what depends on public bits alone.
pub const KNOWN: Level = 0;
/// The level of what depends on a secret, and on no mask.
pub const SECRET: Level = 1;

/// A term's level, and below it its literal, never negated. A term has a higher key than its operands.
pub type Key = u64;

fn key_of(level: Level, lit: Lit) -> Key {
    Key::from(level) << 32 | Key::from(lit & !1)
}

pub fn level_of(key: Key) -> Level {
    (key >> 32) as Level
}

pub fn literal_of(key: Key) -> Lit {
    key as Lit
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Term {
    /// The constant 0, a public bit or a secret.
    Given,
    Mask,
    /// A bit of the arithmetic share that this literal stands for.
    BitOf(Lit),
    Xor(Lit, Lit),
    And(Lit, Lit),
    /// The XOR of a range of its table's summands.
    Sum {
        start: u32,
        end: u32,
    },
}

#[derive(Default)]
pub struct Table {
    terms: Vec<(Term, Level)>,
    summands: Vec<Key>,
    /// By two operands that are not negated, the index of one product of them or of their complements.
    products: FxHashMap<(Lit, Lit), u32>,
}

fn unordered(a: Lit, b: Lit) -> (Lit, Lit) {
    (a.min(b) & !1, a.max(b) & !1)
}

impl Table {
    pub fn push(&mut self, term: Term, level: Level) -> Lit {
        assert!(self.terms.len() < 1 << 30, "the table of terms is full");
        if let Term::And(a, b) = term {
            self.products.entry(unordered(a, b)).or_insert(self.terms.len() as u32);
        }
        self.terms.push((term, level));
        (self.terms.len() as Lit - 1) << 1
    }

    pub fn push_gate(&mut self, gate: fn(Lit, Lit) -> Term, a: Lit, b: Lit) -> Lit {
        self.push(gate(a, b), self.level(a).max(self.level(b)))
    }

    pub fn level(&self, lit: Lit) -> Level {
        self.terms[lit as usize >> 1].1
    }

    /// How many terms and summands it holds.
    pub fn size(&self) -> usize {
        self.terms.len() + self.summands.len()
    }

    fn summands_of(&self, index: u32) -> &[Key] {
        match self.terms[index as usize].0 {
            Term::Sum { start, end } => &self.summands[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// A table of terms that grows, after one that is shared and does not.
pub struct Terms {
    shared: Arc<Table>,
    pub own: Table,
    /// The sums in `own`, each as the hash of its summands and its index.
    sums: HashTable<(u32, u32)>,
    differences: FxHashMap<(Lit, Lit), Lit>,
    /// How many summands have been handled. Budgets count this.
    pub work: u64,
}

/// An XOR of terms, sorted by key, and of a constant.
#[derive(Default)]
pub struct Sum {
    pub keys: Vec<Key>,
    pub constant: Lit,
}

impl Sum {
    /// New summands mostly belong near the top, so this looks from there.
    #[inline]
    fn toggle(&mut self, key: Key) {
        let mut index = self.keys.len();
        self.keys.push(key);
        while index > 0 && self.keys[index - 1] > key {
            self.keys[index] = self.keys[index - 1];
            index -= 1;
        }
        self.keys[index] = key;
        if index > 0 && self.keys[index - 1] == key {
            self.keys.drain(index - 1..=index);
        }
    }

    /// Toggles each of some ascending keys. It merges from the top down, in place.
    fn toggle_all(&mut self, keys: &[Key]) {
        let (mut own, mut other) = (self.keys.len(), keys.len());
        self.keys.extend_from_slice(keys);
        if own == 0 {
            return;
        }
        let mut free = own + other;
        while own > 0 && other > 0 {
            let (a, b) = (self.keys[own - 1], keys[other - 1]);
            self.keys[free - 1] = a.max(b);
            free -= usize::from(a != b);
            own -= usize::from(a >= b);
            other -= usize::from(b >= a);
        }
        self.keys[..other].copy_from_slice(&keys[..other]);
        self.keys.drain(own + other..free);
    }

    /// The highest level among its summands.
    pub fn level(&self) -> Level {
        self.keys.last().map_or(KNOWN, |&key| level_of(key))
    }
}

impl Terms {
    pub fn new(shared: Arc<Table>, own: Table) -> Self {
        Terms { shared, own, sums: HashTable::new(), differences: FxHashMap::default(), work: 0 }
    }

    /// The table that holds a term, and its index there.
    #[inline]
    fn place(&self, lit: Lit) -> (&Table, u32) {
        match (lit >> 1).checked_sub(self.shared.terms.len() as u32) {
            Some(index) => (&self.own, index),
            None => (&self.shared, lit >> 1),
        }
    }

    #[inline]
    pub fn term(&self, lit: Lit) -> Term {
        let (table, index) = self.place(lit);
        table.terms[index as usize].0
    }

    #[inline]
    pub fn level(&self, lit: Lit) -> Level {
        let (table, index) = self.place(lit);
        table.terms[index as usize].1
    }

    #[inline]
    pub fn key(&self, lit: Lit) -> Key {
        key_of(self.level(lit), lit)
    }

    fn own_literal(&self, index: u32) -> Lit {
        (self.shared.terms.len() as Lit + index) << 1
    }

    /// XORs a literal into a sum. A derived sum goes in as its summands.
    #[inline]
    pub fn add(&self, sum: &mut Sum, lit: Lit) {
        sum.constant ^= lit & 1;
        let (table, index) = self.place(lit);
        match table.terms[index as usize] {
            _ if lit <= TRUE => {}
            (Term::Sum { start, end }, _) => sum.toggle_all(&table.summands[start as usize..end as usize]),
            (_, level) => sum.toggle(key_of(level, lit)),
        }
    }

    /// How many summands `add` would take of a literal.
    pub fn length(&self, lit: Lit) -> usize {
        let (table, index) = self.place(lit);
        table.summands_of(index).len().max(1)
    }

    /// Expands the XORs of one level in a sum that has no term above that level.
    pub fn expand(&mut self, sum: &mut Sum, level: Level) {
        let mut atoms = 0;
        while let Some(index) = sum.keys.len().checked_sub(atoms + 1) {
            let key = sum.keys[index];
            if level_of(key) < level {
                break;
            }
            self.work += 1;
            if let Term::Xor(a, b) = self.term(literal_of(key)) {
                sum.keys.remove(index);
                self.add(sum, a);
                self.add(sum, b);
            } else {
                atoms += 1;
            }
        }
    }

    /// The literal of a sum. Its highest level is expanded first, so that a mask which cancels is gone.
    pub fn literal(&mut self, mut sum: Sum) -> Lit {
        let mut expanded = KNOWN;
        while let [.., _, highest] = sum.keys[..] {
            if level_of(highest) == expanded || level_of(highest) == KNOWN {
                return self.intern(&sum.keys) ^ sum.constant;
            }
            expanded = level_of(highest);
            self.expand(&mut sum, expanded);
        }
        sum.keys.first().map_or(FALSE, |&key| literal_of(key)) ^ sum.constant
    }

    fn intern(&mut self, keys: &[Key]) -> Lit {
        self.work += keys.len() as u64;
        let own = &mut self.own;
        let fresh = own.terms.len() as u32;
        let hash = (FxBuildHasher.hash_one(keys) >> 16) as u32;
        let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same = |&(other, index): &(u32, u32)| other == hash && own.summands_of(index) == keys;
        let entry = self.sums.entry(widened(hash), is_same, |&(hash, _)| widened(hash));
        let (_, index) = *entry.or_insert((hash, fresh)).get();
        if index == fresh {
            let start = own.summands.len() as u32;
            own.summands.extend_from_slice(keys);
            let end = u32::try_from(own.summands.len()).expect("budgets keep the table small");
            own.push(Term::Sum { start, end }, level_of(keys[keys.len() - 1]));
        }
        self.own_literal(index)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        if a.min(b) <= TRUE || a ^ b <= 1 {
            return a ^ b;
        }
        let operands = unordered(a, b);
        let difference = self.differences.get(&operands).copied().unwrap_or_else(|| {
            let mut sum = Sum::default();
            self.add(&mut sum, operands.0);
            self.add(&mut sum, operands.1);
            let difference = self.literal(sum);
            self.differences.insert(operands, difference);
            difference
        });
        difference ^ ((a ^ b) & 1)
    }

    /// XORs `a & b` into a sum. It takes a known product of either sign, so that equal products cancel.
    pub fn add_product(&mut self, sum: &mut Sum, a: Lit, b: Lit) {
        let (older, newer) = (a.min(b), a.max(b));
        if older == FALSE || older == newer ^ 1 {
            return;
        } else if older == TRUE || older == newer {
            return self.add(sum, newer);
        }
        let product = self.product_of(older, newer);
        let Term::And(x, y) = self.term(product) else { unreachable!("only products are listed") };
        let (x, y) = (x.min(y), x.max(y));
        self.add(sum, product);
        match (x == older, y == newer) {
            (true, true) => {}
            (true, false) => self.add(sum, x),
            (false, true) => self.add(sum, y),
            (false, false) => [x, y ^ 1].into_iter().for_each(|lit| self.add(sum, lit)),
        }
    }

    /// The product of two terms, either of which may be complemented in it.
    fn product_of(&mut self, a: Lit, b: Lit) -> Lit {
        let operands = unordered(a, b);
        if let Some(&index) = self.own.products.get(&operands) {
            return self.own_literal(index);
        }
        let may_be_shared = operands.1 < self.own_literal(0);
        if let Some(&index) = may_be_shared.then(|| self.shared.products.get(&operands)).flatten() {
            return index << 1;
        }
        let index = self.own.push(Term::And(a, b), self.level(a).max(self.level(b))) >> 1;
        self.own_literal(index)
    }
}
