//! Follows the labels through the machine's steps.
//!
//! The shadow holds only the words that have a label. Every other one has the machine's concrete value.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bounds::Bounds;
use super::circuits::{binary, choose, extract};
use super::code::{Draw, Operation, Operator, Value};
use super::machine::{Action, Machine};
use super::pages::Pages;
use super::places::{
    holder_of_slot, Holder, Slot, FIRST_MEMORY_HOLDER, FIRST_OPERAND, FIRST_RESULT, FIRST_WRITTEN,
};
use super::probes::{Scene, Seen};
use super::usage::Usage;
use super::Setup;
use crate::domains::{is_token, Domains};
use crate::graph::{Graph, Lit, FALSE, TRUE};
use crate::propagate::gate::Tables;
use crate::ram::WORD_BITS;
use crate::solve::constant::is_constant;
use crate::words::{constant, width_of};

/// The bits of a labelled value, from the lowest.
pub type Bits = Arc<[Lit]>;

#[derive(Clone, Serialize, Deserialize)]
struct Held {
    bits: Bits,
    bounds: Bounds,
    /// The step that wrote it, unless it came as a label.
    writer: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Shadow {
    /// By holder.
    words: Pages<Option<Held>>,
    /// Those of the present instruction.
    values: Vec<Option<Bits>>,
    /// By value. They mean nothing for one without a label.
    bounds: Vec<Bounds>,
    /// The holders whose labels the last step has changed.
    pub changed: Vec<Holder>,
    /// A labelled bit that decides how the run goes on. Its step may lack its writes, so no later one is followed.
    pub steering: Option<Lit>,
    #[serde(skip)]
    pub usage: Option<Usage>,
}

/// The work on one step, between the machine's `prepare` and its `commit`.
pub struct Follower<'a> {
    pub shadow: &'a mut Shadow,
    pub setup: &'a Setup,
    pub machine: &'a Machine,
    pub action: &'a Action<'a>,
    pub step: usize,
    /// Whether a probe sees a word with the one that it replaces.
    pub has_transitions: bool,
    pub tables: &'a mut Tables,
    /// Gives a fresh mask.
    pub mask: &'a mut dyn FnMut(&mut Graph) -> Lit,
    /// It takes the step's words.
    pub scene: &'a mut Scene,
    /// With these, a bit may be a token, which must not get into the graph.
    pub domains: Option<&'a mut Domains>,
}

pub fn constant_bits(value: u64, count: usize) -> Bits {
    constant(value.into(), count).into()
}

pub fn if_labelled(bits: Bits) -> Option<Bits> {
    bits.iter().any(|&bit| bit > TRUE).then_some(bits)
}

impl Shadow {
    pub fn new(setup: &Setup) -> Self {
        let words = Pages::new(FIRST_MEMORY_HOLDER + setup.map.words(), None);
        Shadow {
            words,
            values: Vec::new(),
            bounds: Vec::new(),
            changed: Vec::new(),
            steering: None,
            usage: None,
        }
    }

    pub fn word(&self, machine: &Machine, holder: Holder) -> Bits {
        let held = self.words.get(holder).as_ref().map(|held| Arc::clone(&held.bits));
        held.unwrap_or_else(|| constant_bits(machine.word(holder).into(), WORD_BITS))
    }

    pub fn cell(&self, machine: &Machine, cell: usize) -> Lit {
        let held = self.words.get(cell / WORD_BITS).as_ref();
        held.map_or_else(|| machine.cell(cell).into(), |held| held.bits[cell % WORD_BITS])
    }

    pub fn set_cell(&mut self, machine: &Machine, cell: usize, value: Lit) {
        let mut bits = self.word(machine, cell / WORD_BITS).to_vec();
        bits[cell % WORD_BITS] = value;
        self.set(cell / WORD_BITS, if_labelled(bits.into()), None);
    }

    pub(super) fn set(&mut self, holder: Holder, bits: Option<Bits>, writer: Option<usize>) {
        if bits.is_some() || self.has_label(holder) {
            *self.words.get_mut(holder) =
                bits.map(|bits| Held { bits, bounds: Bounds::any(WORD_BITS as u32), writer });
            self.changed.push(holder);
        }
    }

    pub(super) fn has_label(&self, holder: Holder) -> bool {
        self.words.get(holder).is_some()
    }

    /// Each holder that has a label, with its bits.
    pub fn labelled(&self) -> impl Iterator<Item = (Holder, &Bits)> {
        self.words.written().filter_map(|(holder, held)| Some((holder, &held.as_ref()?.bits)))
    }

    pub fn watch_usage(&mut self) {
        let mask_of = |bits: &Bits| bits.iter().rev().fold(0, |mask, &bit| mask << 1 | u32::from(bit > TRUE));
        self.usage = Some(Usage::new(self.labelled().map(|(holder, bits)| (holder, mask_of(bits)))));
    }

    pub fn note_read(&mut self, holder: Holder) {
        self.usage.iter_mut().for_each(|usage| usage.note_read(holder));
    }

    pub(super) fn note_written(&mut self, holder: Holder, mask: u32) {
        self.usage.iter_mut().for_each(|usage| usage.note_written(holder, mask));
    }

    /// The values that a later step may read.
    pub fn live(&self) -> impl Iterator<Item = &Bits> {
        self.labelled().map(|(_, bits)| bits).chain(self.values.iter().flatten())
    }

    pub fn live_mut(&mut self) -> impl Iterator<Item = &mut Bits> {
        self.words.written_mut().flatten().map(|held| &mut held.bits).chain(self.values.iter_mut().flatten())
    }
}

impl Follower<'_> {
    /// If a label turns out to steer the run, the step shows only the words that do not depend on its way.
    pub fn follow(&mut self) {
        let Action { effect, step, .. } = self.action;
        if self.shadow.steering.is_some() {
            return;
        }
        if let Some(condition) = self.action.condition() {
            self.evaluate(effect.skipped.end, None);
            if self.steers(condition) {
                self.show_operands(&effect.skipped.operands);
                return self.shadow.values.clear();
            }
        }
        let mut loaded = None;
        if let Some(transfer) = step.transfer {
            self.evaluate(transfer.stored.map_or(transfer.address + 1, |_| step.end), None);
            loaded = self.transfer(transfer);
        }
        self.evaluate(step.end, loaded);
        self.show_operands(&step.operands);
        if self.shadow.steering.is_some() {
            return self.shadow.values.clear();
        }
        self.write_registers();
        self.show_results();
        if let Some(draw) = &effect.draw {
            self.draw(draw);
        }
        if let Some(target) = self.action.jump() {
            self.steers(target);
        }
        if self.action.is_last {
            self.shadow.values.clear();
        }
    }

    /// Notes that a value steers the run, if it is not constant. Returns whether it does.
    fn steers(&mut self, value: Value) -> bool {
        self.label_of(value).is_some_and(|bits| bits.iter().any(|&bit| self.bit_steers(bit)))
    }

    pub(super) fn bit_steers(&mut self, bit: Lit) -> bool {
        let bit = self.tables.substitutions.apply(bit);
        let steers = is_token(bit) || !is_constant(&self.tables.graph, bit);
        self.shadow.steering = self.shadow.steering.or(steers.then_some(bit));
        steers
    }

    pub(super) fn label_of(&self, value: Value) -> Option<Bits> {
        self.shadow.values[value].clone()
    }

    pub(super) fn bits_of(&self, value: Value) -> Bits {
        let count = self.action.effect.bits(value) as usize;
        self.label_of(value).unwrap_or_else(|| constant_bits(self.machine.values[value], count))
    }

    pub(super) fn word(&self, holder: Holder) -> Bits {
        self.tables.substitutions.apply_to_word(self.shadow.word(self.machine, holder))
    }

    fn evaluate(&mut self, end: usize, loaded: Option<Bits>) {
        for value in self.shadow.values.len()..end {
            let operation = self.action.effect.operations[value];
            let mut bounds = Bounds::any(operation.bits);
            let bits = match operation.operator {
                Operator::Register(register) => {
                    self.shadow.note_read(register);
                    let held = self.shadow.words.get(register).as_ref();
                    bounds = held.map_or(bounds, |held| held.bounds);
                    held.map(|held| Arc::clone(&held.bits))
                }
                Operator::Load => loaded.clone(),
                operator if operator.inputs().all(|input| self.shadow.values[input].is_none()) => None,
                _ => {
                    bounds = Bounds::of(operation, |input| self.bounds_of(input));
                    Some(match bounds.only_value() {
                        Some(number) => constant_bits(number, operation.bits as usize),
                        None => self.gates(operation).into(),
                    })
                }
            };
            let bits = bits.map(|bits| self.tables.substitutions.apply_to_word(bits));
            bits.iter().for_each(|bits| self.compare(value, bits));
            self.shadow.values.push(bits.and_then(if_labelled));
            self.shadow.bounds.truncate(value);
            self.shadow.bounds.push(bounds);
        }
    }

    /// The bounds of a value, and its width.
    fn bounds_of(&self, value: Value) -> (Bounds, u32) {
        let bits = self.action.effect.bits(value);
        match self.shadow.values[value] {
            Some(_) => (self.shadow.bounds[value], bits),
            None => (Bounds::exactly(self.machine.values[value], bits), bits),
        }
    }

    /// The gates and the machine compute each value apart, so this checks one against the other.
    fn compare(&self, value: Value, bits: &[Lit]) {
        let concrete = self.machine.values[value];
        let agrees =
            |(position, &bit): (usize, &Lit)| bit > TRUE || u64::from(bit) == concrete >> position & 1;
        assert!(
            bits.iter().enumerate().all(agrees),
            "the labels disagree with the run in step {}",
            self.step
        );
    }

    fn gates(&mut self, operation: Operation) -> Vec<Lit> {
        let Operation { operator, bits } = operation;
        let mut inputs: Vec<Bits> = operator.inputs().map(|input| self.bits_of(input)).collect();
        match (operator, &mut self.domains) {
            (Operator::Choose(..), _) if inputs[0][0] <= TRUE => {
                return inputs[1 + inputs[0][0] as usize].to_vec()
            }
            (Operator::Binary(..) | Operator::Choose(..), Some(domains)) => {
                if let Some(tokens) = domains.operate(&mut self.tables.graph, operation, &mut inputs) {
                    return tokens;
                }
            }
            _ => {}
        }
        let (graph, first) = (&mut self.tables.graph, &inputs[0]);
        match operator {
            Operator::Binary(operator, ..) => binary(graph, operator, first, &inputs[1]),
            Operator::Extract(_, low) => extract(first, low as usize, bits as usize, FALSE),
            Operator::ExtendSign(_) => extract(first, 0, bits as usize, first[first.len() - 1]),
            Operator::Choose(..) => choose(graph, first[0], &inputs[1], &inputs[2]),
            Operator::Constant(_) | Operator::Register(_) | Operator::Load => {
                unreachable!("it has no inputs")
            }
        }
    }

    fn write_registers(&mut self) {
        for (slot, write) in (FIRST_WRITTEN..).zip(&self.action.step.writes) {
            self.shadow.note_written(write.register, write.mask);
            if self.shadow.values[write.value].is_none() && !self.shadow.has_label(write.register) {
                continue;
            }
            self.compact(write.value);
            let mut bits = self.bits_of(write.value);
            let is_whole = write.mask == u32::MAX && bits.len() == WORD_BITS;
            if !is_whole {
                let (old, new) = (self.word(write.register), extract(&bits, 0, WORD_BITS, FALSE));
                let bit = |position: usize| [&old[..], &new][write.mask as usize >> position & 1][position];
                bits = (0..WORD_BITS).map(bit).collect();
            }
            self.overwrite(write.register, slot, bits);
            let (bounds, _) = self.bounds_of(write.value);
            if let (true, Some(held)) = (is_whole, self.shadow.words.get_mut(write.register)) {
                held.bounds = bounds;
            }
        }
    }

    /// Puts a value into the smaller form that the solver needs, where it has one.
    fn compact(&mut self, value: Value) {
        let Tables { graph, regions, compactor, substitutions, .. } = &mut *self.tables;
        if let (Some(bits), None) = (&mut self.shadow.values[value], &self.domains) {
            let mut compacted = bits.to_vec();
            compactor.compact(graph, regions, compacted.iter_mut().filter(|bit| **bit > TRUE));
            if compacted != **bits {
                *bits = substitutions.apply_to_word(compacted.into());
            }
        }
    }

    /// Writes a holder, and shows the new word in a slot, together with the old one.
    pub(super) fn overwrite(&mut self, holder: Holder, slot: Slot, bits: Bits) {
        let old = self.shadow.words.get(holder).as_ref().map(|Held { bits, writer, .. }| Seen {
            bits: Arc::clone(bits),
            holder,
            held_after: self.step as i64 - 1,
            handler: *writer,
        });
        let new = if_labelled(bits);
        self.scene.show(slot, new.clone().map(|bits| self.written(holder, bits)));
        self.scene.replace(slot, holder, old);
        self.shadow.set(holder, new, Some(self.step));
    }

    /// A word that this step takes from a holder.
    pub(super) fn read(&self, holder: Holder, bits: Bits) -> Seen {
        Seen { bits, holder, held_after: self.step as i64 - 1, handler: Some(self.step) }
    }

    /// A word that this step puts into a holder.
    pub(super) fn written(&self, holder: Holder, bits: Bits) -> Seen {
        Seen { bits, holder, held_after: self.step as i64, handler: Some(self.step) }
    }

    /// Shows a value that comes from a register, or else is computed for this slot.
    pub(super) fn show_input(&mut self, slot: Slot, value: Value) {
        let seen = self.label_of(value).map(|bits| match self.action.effect.register_of(value) {
            Some(register) => self.read(register, bits),
            None => self.written(holder_of_slot(slot), bits),
        });
        self.scene.show(slot, seen);
    }

    fn show_operands(&mut self, operands: &[Value]) {
        (FIRST_OPERAND..).zip(operands).for_each(|(slot, &operand)| self.show_input(slot, operand));
    }

    fn show_results(&mut self) {
        let step = self.action.step;
        for (slot, &result) in (FIRST_RESULT..).zip(&step.results) {
            let write = step.writes.iter().find(|write| write.value == result && write.mask == u32::MAX);
            let holder = write.map_or(holder_of_slot(slot), |write| write.register);
            self.scene.show(slot, self.label_of(result).map(|bits| self.written(holder, bits)));
        }
    }

    /// A word below a modulus that is no power of two stays concrete here. It takes a label in the next step.
    fn draw(&mut self, draw: &Draw) {
        if draw.buffer.is_some_and(|(start, length)| self.steers(start) || self.steers(length)) {
            return;
        }
        let word = self.fresh_word(draw, WORD_BITS * draw.registers.len());
        for (&register, bits) in draw.registers.iter().zip(word.chunks(WORD_BITS)) {
            self.shadow.note_written(register, u32::MAX);
            self.shadow.set(register, if_labelled(bits.into()), None);
        }
        let buffer = self.machine.buffer(draw);
        let bits: Vec<Lit> =
            (0..buffer.len() / draw.bytes).flat_map(|_| self.fresh_word(draw, 8 * draw.bytes)).collect();
        let places: Vec<_> = buffer.flat_map(|address| self.setup.byte_at(address)).collect();
        let mut bytes = bits.chunks(8);
        for in_one_word in places.chunk_by(|(left, _), (right, _)| left == right) {
            let holder = in_one_word[0].0;
            let mut word = self.word(holder).to_vec();
            for (&(_, low), byte) in in_one_word.iter().zip(&mut bytes) {
                self.shadow.note_written(holder, 0xff << low);
                word[low..low + 8].copy_from_slice(byte);
            }
            self.shadow.set(holder, if_labelled(word.into()), None);
        }
    }

    fn fresh_word(&mut self, draw: &Draw, bits: usize) -> Vec<Lit> {
        if bits == 0 || !draw.encoding.modulus.is_power_of_two() {
            return vec![FALSE; bits];
        }
        let residue = self.masks(width_of(draw.encoding.modulus));
        draw.encoding.encode(&mut self.tables.graph, &residue, bits)
    }

    pub(super) fn masks(&mut self, count: usize) -> Vec<Lit> {
        (0..count).map(|_| (self.mask)(&mut self.tables.graph)).collect()
    }
}
