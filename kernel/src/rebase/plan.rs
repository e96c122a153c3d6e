//! Orders the gates that are still to be restated by level, and finds out how long each value is needed.
//!
//! A level is one layer of products with the XORs behind it. So a cipher's state is re-based between its
//! rounds, in whatever order a program works through them. A poor plan loses proofs, but cannot make a wrong
//! one.

use rustc_hash::FxHashMap;

use super::forms::Form;
use super::record::{NodeSet, Record};
use super::variables::Moment;
use crate::graph::{Graph, Lit, Node, NodeId};

/// The index of a step.
pub type Slot = u32;
pub type Level = u32;
pub const FOREVER: Level = Level::MAX;

/// A node that was restated before, and whose form is gone, is worked out again through this many gates.
const MOST_REPEATED_GATES: u8 = 12;
/// A value that leads to nothing live still counts as needed if this many levels are built on it.
const LONG_CHAIN: Level = 3;
/// A view can go back this many levels for the forms of its nodes.
pub const LOOK_BACK: Level = 3;

/// The state of re-basing at one moment, from which it can go on.
#[derive(Default)]
pub struct Checkpoint {
    pub moment: Moment,
    /// Of the nodes that are still of use.
    pub forms: FxHashMap<NodeId, Form>,
    /// All the gates that have been restated.
    pub done: NodeSet,
    /// The nodes that get stand-ins, so that nothing under them is needed.
    pub replaced: NodeSet,
}

#[derive(Clone, Copy)]
pub struct Gate {
    pub is_xor: bool,
    pub operands: [Slot; 2],
    pub negated: [bool; 2],
}

impl Gate {
    /// The same gate in a graph, over what its operands are there.
    pub fn build(self, graph: &mut Graph, operands: [Lit; 2]) -> Lit {
        let [left, right] = [0, 1].map(|side| operands[side] ^ Lit::from(self.negated[side]));
        if self.is_xor {
            graph.plain_xor(left, right)
        } else {
            graph.plain_and(left, right)
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Step {
    pub node: NodeId,
    /// `None` for a node that has its form from the start.
    pub gate: Option<Gate>,
    pub level: Level,
    /// Whether it gets a form. A gate that leads to no flop does not, and is only ever part of a view.
    pub has_form: bool,
    /// Whether the run's future may rest on it. Otherwise it leads only to flops that were soon overwritten.
    pub matters: bool,
    /// Whether a flop holds it now.
    pub is_live: bool,
    /// The last level at which a gate that matters reads it, if one does.
    pub needed_until: Option<Level>,
    /// The last level at which its form is of any use.
    pub wanted_until: Level,
    /// The first and the last gate that read it.
    pub first_reader: Slot,
    pub last_reader: NodeId,
}

pub struct Plan {
    /// In the order of their nodes.
    pub steps: Vec<Step>,
    /// The steps that get forms, by level.
    pub levels: Vec<Vec<Slot>>,
    /// The slots of each view's nodes, ascending.
    pub views: Vec<Vec<Slot>>,
}

impl Plan {
    pub fn new(
        graph: &Graph,
        record: &Record,
        start: &Checkpoint,
        live: &[NodeId],
        views: &[&[NodeId]],
    ) -> Self {
        let roots = live.iter().chain(views.iter().copied().flatten()).copied();
        let (steps, slots) = steps_under(graph, start, roots);
        let slots_of = |nodes: &&[NodeId]| nodes.iter().map(|&node| slots[node as usize]).collect();
        let mut plan = Plan { steps, levels: Vec::new(), views: views.iter().map(slots_of).collect() };
        live.iter().for_each(|&node| plan.steps[slots[node as usize] as usize].is_live = true);
        plan.choose_what_gets_forms(record);
        plan.assign_levels(record);
        plan.assign_lifetimes();
        plan.keep_forms_for_late_views();
        plan
    }

    pub fn step(&self, slot: Slot) -> &Step {
        &self.steps[slot as usize]
    }

    pub fn level_of_view(&self, view: &[Slot]) -> Level {
        view.iter().map(|&slot| self.step(slot).level).max().unwrap_or(0)
    }

    fn choose_what_gets_forms(&mut self, record: &Record) {
        for slot in (0..self.steps.len()).rev() {
            let step = &mut self.steps[slot];
            step.matters |= step.is_live;
            step.has_form |= step.is_live || step.gate.is_none() || record.stored.contains(step.node);
            let Step { has_form, matters, gate, .. } = *step;
            for operand in operands_of(gate) {
                self.steps[operand].has_form |= has_form;
                self.steps[operand].matters |= matters;
            }
        }
    }

    fn assign_levels(&mut self, record: &Record) {
        let mut groups = Groups::new(self.steps.len());
        let mut first = 0;
        while first < self.steps.len() {
            let end_of_cycle = record.end_of_cycle(self.steps[first].node);
            let end = first + self.steps[first..].partition_point(|step| step.node < end_of_cycle);
            groups.assign_levels(&mut self.steps, first..end);
            first = end;
        }
        for (slot, step) in (0..).zip(&self.steps) {
            if self.levels.len() <= step.level as usize {
                self.levels.resize(step.level as usize + 1, Vec::new());
            }
            self.levels[step.level as usize].extend(step.has_form.then_some(slot));
        }
    }

    fn assign_lifetimes(&mut self) {
        let mut highest_above: Vec<Level> = self.steps.iter().map(|step| step.level).collect();
        for slot in (0..self.steps.len()).rev() {
            let step = &mut self.steps[slot];
            step.matters |= highest_above[slot] >= step.level + LONG_CHAIN;
            if step.is_live {
                step.wanted_until = FOREVER;
            }
            let reader = *step;
            for operand in operands_of(reader.gate.filter(|_| reader.has_form)) {
                highest_above[operand] = highest_above[operand].max(highest_above[slot]);
                let read = &mut self.steps[operand];
                read.wanted_until = read.wanted_until.max(reader.level);
                if reader.matters {
                    read.needed_until = read.needed_until.max(Some(reader.level));
                }
                read.first_reader = slot as Slot;
                read.last_reader = read.last_reader.max(reader.node);
            }
        }
    }

    /// A view is judged at the level of its highest node. Its other nodes are wanted until then.
    fn keep_forms_for_late_views(&mut self) {
        let mut seen_until = vec![0; self.steps.len()];
        for view in &self.views {
            let level = self.level_of_view(view);
            view.iter().for_each(|&slot| seen_until[slot as usize] = level.max(seen_until[slot as usize]));
        }
        for (slot, step) in self.steps.iter_mut().enumerate().rev() {
            if !step.has_form {
                operands_of(step.gate)
                    .for_each(|operand| seen_until[operand] = seen_until[operand].max(seen_until[slot]));
            } else {
                step.wanted_until = step.wanted_until.max(seen_until[slot]);
            }
        }
    }
}

fn operands_of(gate: Option<Gate>) -> impl Iterator<Item = usize> {
    gate.into_iter().flat_map(|gate| gate.operands).map(|slot| slot as usize)
}

/// A step for each node between the roots and the checkpoint, and by node the slot of its step.
pub fn steps_under(
    graph: &Graph,
    start: &Checkpoint,
    roots: impl Iterator<Item = NodeId>,
) -> (Vec<Step>, Vec<Slot>) {
    // By node: 0 outside the cone, and else one more than the number of repeated gates that may still follow.
    let mut allowances = vec![0u8; graph.len()];
    roots.for_each(|root| allowances[root as usize] = MOST_REPEATED_GATES + 1);
    let mut cone: Vec<(NodeId, Option<[Lit; 2]>)> = Vec::new();
    for node in (1..graph.len() as NodeId).rev() {
        let mut allowance = allowances[node as usize];
        if allowance == 0 {
            continue;
        }
        let mut operands = match graph.node(node) {
            Node::Xor(a, b) | Node::And(a, b) if !start.replaced.contains(node) => Some([a, b]),
            _ => None,
        };
        if start.done.contains(node) {
            allowance -= 1;
            operands = operands.filter(|_| allowance > 0 && !start.forms.contains_key(&node));
        }
        for operand in operands.into_iter().flatten().map(|lit| lit as usize >> 1) {
            allowances[operand] = allowances[operand].max(allowance);
        }
        cone.push((node, operands));
    }

    let (mut steps, mut slots) = (Vec::with_capacity(cone.len()), vec![0; graph.len()]);
    for (slot, (node, operands)) in (0..).zip(cone.into_iter().rev()) {
        slots[node as usize] = slot;
        let gate = operands.map(|operands| Gate {
            is_xor: matches!(graph.node(node), Node::Xor(..)),
            operands: operands.map(|lit| slots[lit as usize >> 1]),
            negated: operands.map(|lit| lit & 1 == 1),
        });
        steps.push(Step { node, gate, first_reader: Slot::MAX, ..Step::default() });
    }
    (steps, slots)
}

/// The gates of one cycle that share an input form a group, which takes one level as a whole. So levels
/// follow the registers of a circuit, however synthesis has built the logic between them.
struct Groups {
    /// By slot, a gate of the same group. That is a gate of the present cycle, or else left from an earlier
    /// one.
    parents: Vec<usize>,
}

impl Groups {
    fn new(steps: usize) -> Self {
        Groups { parents: (0..steps).collect() }
    }

    fn root(&mut self, mut slot: usize) -> usize {
        while self.parents[slot] != slot {
            self.parents[slot] = self.parents[self.parents[slot]];
            slot = self.parents[slot];
        }
        slot
    }

    fn assign_levels(&mut self, steps: &mut [Step], cycle: std::ops::Range<usize>) {
        let first = cycle.start;
        let is_member = |step: &Step| step.has_form && step.gate.is_some();
        let members: Vec<usize> = cycle.clone().filter(|&slot| is_member(&steps[slot])).collect();
        for &slot in &members {
            for operand in operands_of(steps[slot].gate) {
                if operand < first && self.parents[operand] < first {
                    self.parents[operand] = slot;
                } else {
                    let (own, other) = (self.root(slot), self.root(operand));
                    self.parents[other] = own;
                }
            }
        }

        let (mut input_levels, mut has_product) = (vec![0; cycle.len()], vec![false; cycle.len()]);
        for &slot in &members {
            let group = self.root(slot) - first;
            has_product[slot - first] = steps[slot].gate.is_some_and(|gate| !gate.is_xor);
            for operand in operands_of(steps[slot].gate) {
                match operand.checked_sub(first) {
                    Some(inner) => has_product[slot - first] |= has_product[inner],
                    None => input_levels[group] = steps[operand].level.max(input_levels[group]),
                }
            }
        }
        for slot in cycle {
            steps[slot].level = if is_member(&steps[slot]) {
                input_levels[self.root(slot) - first] + Level::from(has_product[slot - first])
            } else {
                operands_of(steps[slot].gate).map(|operand| steps[operand].level).max().unwrap_or(0)
            };
        }
    }
}
