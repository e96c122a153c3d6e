//! Names what a probe sees by the nets that hold it, so that a witness can be checked on the netlist.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::gate::{unblocked, Net};
use super::player::Player;
use super::views::EMPTY;
use super::Model;
use crate::graph::{Lit, TRUE};
use crate::netlist::{Kind, NetId};

/// The state of every net at the end of a step.
#[derive(Clone)]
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

    fn sights(&self, before: Option<&Still>, player: &Player, net: NetId, model: Model) -> Vec<Sight> {
        let mut sights = Vec::new();
        let mut note = |net: NetId, step: usize, value: Lit, captured: bool| {
            let since = player.written[net as usize].into_iter().find(|&written| written as usize <= step);
            if value > TRUE {
                sights.push(Sight {
                    value,
                    net,
                    step: step as i64,
                    since: since.unwrap_or(0).into(),
                    captured,
                });
            }
        };
        let (mut stack, mut seen) = (vec![net], FxHashSet::from_iter([net]));
        while let Some(net) = stack.pop() {
            let cell = &player.evaluator.netlist.cells[net as usize];
            if model.glitch {
                stack.extend(unblocked(cell, &self.nets).iter().filter(|&&input| seen.insert(input)));
                if !cell.operands().is_empty() {
                    continue;
                }
            }
            for shown in [self].into_iter().chain(before.filter(|_| model.transition)) {
                note(net, shown.step, shown.nets[net as usize].value, false);
            }
            let lost = self.cleared.binary_search_by_key(&net, |&(flop, _)| flop);
            if let (Ok(index), true) = (lost, model.glitch || cell.kind.is_flop()) {
                note(net, self.step, self.cleared[index].1, true);
            }
        }
        sights
    }
}

/// What it takes to go from the end of a step back to the end of the one before.
pub struct Undo {
    pub step: usize,
    changed: Vec<(NetId, Net)>,
    cleared: Vec<(NetId, Lit)>,
}

impl Undo {
    pub fn of(player: &Player) -> Self {
        let evaluator = &player.evaluator;
        Undo { step: player.step - 1, changed: evaluator.changed.clone(), cleared: evaluator.cleared.clone() }
    }

    fn apply(&self, still: &mut Still) {
        self.changed.iter().for_each(|&(net, old)| still.nets[net as usize] = old);
        still.step = self.step.saturating_sub(1);
    }
}

/// A labelled value that a net has at the end of a step.
pub struct Sight {
    pub value: Lit,
    pub net: NetId,
    pub step: i64,
    /// The step in which a flop took this value. On a processor, it is the step that handled the value, or -1.
    pub since: i64,
    /// The cell lost the value within the step: a reset cleared the flop, or the latch opened.
    pub captured: bool,
}

/// The labelled values of the accesses that a probe sees, if it is the one on an SRAM macro.
fn sights_of_sram(player: &Player, probe: NetId, model: Model) -> Vec<Sight> {
    let Some(sram) = player.sram.as_ref().filter(|sram| sram.port.probe == probe) else { return Vec::new() };
    let mut sights = Vec::new();
    for glimpse in &sram.glimpses {
        for access in [&glimpse.access].into_iter().chain(glimpse.before.iter().filter(|_| model.transition))
        {
            let labelled = access.values.iter().filter(|&&(_, value)| value > TRUE);
            let sight =
                |&(net, value)| Sight { value, net, step: access.step as i64, since: 0, captured: false };
            sights.extend(labelled.map(sight));
        }
    }
    sights
}

/// The steps of the cycle just played, and the one before them where there is one.
#[derive(Default)]
pub struct Film {
    pub before: Option<Still>,
    pub steps: Vec<Still>,
}

impl Film {
    /// What a probe on `net` sees, the latest values first. `model` may be narrower than the run's.
    pub fn sights(&self, player: &Player, past: &[Undo], net: NetId, model: Model) -> Vec<Sight> {
        let mut sights = Vec::new();
        for (index, still) in self.steps.iter().enumerate().rev() {
            let before = if index == 0 { self.before.as_ref() } else { self.steps.get(index - 1) };
            sights.extend(still.sights(before, player, net, model));
        }
        if let Some(start) = self.before.as_ref().filter(|_| !past.is_empty()) {
            let mut known: FxHashSet<Lit> = sights.iter().map(|sight| sight.value >> 1).collect();
            let (mut still, mut before) = (start.clone(), start.clone());
            for undo in past.iter().rev().filter(|undo| undo.step <= start.step) {
                undo.apply(&mut before);
                still.cleared.clone_from(&undo.cleared);
                let older = still.sights((undo.step > 0).then_some(&before), player, net, model);
                sights.extend(older.into_iter().filter(|sight| known.insert(sight.value >> 1)));
                undo.apply(&mut still);
            }
        }
        sights.extend(sights_of_sram(player, net, model));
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
