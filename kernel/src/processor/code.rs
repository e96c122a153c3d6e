//! The effect of an instruction, as `coco/isa/semantics/effect.py` describes it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::places::{MOST_OPERANDS, MOST_RESULTS, MOST_WRITES, REGISTERS};
use crate::words::Encoding;

/// The index of the operation that makes a value.
pub type Value = usize;

/// An instruction's address, and the state that earlier instructions have left for it.
pub type Location = (u32, u8);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binary {
    And,
    Or,
    Xor,
    Add,
    Subtract,
    Multiply,
    Divide,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Equal,
    Less,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    Constant(u64),
    Register(usize),
    Binary(Binary, Value, Value),
    /// The bits of a value from this one on.
    Extract(Value, u32),
    ExtendSign(Value),
    /// A condition, the value where it is 0, and the value where it is 1.
    Choose(Value, Value, Value),
    Load,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Operation {
    pub operator: Operator,
    pub bits: u32,
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub address: Value,
    /// In bytes.
    pub size: u8,
    pub stored: Option<Value>,
    pub must_align: bool,
}

#[derive(Clone, Copy)]
pub struct Write {
    pub register: usize,
    pub value: Value,
    pub mask: u32,
}

#[derive(Clone)]
pub struct Step {
    /// The operations before this index are done by the end of the step.
    pub end: usize,
    pub operands: Vec<Value>,
    pub results: Vec<Value>,
    pub writes: Vec<Write>,
    pub transfer: Option<Transfer>,
}

/// What a call of a source of randomness fills with fresh words. No probe sees that.
#[derive(Clone)]
pub struct Draw {
    pub encoding: Encoding,
    /// Of each word in a buffer.
    pub bytes: usize,
    /// The address and the length of a buffer.
    pub buffer: Option<(Value, Value)>,
    /// Without a buffer, these take one word, from its lowest bits.
    pub registers: Vec<usize>,
}

#[derive(Clone)]
pub struct Effect {
    pub size: u32,
    pub operations: Vec<Operation>,
    pub steps: Vec<Step>,
    pub condition: Option<Value>,
    /// The only step, where the condition is 0.
    pub skipped: Step,
    pub jump: Option<Value>,
    pub next_state: u8,
    /// A bit for each storage of the model that this instruction can write.
    pub storages: u32,
    pub draw: Option<Draw>,
}

impl Operator {
    pub fn inputs(self) -> impl Iterator<Item = Value> {
        let inputs = match self {
            Operator::Constant(_) | Operator::Register(_) | Operator::Load => [None; 3],
            Operator::Extract(value, _) | Operator::ExtendSign(value) => [Some(value), None, None],
            Operator::Binary(_, left, right) => [Some(left), Some(right), None],
            Operator::Choose(condition, when_0, when_1) => [Some(condition), Some(when_0), Some(when_1)],
        };
        inputs.into_iter().flatten()
    }
}

impl Effect {
    pub fn bits(&self, value: Value) -> u32 {
        self.operations[value].bits
    }

    /// The register whose low bits a value is.
    pub fn register_of(&self, value: Value) -> Option<usize> {
        match self.operations[value].operator {
            Operator::Register(register) => Some(register),
            Operator::Extract(whole, 0) => self.register_of(whole),
            _ => None,
        }
    }

    /// Returns what is wrong, if the effect breaks a rule on which the machine or a proof relies.
    pub fn check(&self) -> Result<(), &'static str> {
        let count = self.operations.len();
        if !(0..count).all(|value| self.is_well_formed(value)) {
            return Err("an operation does not fit its inputs");
        }
        let mut done = 0;
        if let Some(condition) = self.condition {
            let is_idle = self.skipped.writes.is_empty() && self.skipped.transfer.is_none();
            if !self.fits(&self.skipped, done)
                || !is_idle
                || !self.has_bits(condition, self.skipped.end, 1..2)
            {
                return Err("the condition or the skipped step is malformed");
            }
            done = self.skipped.end;
        }
        for step in &self.steps {
            if !self.fits(step, done) {
                return Err("a step is malformed");
            }
            done = step.end;
        }
        let Some(first) = self.steps.first() else { return Err("the effect has no step") };
        let buffer = self.draw.iter().flat_map(|draw| draw.buffer).flat_map(<[Value; 2]>::from);
        if !self.jump.into_iter().chain(buffer).all(|value| self.has_bits(value, done, 1..33)) {
            return Err("a jump or a buffer has no address");
        }
        let is_register = |&value: &Value| matches!(self.operations[value].operator, Operator::Register(_));
        let is_operand = |value| self.steps.iter().any(|step| step.operands.contains(&value));
        match (0..count).filter(is_register).all(|value| value < first.end && is_operand(value)) {
            true => Ok(()),
            false => Err("a register is read late, or is no operand"),
        }
    }

    fn has_bits(&self, value: Value, end: usize, widths: Range<u32>) -> bool {
        value < end && widths.contains(&self.bits(value))
    }

    fn is_well_formed(&self, value: Value) -> bool {
        use Binary::*;
        let Operation { operator, bits } = self.operations[value];
        if !(1..=64).contains(&bits) || operator.inputs().any(|input| input >= value) {
            return false;
        }
        match operator {
            Operator::Constant(_) | Operator::Load => true,
            Operator::Register(register) => register < REGISTERS && bits == 32,
            Operator::Binary(ShiftLeft | ShiftRight | ShiftRightSigned, word, _) => self.bits(word) == bits,
            Operator::Binary(Equal | Less, left, right) => bits == 1 && self.bits(left) == self.bits(right),
            Operator::Binary(_, left, right) => self.bits(left) == bits && self.bits(right) == bits,
            Operator::Extract(_, low) => low < 64,
            Operator::ExtendSign(narrow) => self.bits(narrow) <= bits,
            Operator::Choose(condition, when_0, when_1) => {
                self.bits(condition) == 1 && self.bits(when_0) == bits && self.bits(when_1) == bits
            }
        }
    }

    /// Whether a step can follow the operations before `done`.
    fn fits(&self, step: &Step, done: usize) -> bool {
        if step.end < done || step.end > self.operations.len() {
            return false;
        }
        let written = step.writes.iter().map(|write| &write.value);
        let mut words = step.operands.iter().chain(&step.results).chain(written);
        let mut loads = (done..step.end).filter(|&value| self.operations[value].operator == Operator::Load);
        let has_fitting_transfer = match step.transfer {
            None => loads.next().is_none(),
            Some(Transfer { address, size, stored, .. }) => {
                let has_size = |value| self.has_bits(value, step.end, 8 * size as u32..8 * size as u32 + 1);
                matches!(size, 1 | 2 | 4)
                    && self.has_bits(address, step.end, 32..33)
                    && stored.is_none_or(has_size)
                    && loads.all(|load| stored.is_none() && address < load && has_size(load))
            }
        };
        let is_written_once = |(index, write): (usize, &Write)| {
            step.writes[..index].iter().all(|other| other.register != write.register)
        };
        has_fitting_transfer
            && step.operands.len() <= MOST_OPERANDS
            && step.results.len() <= MOST_RESULTS
            && step.writes.len() <= MOST_WRITES
            && step.writes.iter().all(|write| write.register < REGISTERS)
            && step.writes.iter().enumerate().all(is_written_once)
            && words.all(|&value| self.has_bits(value, step.end, 1..33))
    }
}
