//! What the probes of an instruction-level model see of the words of a step.
//!
//! Each probe has a net, in a netlist without gates. Under glitches the narrower probes stay in place, as
//! parts of the one on the whole step, so that a finding can name the plainest mechanism.

use serde::{Deserialize, Serialize};

use super::places::{Holder, Slot, FIRST_UPDATED, FIRST_WRITTEN, REGISTERS, SLOTS};
use super::shadow::Bits;
use crate::graph::Lit;
use crate::netlist::NetId;
use crate::propagate::gate::Tables;
use crate::propagate::views::{ViewId, EMPTY};
use crate::propagate::Model;

/// The net that a label reaches if it steers the run. The constants come before it.
pub const CONTROL: NetId = 2;
const FIRST_WORD_NET: NetId = CONTROL + 1;

/// A bus or a latch.
#[derive(Clone)]
pub struct Storage {
    /// The words that it takes. Each meets every word that the storage had before.
    pub slots: Vec<Slot>,
    /// Whether it keeps its words through a step that gives it none.
    pub holds: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Probe {
    Control,
    /// It sees one word.
    Word(Slot),
    /// These three see a word with one that it replaces.
    Storage(usize),
    Memory(Slot),
    Register(usize),
    /// It sees the whole step.
    Step,
}

/// Numbers the probes.
#[derive(Clone)]
pub struct Layout {
    pub storages: Vec<Storage>,
    /// By net, from `CONTROL` on.
    pub probes: Vec<Probe>,
    first_storage_nets: Vec<NetId>,
    first_memory_net: NetId,
}

impl Layout {
    pub fn new(storages: Vec<Storage>) -> Self {
        let mut probes = vec![Probe::Control];
        probes.extend((0..SLOTS).map(Probe::Word));
        let mut first_storage_nets = Vec::new();
        for (index, storage) in storages.iter().enumerate() {
            first_storage_nets.push(CONTROL + probes.len() as NetId);
            probes.extend(std::iter::repeat_n(Probe::Storage(index), storage.slots.len().pow(2)));
        }
        let first_memory_net = CONTROL + probes.len() as NetId;
        probes.extend((FIRST_UPDATED..FIRST_WRITTEN).map(Probe::Memory));
        probes.extend((0..REGISTERS).map(Probe::Register));
        probes.push(Probe::Step);
        Layout { storages, probes, first_storage_nets, first_memory_net }
    }

    pub fn nets(&self) -> usize {
        CONTROL as usize + self.probes.len()
    }

    pub fn probe(&self, net: NetId) -> Option<Probe> {
        net.checked_sub(CONTROL).map(|index| self.probes[index as usize])
    }

    fn step_net(&self) -> NetId {
        self.nets() as NetId - 1
    }

    /// The probe on the register or the word of memory that a slot's word goes to.
    fn net_of_write(&self, slot: Slot, holder: Holder) -> NetId {
        let index =
            if slot < FIRST_WRITTEN { slot - FIRST_UPDATED } else { FIRST_WRITTEN - FIRST_UPDATED + holder };
        self.first_memory_net + index as NetId
    }
}

/// A labelled word, and where it comes from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Seen {
    pub bits: Bits,
    pub holder: Holder,
    /// The holder has the word at the end of this step.
    pub held_after: i64,
    /// The step that showed the word, or else put it where it is replaced.
    pub handler: Option<usize>,
}

/// The words of one step, as the shadow finds them.
#[derive(Clone, Default)]
pub struct Scene {
    /// A bit for each slot that has a word, labelled or not.
    used: u32,
    words: Vec<(Slot, Seen)>,
    /// The labelled words that those of some slots replace, in registers and in memory.
    replaced: Vec<(Slot, Holder, Seen)>,
}

impl Scene {
    /// A word without a label is `None`.
    pub fn show(&mut self, slot: Slot, word: Option<Seen>) {
        self.used |= 1 << slot;
        self.words.extend(word.map(|word| (slot, word)));
    }

    /// The labelled words. By value, a probe sees one of them.
    pub fn words(&self) -> impl Iterator<Item = &Bits> {
        self.words.iter().map(|(_, word)| &word.bits)
    }

    pub fn replace(&mut self, slot: Slot, holder: Holder, old: Option<Seen>) {
        self.replaced.extend(old.map(|old| (slot, holder, old)));
    }
}

/// The word of a slot replaces a labelled one.
#[derive(Clone, Serialize, Deserialize)]
struct Overwrite {
    net: NetId,
    slot: Slot,
    old: Seen,
    /// Whether the old word would have stayed otherwise. One on a bus that does not hold is gone after its step.
    is_lasting: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Moment {
    words: Vec<(Slot, Seen)>,
    overwrites: Vec<Overwrite>,
}

impl Moment {
    fn word(&self, wanted: Slot) -> Option<&Seen> {
        self.words.iter().find(|(slot, _)| *slot == wanted).map(|(_, word)| word)
    }

    fn words(&self) -> impl Iterator<Item = &Seen> {
        self.words.iter().map(|(_, word)| word)
    }

    /// The step's words, and all that they replace apart from words of the step before.
    fn with_replaced(&self) -> impl Iterator<Item = &Seen> {
        let lasting = self.overwrites.iter().filter(|overwrite| overwrite.is_lasting);
        self.words().chain(lasting.map(|overwrite| &overwrite.old))
    }
}

/// What the probes can still see.
#[derive(Clone, Serialize, Deserialize)]
pub struct Probes {
    now: Moment,
    before: Moment,
    /// By storage, its labelled words.
    stored: Vec<Vec<Seen>>,
}

impl Probes {
    pub fn new(layout: &Layout) -> Self {
        Probes {
            now: Moment::default(),
            before: Moment::default(),
            stored: vec![Vec::new(); layout.storages.len()],
        }
    }

    /// Go on to the next step, whose instruction can write the storages that have a bit in `enabled`.
    pub fn advance(&mut self, layout: &Layout, scene: Scene, enabled: u32, model: Model) {
        self.before = std::mem::replace(&mut self.now, Moment { words: scene.words, overwrites: Vec::new() });
        if !model.transition {
            return self.before = Moment::default();
        }
        for (index, (storage, stored)) in layout.storages.iter().zip(&mut self.stored).enumerate() {
            if stored.is_empty() && self.now.words.is_empty() {
                continue;
            }
            let is_given = |slot: &&Slot| (scene.used >> **slot) & (enabled >> index) & 1 == 1;
            let given = storage.slots.iter().filter(is_given);
            if storage.holds && given.clone().next().is_none() {
                continue;
            }
            let pairs = stored.iter().flat_map(|old| given.clone().map(move |&slot| (slot, old.clone())));
            let overwrite = |(net, (slot, old))| Overwrite { net, slot, old, is_lasting: storage.holds };
            self.now.overwrites.extend((layout.first_storage_nets[index]..).zip(pairs).map(overwrite));
            stored.clear();
            stored.extend(given.filter_map(|&slot| self.now.word(slot)).cloned());
        }
        for (slot, holder, old) in scene.replaced {
            self.now.overwrites.push(Overwrite {
                net: layout.net_of_write(slot, holder),
                slot,
                old,
                is_lasting: true,
            });
        }
    }

    /// Makes the view of each probe that sees a label, and gives it to `note` with the probe's net.
    pub fn watch(
        &self,
        layout: &Layout,
        tables: &mut Tables,
        model: Model,
        mut note: impl FnMut(NetId, ViewId),
    ) {
        let mut of_slots = [EMPTY; SLOTS];
        for (slot, word) in &self.now.words {
            let net = FIRST_WORD_NET + *slot as NetId;
            of_slots[*slot] = view_of(tables, net, [word]);
            note(net, of_slots[*slot]);
        }
        let (mut lasting, mut passing) = (of_slots.to_vec(), Vec::new());
        for Overwrite { net, slot, old, is_lasting } in &self.now.overwrites {
            let old = view_of(tables, *net, [old]);
            let both = tables.views.union(of_slots[*slot], old);
            note(*net, both);
            if *is_lasting { &mut lasting } else { &mut passing }.push(both);
        }
        if model.glitch {
            let before = view_of(tables, layout.step_net(), self.before.with_replaced());
            let now = tables.views.join(&mut lasting);
            passing.extend([now, before]);
            note(layout.step_net(), tables.views.join(&mut passing));
        }
    }

    /// The words that a probe sees in a model, which may be narrower than that of the run.
    pub fn seen(&self, layout: &Layout, net: NetId, model: Model) -> Vec<&Seen> {
        match layout.probe(net) {
            Some(Probe::Word(slot)) => self.now.word(slot).into_iter().collect(),
            Some(Probe::Step) if model.glitch && model.transition => {
                let words = self.now.words().chain(self.before.words());
                words.chain(self.now.with_replaced()).chain(self.before.with_replaced()).collect()
            }
            Some(Probe::Step) if model.glitch => self.now.words().collect(),
            _ => {
                let Some(overwrite) = self.now.overwrites.iter().find(|overwrite| overwrite.net == net)
                else {
                    return Vec::new();
                };
                self.now
                    .word(overwrite.slot)
                    .into_iter()
                    .chain(model.transition.then_some(&overwrite.old))
                    .collect()
            }
        }
    }

    /// The words that a probe may see in a later step.
    pub fn live(&self) -> impl Iterator<Item = &Bits> {
        self.now.with_replaced().chain(self.stored.iter().flatten()).map(|word| &word.bits)
    }

    /// As `live`. What only this step's probes see is dropped.
    pub fn live_mut(&mut self) -> impl Iterator<Item = &mut Bits> {
        self.before = Moment::default();
        self.now.overwrites.retain(|overwrite| overwrite.is_lasting);
        let words = self.now.words.iter_mut().map(|(_, word)| word);
        let replaced = self.now.overwrites.iter_mut().map(|overwrite| &mut overwrite.old);
        words.chain(replaced).chain(self.stored.iter_mut().flatten()).map(|word| &mut word.bits)
    }
}

fn view_of<'a>(tables: &mut Tables, net: NetId, words: impl IntoIterator<Item = &'a Seen>) -> ViewId {
    let Tables { views, substitutions, .. } = tables;
    views.probe.net = net;
    let restated = |&bit: &Lit| substitutions.apply(bit);
    views.of(words.into_iter().flat_map(|word| word.bits.iter().map(restated)))
}
