//! The form of each step, now and at the last few moments.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::forms::Form;
use super::plan::{Level, Slot, LOOK_BACK};
use super::variables::Moment;

/// Within a pass, a level also names the moment just before the re-basing of that level.
pub struct Ledger {
    /// By slot.
    pub forms: Vec<Form>,
    first_moment: Moment,
    /// For the latest re-basings, oldest first, the level and the forms that each replaced.
    replaced: VecDeque<(Level, FxHashMap<Slot, Form>)>,
}

impl Ledger {
    pub fn new(steps: usize, first_moment: Moment) -> Self {
        Ledger { forms: vec![Form::Lost; steps], first_moment, replaced: VecDeque::new() }
    }

    pub fn moment(&self, level: Level) -> Moment {
        self.first_moment + level
    }

    pub fn form(&self, slot: Slot) -> &Form {
        &self.forms[slot as usize]
    }

    /// The form that a step had just before the re-basing of a recent level.
    pub fn form_before(&self, slot: Slot, level: Level) -> &Form {
        let mut later = self.replaced.iter().filter(|(rebased, _)| *rebased >= level);
        later.find_map(|(_, forms)| forms.get(&slot)).unwrap_or(self.form(slot))
    }

    pub fn begin_rebasing(&mut self, level: Level) {
        if self.replaced.len() > LOOK_BACK as usize {
            self.replaced.pop_front();
        }
        self.replaced.push_back((level, FxHashMap::default()));
    }

    pub fn replace(&mut self, slot: Slot, form: Form) {
        let old = std::mem::replace(&mut self.forms[slot as usize], form);
        let (_, forms) = self.replaced.back_mut().expect("a re-basing has begun");
        forms.entry(slot).or_insert(old);
    }
}
