//! Runs the effects of instructions on concrete values.
//!
//! A step has two halves. `prepare` works its values out, and `commit` writes them. In between, a follower
//! sees both the new values and the state that they replace.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::code::{Binary, Draw, Effect, Location, Operation, Operator, Step, Transfer, Value};
use super::pages::Pages;
use super::places::{holder_of_memory, Holder, FIRST_MEMORY_HOLDER};
use super::{Device, Setup};
use crate::ram::WORD_BITS;

/// Why the machine cannot take its next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The code has no effect for the location.
    Unknown,
    /// No memory answers this address.
    Outside(u32),
    Misaligned(u32),
    /// A buffer for random words has this many bytes, which is no whole number of them.
    Ragged(u32),
}

#[derive(Clone, Copy)]
pub enum Target {
    /// The index of the word with the first byte, and that of the next word if the access runs into it.
    Memory(usize, Option<usize>),
    Device(Device),
}

#[derive(Clone, Copy)]
pub struct Access {
    pub address: u32,
    pub target: Target,
    /// What the words of the target hold before the step. The second one is the upper half.
    pub words: u64,
}

/// A step whose values are worked out.
pub struct Action<'a> {
    pub effect: &'a Effect,
    pub step: &'a Step,
    /// Those that were carried out for it.
    pub operations: Range<usize>,
    pub is_first: bool,
    pub is_last: bool,
    pub is_skipped: bool,
    pub access: Option<Access>,
}

impl Action<'_> {
    pub fn jump(&self) -> Option<Value> {
        self.effect.jump.filter(|_| self.is_last && !self.is_skipped)
    }

    pub fn condition(&self) -> Option<Value> {
        self.effect.condition.filter(|_| self.is_first)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Machine {
    /// The registers and the words of memory, by holder.
    words: Pages<u32>,
    pub location: Location,
    /// How many steps of the instruction at that location are done.
    done: usize,
    /// Those of that instruction.
    pub values: Vec<u64>,
    #[serde(serialize_with = "save_generator", deserialize_with = "load_generator")]
    pub random: fastrand::Rng,
    /// If it is set, every random device gives this word.
    pub only_draw: Option<u32>,
}

fn save_generator<S: Serializer>(generator: &fastrand::Rng, serializer: S) -> Result<S::Ok, S::Error> {
    generator.get_seed().serialize(serializer)
}

fn load_generator<'de, D: Deserializer<'de>>(deserializer: D) -> Result<fastrand::Rng, D::Error> {
    u64::deserialize(deserializer).map(fastrand::Rng::with_seed)
}

pub fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

pub fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

pub fn binary(operator: Binary, left: u64, right: u64, bits: u32) -> u64 {
    let amount = right.min(64) as u32;
    match operator {
        Binary::And => left & right,
        Binary::Or => left | right,
        Binary::Xor => left ^ right,
        Binary::Add => left.wrapping_add(right),
        Binary::Subtract => left.wrapping_sub(right),
        Binary::Multiply => left.wrapping_mul(right),
        Binary::Divide => left.checked_div(right).unwrap_or(u64::MAX),
        Binary::ShiftLeft => left.checked_shl(amount).unwrap_or(0),
        Binary::ShiftRight => left.checked_shr(amount).unwrap_or(0),
        Binary::ShiftRightSigned => (signed(left, bits) >> amount.min(63)) as u64,
        Binary::Equal => u64::from(left == right),
        Binary::Less => u64::from(left < right),
    }
}

impl Setup {
    pub(super) fn target_of(&self, address: u32, transfer: Transfer) -> Result<Target, Halt> {
        let size = u32::from(transfer.size);
        if transfer.must_align && address % size != 0 {
            return Err(Halt::Misaligned(address));
        }
        let (word, straddles) = (address / 4, address % 4 + size > 4);
        if let Some(device) = self.device_at(word) {
            return if straddles { Err(Halt::Misaligned(address)) } else { Ok(Target::Device(device)) };
        }
        let index_of =
            |word: u32| self.index_of(word).ok_or(Halt::Outside(address.max(word.wrapping_mul(4))));
        Ok(Target::Memory(index_of(word)?, straddles.then(|| index_of(word + 1)).transpose()?))
    }

    /// The holder of a byte of memory, and the lowest of the byte's bits in it.
    pub fn byte_at(&self, address: u32) -> Result<(Holder, usize), Halt> {
        let index = self.index_of(address / 4).ok_or(Halt::Outside(address))?;
        Ok((holder_of_memory(index), 8 * (address as usize % 4)))
    }
}

impl Machine {
    pub fn new(memory_words: usize, entry: u32, seed: u64) -> Self {
        Machine {
            words: Pages::new(FIRST_MEMORY_HOLDER + memory_words, 0),
            location: (entry, 0),
            done: 0,
            values: Vec::new(),
            random: fastrand::Rng::with_seed(seed),
            only_draw: None,
        }
    }

    #[inline]
    pub fn word(&self, holder: Holder) -> u32 {
        *self.words.get(holder)
    }

    /// Replace the bits `mask` of a holder.
    #[inline]
    pub fn set(&mut self, holder: Holder, value: u32, mask: u32) {
        let word = self.words.get_mut(holder);
        *word = *word & !mask | value & mask;
    }

    pub fn cell(&self, cell: usize) -> bool {
        self.word(cell / WORD_BITS) >> (cell % WORD_BITS) & 1 == 1
    }

    pub fn set_cell(&mut self, cell: usize, level: bool) {
        self.set(cell / WORD_BITS, u32::from(level).wrapping_neg(), 1 << (cell % WORD_BITS));
    }

    pub fn set_byte(&mut self, setup: &Setup, address: u32, byte: u8) -> Result<(), Halt> {
        let (holder, low) = setup.byte_at(address)?;
        self.set(holder, u32::from(byte) << low, 0xff << low);
        Ok(())
    }

    pub fn is_within_an_instruction(&self) -> bool {
        self.done > 0
    }

    pub fn prepare<'a>(&mut self, setup: &'a Setup) -> Result<Action<'a>, Halt> {
        let effect = setup.code.get(&self.location).ok_or(Halt::Unknown)?;
        let is_first = self.done == 0;
        if is_first {
            self.values.clear();
        }
        let first_operation = self.values.len();
        let mut is_skipped = false;
        if let Some(condition) = effect.condition.filter(|_| is_first) {
            self.evaluate(effect, effect.skipped.end, 0);
            is_skipped = self.values[condition] == 0;
        }
        let step = if is_skipped { &effect.skipped } else { &effect.steps[self.done] };
        let mut access = None;
        if let Some(transfer) = step.transfer {
            self.evaluate(effect, transfer.address + 1, 0);
            access = Some(self.access(setup, transfer)?);
        }
        self.evaluate(
            effect,
            step.end,
            access.map_or(0, |access| access.words >> (8 * (access.address % 4))),
        );
        if let Some(draw) = &effect.draw {
            self.check_buffer(setup, draw)?;
        }
        let is_last = is_skipped || self.done + 1 == effect.steps.len();
        Ok(Action {
            effect,
            step,
            operations: first_operation..step.end,
            is_first,
            is_last,
            is_skipped,
            access,
        })
    }

    #[inline]
    fn evaluate(&mut self, effect: &Effect, end: usize, loaded: u64) {
        for index in self.values.len()..end {
            let (Operation { operator, bits }, values) = (effect.operations[index], &self.values);
            let value = match operator {
                Operator::Constant(number) => number,
                Operator::Register(register) => self.word(register).into(),
                Operator::Binary(operator, left, right) => {
                    binary(operator, values[left], values[right], bits)
                }
                Operator::Extract(whole, low) => values[whole] >> low,
                Operator::ExtendSign(narrow) => signed(values[narrow], effect.bits(narrow)) as u64,
                Operator::Choose(condition, when_0, when_1) => {
                    values[if values[condition] == 0 { when_0 } else { when_1 }]
                }
                Operator::Load => loaded,
            };
            self.values.push(value & low_bits(bits));
        }
    }

    fn access(&mut self, setup: &Setup, transfer: Transfer) -> Result<Access, Halt> {
        let address = self.values[transfer.address] as u32;
        let target = setup.target_of(address, transfer)?;
        let words = match target {
            Target::Device(device) => {
                device.value.or(self.only_draw).unwrap_or_else(|| self.random.u32(..)).into()
            }
            Target::Memory(first, second) => {
                let word = |index| u64::from(self.word(holder_of_memory(index)));
                word(first) | second.map_or(0, word) << 32
            }
        };
        Ok(Access { address, target, words })
    }

    /// The addresses that a draw fills.
    pub fn buffer(&self, draw: &Draw) -> impl ExactSizeIterator<Item = u32> + Clone {
        let word = |value: Value| self.values[value] as u32;
        let (start, length) = draw.buffer.map_or((0, 0), |(start, length)| (word(start), word(length)));
        (0..length).map(move |offset| start.wrapping_add(offset))
    }

    fn check_buffer(&self, setup: &Setup, draw: &Draw) -> Result<(), Halt> {
        let mut buffer = self.buffer(draw);
        if buffer.len() % draw.bytes != 0 {
            return Err(Halt::Ragged(buffer.len() as u32));
        }
        buffer.try_for_each(|address| setup.byte_at(address).map(drop))
    }

    /// The words of memory that a store leaves, in the form of `Access::words`.
    pub fn updated_words(&self, access: Access, transfer: Transfer) -> Option<u64> {
        let shift = 8 * (access.address % 4);
        let mask = low_bits(8 * u32::from(transfer.size)) << shift;
        transfer.stored.map(|stored| access.words & !mask | self.values[stored] << shift)
    }

    pub fn commit(&mut self, setup: &Setup, action: &Action) {
        if let Some((access, transfer)) = action.access.zip(action.step.transfer) {
            if let (Some(words), Target::Memory(first, second)) =
                (self.updated_words(access, transfer), access.target)
            {
                self.set(holder_of_memory(first), words as u32, u32::MAX);
                second
                    .into_iter()
                    .for_each(|index| self.set(holder_of_memory(index), (words >> 32) as u32, u32::MAX));
            }
        }
        for write in &action.step.writes {
            self.set(write.register, self.values[write.value] as u32, write.mask);
        }
        if let Some(draw) = &action.effect.draw {
            self.draw(setup, draw);
        }
        self.done = if action.is_last { 0 } else { self.done + 1 };
        if let Some(target) = action.jump() {
            self.location = (self.values[target] as u32, 0);
        } else if action.is_last {
            self.location = (self.location.0.wrapping_add(action.effect.size), action.effect.next_state);
        }
    }

    fn draw(&mut self, setup: &Setup, draw: &Draw) {
        let mut word = 0;
        for (offset, address) in self.buffer(draw).enumerate() {
            word = if offset % draw.bytes == 0 { self.random_word(draw) } else { word >> 8 };
            self.set_byte(setup, address, word as u8).expect("the buffer was checked");
        }
        let word = self.random_word(draw);
        for (position, &register) in draw.registers.iter().enumerate() {
            self.set(register, (word >> (32 * position)) as u32, u32::MAX);
        }
    }

    fn random_word(&mut self, draw: &Draw) -> u128 {
        let modulus = draw.encoding.modulus;
        let residue = self.random.u128(..modulus);
        let is_negative = draw.encoding.is_signed && 2 * residue >= modulus;
        residue.wrapping_sub(if is_negative { modulus } else { 0 })
    }
}
