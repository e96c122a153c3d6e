//! The first run of a program, on concrete values. It records what Python needs to know of the run.
//!
//! It also follows roughly which bytes depend on a label. Only notes and refusals rest on that, and no proof.

use rustc_hash::FxHashSet;

use super::code::Operator;
use super::machine::{low_bits, Access, Action, Halt, Machine, Target};
use super::pages::Pages;
use super::places::{holder_of_memory, Holder, FIRST_MEMORY_HOLDER};
use super::Setup;

/// The first time that the run makes an access of one kind to some bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Touch {
    pub address: u32,
    pub size: u32,
    pub is_store: bool,
    pub has_labelled_address: bool,
    /// Whether it may leave other bytes in an executable section than it found.
    pub alters_code: bool,
}

pub struct Survey {
    pub machine: Machine,
    /// By holder, the bits that may depend on a label.
    labelled: Pages<u32>,
    /// By value of the present instruction, whether it may.
    is_labelled: Vec<bool>,
    /// By step, the address of its instruction, and whether it is that instruction's first.
    pub pcs: Vec<u32>,
    pub is_first: Vec<bool>,
    /// Each with its step.
    pub touches: Vec<(usize, Touch)>,
    known_touches: FxHashSet<Touch>,
    /// The step of each draw, with the address and the length of its buffer.
    pub draws: Vec<(usize, u32, usize)>,
    stack_pointer: usize,
    pub stack_pointers: FxHashSet<u32>,
    /// Numbers whose use as an operand is recorded in `watched_uses`, with the instruction's address.
    watched: Vec<u32>,
    pub watched_uses: Vec<(u32, u32)>,
}

impl Survey {
    pub fn new(setup: &Setup, stack_pointer: usize, watched: Vec<u32>) -> Self {
        Survey {
            machine: setup.start.clone(),
            labelled: Pages::new(FIRST_MEMORY_HOLDER + setup.map.words(), 0),
            is_labelled: Vec::new(),
            pcs: Vec::new(),
            is_first: Vec::new(),
            touches: Vec::new(),
            known_touches: FxHashSet::default(),
            draws: Vec::new(),
            stack_pointer,
            stack_pointers: FxHashSet::from_iter([setup.start.word(stack_pointer)]),
            watched,
            watched_uses: Vec::new(),
        }
    }

    /// Say of the bits `mask` of a holder whether they depend on a label.
    pub fn mark(&mut self, holder: Holder, mask: u32, is_labelled: bool) {
        let old = *self.labelled.get(holder);
        let new = if is_labelled { old | mask } else { old & !mask };
        if new != old {
            *self.labelled.get_mut(holder) = new;
        }
    }

    /// Run until there are this many steps.
    pub fn run(&mut self, setup: &Setup, steps: usize) -> Result<(), Halt> {
        while self.pcs.len() < steps {
            let action = self.machine.prepare(setup)?;
            self.follow(setup, &action);
            self.pcs.push(self.machine.location.0);
            self.is_first.push(action.is_first);
            self.machine.commit(setup, &action);
        }
        Ok(())
    }

    fn follow(&mut self, setup: &Setup, action: &Action) {
        self.is_labelled.truncate(action.operations.start);
        for value in action.operations.clone() {
            let is_labelled = match action.effect.operations[value].operator {
                Operator::Register(register) => *self.labelled.get(register) != 0,
                Operator::Load => self.loads_a_label(action),
                operator => operator.inputs().any(|input| self.is_labelled[input]),
            };
            self.is_labelled.push(is_labelled);
        }
        self.follow_transfer(setup, action);
        for write in &action.step.writes {
            self.mark(write.register, write.mask, self.is_labelled[write.value]);
            if write.register == self.stack_pointer {
                self.stack_pointers.insert(self.machine.values[write.value] as u32);
            }
        }
        self.follow_draw(setup, action);
        for &operand in &action.step.operands {
            let watched_use = (self.machine.location.0, self.machine.values[operand] as u32);
            if self.watched.contains(&watched_use.1) && !self.watched_uses.contains(&watched_use) {
                self.watched_uses.push(watched_use);
            }
        }
    }

    fn loads_a_label(&self, action: &Action) -> bool {
        let Some((access, transfer)) = action.access.zip(action.step.transfer) else { return false };
        let is_random = matches!(access.target, Target::Device(device) if device.value.is_none());
        let mut parts = parts_of(access, transfer.size);
        is_random
            || self.is_labelled[transfer.address]
            || parts.any(|(holder, mask)| self.labelled.get(holder) & mask != 0)
    }

    fn follow_transfer(&mut self, setup: &Setup, action: &Action) {
        let Some((access, transfer)) = action.access.zip(action.step.transfer) else { return };
        let has_labelled_address = self.is_labelled[transfer.address];
        let mut alters_code = false;
        if let Some(stored) = transfer.stored {
            let is_labelled = has_labelled_address || self.is_labelled[stored];
            parts_of(access, transfer.size).for_each(|(holder, mask)| self.mark(holder, mask, is_labelled));
            let differs = is_labelled || self.machine.updated_words(access, transfer) != Some(access.words);
            alters_code = differs && setup.is_executable(access.address, transfer.size);
        }
        let (address, size, is_store) = (access.address, transfer.size.into(), transfer.stored.is_some());
        self.note(Touch { address, size, is_store, has_labelled_address, alters_code });
    }

    fn follow_draw(&mut self, setup: &Setup, action: &Action) {
        let Some(draw) = &action.effect.draw else { return };
        draw.registers.iter().for_each(|&register| self.mark(register, u32::MAX, true));
        let mut buffer = self.machine.buffer(draw);
        for (holder, low) in buffer.clone().flat_map(|address| setup.byte_at(address)) {
            self.mark(holder, 0xff << low, true);
        }
        let (size, address) = (buffer.len(), buffer.clone().next());
        self.draws.push((self.pcs.len(), address.unwrap_or(0), size));
        if let Some(address) = address {
            let alters_code = buffer.any(|address| setup.is_executable(address, 1));
            self.note(Touch {
                address,
                size: size as u32,
                is_store: true,
                has_labelled_address: false,
                alters_code,
            });
        }
    }

    fn note(&mut self, touch: Touch) {
        if self.known_touches.insert(touch) {
            self.touches.push((self.pcs.len(), touch));
        }
    }
}

/// The words of memory that an access touches, each with its bits.
fn parts_of(access: Access, size: u8) -> impl Iterator<Item = (Holder, u32)> {
    let mask = low_bits(8 * u32::from(size)) << (8 * (access.address % 4));
    let indices = match access.target {
        Target::Memory(first, second) => [Some(first), second],
        Target::Device(_) => [None; 2],
    };
    indices.into_iter().flatten().map(holder_of_memory).zip([mask as u32, (mask >> 32) as u32])
}
