//! The values of a word, for each value of one image and of its selectors.
//!
//! Row `modulus * s + u` is for the image `u` and the selectors `s`, the oldest in the lowest bit. A loop makes the
//! same tables in each turn, so each is worked out once.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::graph::Lit;
use crate::processor::code::{Operation, Operator};
use crate::processor::machine::{binary, low_bits};

pub const MOST_SELECTORS: usize = 4;
/// Of all tables together.
const MOST_ROWS: usize = 1 << 26;

pub type TableId = u32;

#[derive(Clone, Serialize, Deserialize)]
pub struct Table {
    values: Vec<u64>,
    /// The bits that are 1 in every row, and those that are 1 in some.
    always: u64,
    ever: u64,
    /// Whether it takes each value below the modulus once, for each value of the selectors.
    pub is_permutation: bool,
}

/// Where one bit of an operand comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    Constant(bool),
    Selector {
        position: u8,
        is_negated: bool,
    },
    /// `own_selectors` has a bit for each selector that this table has too.
    Table {
        table: TableId,
        bit: u8,
        own_selectors: u8,
    },
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Recipe {
    operation: Operation,
    operands: Vec<Vec<Source>>,
    modulus: usize,
    selectors: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tables {
    tables: Vec<Table>,
    identities: FxHashMap<usize, TableId>,
    made: FxHashMap<Recipe, TableId>,
    rows: usize,
}

impl Table {
    fn new(values: Vec<u64>, modulus: usize) -> Self {
        let is_permutation = values.chunks(modulus).all(|slice| {
            let mut is_taken = vec![false; modulus];
            let mut take =
                |value| is_taken.get_mut(value).is_some_and(|taken| !std::mem::replace(taken, true));
            slice.iter().all(|&value| usize::try_from(value).is_ok_and(&mut take))
        });
        let always = values.iter().fold(u64::MAX, |all, value| all & value);
        let ever = values.iter().fold(0, |any, value| any | value);
        Table { values, always, ever, is_permutation }
    }

    /// The value of a bit, if it is the same in all rows.
    pub fn constant(&self, bit: u32) -> Option<Lit> {
        ((self.always ^ self.ever) >> bit & 1 == 0).then_some((self.always >> bit & 1) as Lit)
    }
}

impl Tables {
    pub fn get(&self, id: TableId) -> &Table {
        &self.tables[id as usize]
    }

    pub fn is_full(&self) -> bool {
        self.rows > MOST_ROWS
    }

    pub fn identity(&mut self, modulus: usize) -> TableId {
        let known = self.identities.get(&modulus).copied();
        let id = known.unwrap_or_else(|| self.add((0..modulus as u64).collect(), modulus));
        *self.identities.entry(modulus).or_insert(id)
    }

    pub fn apply(
        &mut self,
        operation: Operation,
        operands: Vec<Vec<Source>>,
        modulus: usize,
        selectors: usize,
    ) -> TableId {
        let recipe = Recipe { operation, operands, modulus, selectors };
        if let Some(&id) = self.made.get(&recipe) {
            return id;
        }
        let rows = (0..1 << selectors).flat_map(|choice| (0..modulus).map(move |image| (choice, image)));
        let values = rows.map(|(choice, image)| self.evaluate(&recipe, choice, image)).collect();
        let id = self.add(values, modulus);
        self.made.insert(recipe, id);
        id
    }

    fn add(&mut self, values: Vec<u64>, modulus: usize) -> TableId {
        self.rows += values.len();
        self.tables.push(Table::new(values, modulus));
        self.tables.len() as TableId - 1
    }

    fn evaluate(&self, recipe: &Recipe, choice: usize, image: usize) -> u64 {
        let level = |source: &Source| match *source {
            Source::Constant(level) => level,
            Source::Selector { position, is_negated } => (choice >> position & 1 == 1) != is_negated,
            Source::Table { table, bit, own_selectors } => {
                let own = (0..recipe.selectors).rev().filter(|position| own_selectors >> position & 1 == 1);
                let own_choice = own.fold(0, |own_choice, position| own_choice << 1 | choice >> position & 1);
                self.get(table).values[recipe.modulus * own_choice + image] >> bit & 1 == 1
            }
        };
        let operand = |index: usize| {
            recipe.operands[index].iter().rev().fold(0, |word, source| word << 1 | u64::from(level(source)))
        };
        let Operation { operator, bits } = recipe.operation;
        let value = match operator {
            Operator::Binary(operator, ..) => binary(operator, operand(0), operand(1), bits),
            Operator::Choose(..) => operand(if operand(0) == 0 { 1 } else { 2 }),
            _ => unreachable!("the other operators only move bits"),
        };
        value & low_bits(bits)
    }
}
