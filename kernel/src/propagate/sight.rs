//! Names what a probe sees by the nets that hold it, so that a witness can be checked on the netlist.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::evaluator::{unblocked, Net};
use super::player::Player;
use super::views::EMPTY;
use crate::graph::{Lit, TRUE};
use crate::netlist::{Kind, NetId};

/// The state of every net at the end of a step.
pub struct Still {
    step: usize,
    nets: Vec<Net>,
    cleared: Vec<(NetId, Lit)>,
}

impl Still {
    /// The step that `player` has just played.
    pub fn of(player: &Player) -> Self {
        let evaluator = &player.evaluator;
        Still { step: player.step - 1, nets: evaluator.nets.clone(), cleared: evaluator.cleared.clone() }
    }
}

/// A labelled value that a net has at the end of a step.
pub struct Sight {
    pub value: Lit,
    pub net: NetId,
    pub step: usize,
    /// The step in which a flop took this value.
    pub since: usize,
    /// The flop only captured the value: its asynchronous reset cleared it within the step.
    pub captured: bool,
}

/// The steps of the cycle just played, and the one before them where there is one.
#[derive(Default)]
pub struct Film {
    pub before: Option<Still>,
    pub steps: Vec<Still>,
}

impl Film {
    /// What a probe on `net` sees, the latest values first. `glitch` and `transition` narrow the model.
    pub fn sights(&self, player: &Player, net: NetId, glitch: bool, transition: bool) -> Vec<Sight> {
        let cells = &player.evaluator.netlist.cells;
        let mut sights = Vec::new();
        let mut note = |net: NetId, step: usize, value: Lit, captured: bool| {
            let since = player.written[net as usize].into_iter().find(|&written| written as usize <= step);
            if value > TRUE {
                sights.push(Sight { value, net, step, since: since.unwrap_or(0) as usize, captured });
            }
        };
        for (index, still) in self.steps.iter().enumerate().rev() {
            let before = if index == 0 { self.before.as_ref() } else { self.steps.get(index - 1) };
            let (mut stack, mut seen) = (vec![net], FxHashSet::from_iter([net]));
            while let Some(net) = stack.pop() {
                let cell = &cells[net as usize];
                if glitch && !cell.operands().is_empty() {
                    stack.extend(unblocked(cell, &still.nets).iter().filter(|&&input| seen.insert(input)));
                    continue;
                }
                for shown in [still].into_iter().chain(before.filter(|_| transition)) {
                    note(net, shown.step, shown.nets[net as usize].value, false);
                }
                if let Ok(index) = still.cleared.binary_search_by_key(&net, |&(flop, _)| flop) {
                    note(net, still.step, still.cleared[index].1, true);
                }
            }
        }
        sights.sort_by_key(|sight| (sight.captured, std::cmp::Reverse(sight.step)));
        sights
    }

    /// The nets by which labels reach `probe`, nearest first, each with the net through which it does.
    pub fn routes(&self, player: &Player, probe: NetId) -> Vec<(NetId, NetId)> {
        let (cells, model) = (&player.evaluator.netlist.cells, player.script.model);
        let before = self.before.as_ref().filter(|_| model.transition && !model.glitch);
        let (mut routes, mut known) = (vec![(probe, probe)], FxHashSet::from_iter([probe]));
        for still in self.steps.iter().rev().chain(before) {
            let carries = |net: NetId| {
                let Net { value, view } = still.nets[net as usize];
                value > TRUE || model.glitch && view > EMPTY
            };
            let (mut queue, mut seen) = (VecDeque::from([probe]), FxHashSet::from_iter([probe]));
            while let Some(net) = queue.pop_front() {
                let cell = &cells[net as usize];
                let select = still.nets[cell.fanin[2] as usize].value;
                let inputs = match cell.kind {
                    _ if !carries(net) => &[],
                    _ if model.glitch => unblocked(cell, &still.nets),
                    Kind::Mux if select <= TRUE => std::slice::from_ref(&cell.fanin[select as usize]),
                    _ => cell.operands(),
                };
                for &input in inputs.iter().filter(|&&input| carries(input) && seen.insert(input)) {
                    queue.push_back(input);
                    routes.extend(known.insert(input).then_some((input, net)));
                }
            }
        }
        routes
    }

    /// A net's value before the cycle, and at its end.
    pub fn values(&self, net: NetId) -> [Lit; 2] {
        let value = |still: &Still| still.nets[net as usize].value;
        let now = self.steps.last().map_or(0, value);
        [self.before.as_ref().map_or(now, value), now]
    }
}
