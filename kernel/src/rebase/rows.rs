//! The values that outlast a level, and their re-basing, one block of values with common variables at a time.

use rustc_hash::FxHashSet;

use super::abstraction::abstract_secrets;
use super::elimination::{eliminate, Block};
use super::forms::{Algebra, Form};
use super::ledger::Ledger;
use super::plan::{Level, Plan, Slot, FOREVER};
use super::polynomial::{Kind, Polynomial, Variable};
use super::uniformity::Uniformity;

/// Following one variable of one form takes about as long as this many steps of an elimination.
const WORK_OF_A_VISIT: u64 = 32;

const MOST_TERMS_FOR_A_VIEW: usize = 200;

/// The steps whose forms hold a mask or a secret. Some may be over, or hold it no more.
#[derive(Clone, Default)]
struct Holders {
    slots: Vec<Slot>,
    /// The last level at which they were in a block.
    visited: Option<Level>,
}

pub struct Rows {
    /// By variable.
    holders: Vec<Holders>,
    /// By slot, the last level at which the step was in a block.
    visited: Vec<Level>,
    /// By slot, its rank among the operands of the next level's products, and that level.
    factor_ranks: Vec<(Level, u32)>,
    pub work: u64,
}

/// What a re-basing works on.
pub struct Context<'a> {
    pub plan: &'a Plan,
    pub ledger: &'a mut Ledger,
    pub algebra: &'a mut Algebra,
    pub uniformity: &'a mut Uniformity,
    pub level: Level,
}

impl Context<'_> {
    fn outlasts(&self, slot: Slot) -> bool {
        self.plan.step(slot).wanted_until > self.level && self.ledger.form(slot).is_known()
    }

    fn is_needed(&self, slot: Slot) -> bool {
        let step = self.plan.step(slot);
        // A table that has been looked up will be again.
        let is_table = step.is_live && matches!(self.ledger.form(slot), Form::Deep(_));
        step.needed_until.is_some_and(|last| last > self.level || is_table)
    }
}

impl Rows {
    pub fn new(steps: usize) -> Self {
        Rows {
            holders: Vec::new(),
            visited: vec![FOREVER; steps],
            factor_ranks: vec![(FOREVER, 0); steps],
            work: 0,
        }
    }

    /// Re-base what the level has changed. Returns the steps that have had to give up their forms.
    pub fn rebase(&mut self, context: &mut Context) -> Vec<Slot> {
        context.ledger.begin_rebasing(context.level);
        let mut dropped = Vec::new();
        for seed in self.seeds(context) {
            if self.visited[seed as usize] != context.level {
                let members = self.block_around(seed, context);
                self.rebase_block(&members, context);
                members.iter().for_each(|&slot| self.enter(slot, context));
                dropped.extend(members.into_iter().filter(|&slot| !context.ledger.form(slot).is_known()));
            }
        }
        dropped
    }

    fn enter(&mut self, slot: Slot, context: &Context) {
        self.holders.resize(context.algebra.variables.len(), Holders::default());
        context.algebra.for_each_variable(context.ledger.form(slot), |variable| {
            let holders = &mut self.holders[variable.number()].slots;
            if matches!(variable.kind(), Kind::Mask | Kind::Secret) && holders.last() != Some(&slot) {
                holders.push(slot);
            }
        });
    }

    /// The steps around which something may be gained: new values, coming factors, and products that are
    /// over.
    fn seeds(&mut self, context: &Context) -> Vec<Slot> {
        let Context { plan, ledger, level, .. } = context;
        let is_long = |slot: Slot| matches!(ledger.form(slot), Form::Polynomial(form) if !form.is_plain());
        let mut seeds = Vec::new();
        for &slot in &plan.levels[*level as usize] {
            if context.outlasts(slot) {
                self.enter(slot, context);
                seeds.extend(is_long(slot).then_some(slot));
            }
            for operand in plan.step(slot).gate.into_iter().flat_map(|gate| gate.operands) {
                let read = plan.step(operand);
                if read.level < *level
                    && read.needed_until == Some(*level)
                    && ledger.form(operand).blocks_masks()
                {
                    seeds.push(operand);
                }
            }
        }
        let coming = plan.levels.get(*level as usize + 1).into_iter().flatten().map(|&slot| plan.step(slot));
        let products =
            coming.filter(|step| step.matters).filter_map(|step| step.gate).filter(|gate| !gate.is_xor);
        for (rank, factor) in (0..).zip(products.flat_map(|gate| gate.operands)) {
            if plan.step(factor).level <= *level && self.factor_ranks[factor as usize].0 != *level {
                self.factor_ranks[factor as usize] = (*level, rank);
                seeds.extend((is_long(factor) || has_secret(ledger.form(factor))).then_some(factor));
            }
        }
        seeds
    }

    /// The steps that outlast the level and are linked to the seed by masks or secrets, in the order of their
    /// claim to become masks: the coming factors, then what else is needed, then the rest.
    fn block_around(&mut self, seed: Slot, context: &Context) -> Vec<Slot> {
        let (mut members, mut stack) = (Vec::new(), vec![seed]);
        self.visited[seed as usize] = context.level;
        self.holders.resize(context.algebra.variables.len(), Holders::default());
        while let Some(slot) = stack.pop() {
            members.extend(context.outlasts(slot).then_some(slot));
            context.algebra.for_each_variable(context.ledger.form(slot), |variable| {
                self.work += WORK_OF_A_VISIT;
                let holders = &mut self.holders[variable.number()];
                if holders.visited.replace(context.level) == Some(context.level) {
                    return;
                }
                for holder in std::mem::take(&mut holders.slots) {
                    if self.visited[holder as usize] != context.level && context.outlasts(holder) {
                        self.visited[holder as usize] = context.level;
                        stack.push(holder);
                    }
                }
            });
        }
        members.sort_by_cached_key(|&slot| {
            let (level, rank) = self.factor_ranks[slot as usize];
            (!context.is_needed(slot), if level == context.level { rank } else { u32::MAX }, slot)
        });
        members
    }

    fn rebase_block(&mut self, members: &[Slot], context: &mut Context) {
        let (mut block, mut slots, mut deep_slots) = (Block::default(), Vec::new(), Vec::new());
        let mut supports = FxHashSet::default();
        for &slot in members {
            let is_needed = context.is_needed(slot);
            match context.ledger.form(slot) {
                Form::Polynomial(polynomial) => {
                    block.rows.push(polynomial.clone());
                    block.needed += usize::from(is_needed);
                    slots.push(slot);
                }
                Form::Deep(deep) => {
                    supports.insert((deep.support, is_needed));
                    deep_slots.push(slot);
                }
                Form::Dropped | Form::Lost => {}
            }
        }
        // Of two shares, the first factor should be the mask. A table that is built under it then holds no
        // secret.
        let factors =
            slots.iter().take_while(|&&slot| self.factor_ranks[slot as usize].0 == context.level).count();
        let has_poor_factor = factors > 0 && has_secret(context.ledger.form(slots[0]));
        if block.rows.iter().all(Polynomial::is_plain) && !has_poor_factor {
            return;
        }
        for (support, is_needed) in supports {
            let variables: &[Variable] = context.algebra.supports.list(support);
            block.in_deep_forms.extend(variables);
            block.in_needed_deep_forms.extend(variables.iter().filter(|_| is_needed));
        }

        let (variables, moment) = (&mut context.algebra.variables, context.ledger.moment(context.level));
        let (mut rows, work) = eliminate(&block, variables, context.uniformity, moment);
        let mut kept: Vec<&mut Polynomial> = rows.iter_mut().flatten().collect();
        self.work += work + abstract_secrets(&mut kept, factors, &block.in_deep_forms, variables);
        for ((slot, old), new) in slots.into_iter().zip(&block.rows).zip(rows) {
            // A long form is not worth its upkeep if only a view wants it, which can go back for the old one.
            let is_wanted =
                context.plan.step(slot).is_live || context.plan.step(slot).needed_until > Some(context.level);
            let new = new.filter(|form| is_wanted || form.terms().len() <= MOST_TERMS_FOR_A_VIEW);
            if new.as_ref() != Some(old) {
                context.ledger.replace(slot, new.map_or(Form::Dropped, Form::Polynomial));
            }
        }
        for slot in deep_slots {
            if !context.algebra.is_usable(context.ledger.form(slot), moment + 1) {
                context.ledger.replace(slot, Form::Dropped);
            }
        }
    }
}

fn has_secret(form: &Form) -> bool {
    matches!(form, Form::Polynomial(polynomial) if polynomial.terms().iter().any(|term| term.has(Kind::Secret)))
}
