//! One pass up the levels of a plan, from a checkpoint to the next.

use super::forms::{Algebra, Form};
use super::ledger::Ledger;
use super::plan::{Checkpoint, Level, Plan, Slot, LOOK_BACK};
use super::record::{NodeSet, Record};
use super::rows::{Context, Rows};
use super::uniformity::Uniformity;
use crate::graph::{Graph, Node, NodeId};

/// A program works through a round piece by piece, so this many of the highest levels may be incomplete.
const UNFINISHED_LEVELS: Level = 4;

const FREE_WORK: u64 = 200 << 20;
const MOST_WORK_FOR_A_NODE: u64 = 5000;

pub struct Pass {
    pub plan: Plan,
    pub ledger: Ledger,
    rows: Rows,
    /// The next level to work out.
    pub level: Level,
    /// By level, the steps whose forms are of no use from then on.
    expiries: Vec<Vec<Slot>>,
    /// A live node from this one on, or one that such a node reads, may well be read again.
    first_young: NodeId,
    /// The steps that are wanted at the next level or later, and those that were before the last.
    carried: Vec<Slot>,
    carried_before: Vec<Slot>,
    margin: Level,
    climbed_nodes: u64,
    /// The gates that were restated before this pass.
    done: NodeSet,
}

/// The forms of all steps below a level that are wanted at that level or later.
pub struct Forms {
    pub level: Level,
    forms: Vec<(Slot, Form)>,
}

/// What a level has cost.
#[derive(Default)]
pub struct Losses {
    /// A value lost its form though it may be read again. What follows holds, but is no base to go on from.
    pub is_premature: bool,
    /// A gate that matters got a form that nothing can shorten, or none.
    pub is_too_deep: bool,
}

impl Pass {
    pub fn new(plan: Plan, graph: &Graph, start: &Checkpoint, algebra: &mut Algebra, window: usize) -> Self {
        let mut ledger = Ledger::new(plan.steps.len(), start.moment);
        let first_reader = |node: NodeId| {
            let slot = plan.steps.binary_search_by_key(&node, |step| step.node);
            slot.map_or(Slot::MAX, |slot| plan.steps[slot].first_reader)
        };
        for (step, form) in plan.steps.iter().zip(&mut ledger.forms).filter(|(step, _)| step.gate.is_none()) {
            *form = match (start.forms.get(&step.node), graph.node(step.node)) {
                (Some(form), _) => form.clone(),
                (None, Node::Xor(..) | Node::And(..)) => Form::Dropped,
                (None, _) => algebra.first_form(graph, step.node, first_reader),
            };
            if form.is_known() && !algebra.is_usable(form, start.moment) {
                *form = Form::Dropped;
            }
        }
        Pass {
            rows: Rows::new(plan.steps.len()),
            level: 0,
            expiries: vec![Vec::new(); plan.levels.len()],
            first_young: graph.len().saturating_sub(window) as NodeId,
            carried: Vec::new(),
            carried_before: Vec::new(),
            climbed_nodes: 0,
            margin: if window == 0 { 0 } else { UNFINISHED_LEVELS },
            done: start.done.clone(),
            ledger,
            plan,
        }
    }

    /// Whether an earlier pass dropped a value that has turned out to be needed.
    pub fn misses_a_form(&self) -> bool {
        let mut steps = self.plan.steps.iter().zip(&self.ledger.forms);
        steps.any(|(step, form)| step.needed_until.is_some() && *form == Form::Dropped)
    }

    pub fn is_over(&self) -> bool {
        self.level as usize == self.plan.levels.len()
    }

    /// Whether the gates that read this level's values may not all have been made yet.
    pub fn is_near_the_top(&self, level: Level) -> bool {
        (level + self.margin) as usize >= self.plan.levels.len()
    }

    /// Whether the levels so far have cost far more than re-basing does where it works.
    pub fn is_too_costly(&self, other_work: u64) -> bool {
        self.work() + other_work > FREE_WORK + MOST_WORK_FOR_A_NODE * self.climbed_nodes
    }

    pub fn work(&self) -> u64 {
        self.rows.work
    }

    /// Work out the forms of the next level, and re-base them.
    pub fn climb(&mut self, record: &Record, algebra: &mut Algebra, uniformity: &mut Uniformity) -> Losses {
        let (level, mut losses) = (self.level, Losses::default());
        for slot in std::mem::take(&mut self.expiries[level as usize]) {
            self.ledger.forms[slot as usize] = Form::Lost;
        }
        for &slot in &self.plan.levels[level as usize] {
            let step = self.plan.step(slot);
            if let Some(gate) = step.gate {
                let [first, second] = gate.operands.map(|operand| self.ledger.form(operand));
                let mut form = match gate.is_xor {
                    true => algebra.xor(first, second),
                    false => algebra.and(first, second, gate.negated),
                };
                if let (Form::Deep(deep), true) = (&form, record.stored.contains(step.node)) {
                    form = algebra.simplify(*deep).unwrap_or(form);
                }
                losses.is_too_deep |= step.matters && !algebra.may_be_short(&form);
                self.ledger.forms[slot as usize] = form;
            }
            let last_use = step.wanted_until.max(level).saturating_add(LOOK_BACK);
            if let Some(expiring) = self.expiries.get_mut(last_use.saturating_add(1) as usize) {
                expiring.push(slot);
            }
        }
        algebra.end_level();
        self.climbed_nodes += self.plan.levels[level as usize].len() as u64;

        let (plan, ledger) = (&self.plan, &mut self.ledger);
        let dropped = self.rows.rebase(&mut Context { plan, ledger, algebra, uniformity, level });
        let mut dropped_steps = dropped.into_iter().map(|slot| plan.step(slot));
        losses.is_premature =
            dropped_steps.any(|step| step.is_live && step.node.max(step.last_reader) >= self.first_young);
        std::mem::swap(&mut self.carried, &mut self.carried_before);
        let known = self.carried_before.iter().chain(&plan.levels[level as usize]);
        self.carried.clear();
        self.carried.extend(known.filter(|&&slot| plan.step(slot).wanted_until > level));
        self.level += 1;
        losses
    }

    /// The forms that the level just climbed began with.
    pub fn forms_before(&self) -> Forms {
        let level = self.level - 1;
        let form_of = |&slot: &Slot| (slot, self.ledger.form_before(slot, level).clone());
        Forms { level, forms: self.carried_before.iter().map(form_of).collect() }
    }

    /// The forms that the next level begins with.
    pub fn forms_now(&self) -> Forms {
        let form_of = |&slot: &Slot| (slot, self.ledger.form(slot).clone());
        Forms { level: self.level, forms: self.carried.iter().map(form_of).collect() }
    }

    /// Whether no recent value that the next level begins with is in the middle of a product.
    pub fn is_between_gadgets(&self) -> bool {
        let is_unfinished = |&slot: &Slot| {
            self.plan.step(slot).node >= self.first_young && self.ledger.form(slot).blocks_masks()
        };
        !self.carried.iter().any(is_unfinished)
    }

    pub fn checkpoint(&self, Forms { level, forms }: Forms) -> Checkpoint {
        let mut done = self.done.clone();
        for &slot in self.plan.levels[..level as usize].iter().flatten() {
            done.insert(self.plan.step(slot).node);
        }
        let forms = forms.into_iter().map(|(slot, form)| (self.plan.step(slot).node, form)).collect();
        Checkpoint { moment: self.ledger.moment(level), forms, done, ..Checkpoint::default() }
    }
}
