//! A first pass over a run, in which no probe watches.
//!
//! It finds what each `declassify` annotation releases, pins the branches on those values, and records what
//! the run writes to the registers and to memory.

use super::declassify::{Declassified, Held, Visit};
use super::player::Player;
use super::run::Run;
use super::Fault;
use crate::graph::{Graph, Lit, Node, TRUE};
use crate::netlist::NetId;

/// A pin holds from at least this many cycles before its branch reaches a control output.
const SNAPSHOT_CYCLES: i64 = 64;

#[derive(Default)]
pub struct Scout {
    /// By their forks.
    pub visits: Vec<Visit>,
    pub declassified: Declassified,
    /// The older and the newer of the last two snapshots, from the first visit on.
    snapshots: Option<[Player; 2]>,
    /// Per net, whether it belongs to a register or to memory. It is empty if nobody asks what those take.
    is_architectural: Vec<bool>,
    written: Vec<Lit>,
}

impl Scout {
    pub fn new(visits: Vec<Visit>, nets: usize, architectural: &[NetId]) -> Self {
        let mut is_architectural = vec![false; if architectural.is_empty() { 0 } else { nets }];
        architectural.iter().for_each(|&net| is_architectural[net as usize] = true);
        Scout { visits, is_architectural, ..Scout::default() }
    }

    /// Play on up to cycle `last`, or until a label reaches a control output.
    pub fn play(&mut self, run: &mut Run, last: i64) -> Result<(), Fault> {
        run.player.is_blind = true;
        while !run.finished() && run.cycle() < last {
            let cycle = run.player.next_cycle();
            self.take_snapshot_if_due(&run.player);
            while self.visits.get(self.declassified.count).is_some_and(|visit| visit.fork == cycle) {
                self.release_next(run)?;
            }
            run.play_cycle_with(|player| self.note_writes(player, cycle))?;
        }
        Ok(())
    }

    fn take_snapshot_if_due(&mut self, player: &Player) {
        let cycle = player.next_cycle();
        match &mut self.snapshots {
            None if self.visits.first().is_some_and(|visit| visit.fork == cycle) => {
                self.snapshots = Some([player.clone(), player.clone()]);
            }
            Some(snapshots) if cycle - snapshots[1].next_cycle() >= SNAPSHOT_CYCLES => {
                snapshots.swap(0, 1);
                snapshots[1].clone_from(player);
            }
            _ => {}
        }
    }

    /// Play the tail of the next visit, at whose end the registers and the memory hold its shares.
    fn release_next(&mut self, run: &mut Run) -> Result<(), Fault> {
        let visit = &self.visits[self.declassified.count];
        let nets = visit.words.iter().flat_map(|word| word.shares.iter().flatten().copied());
        run.player.prepare_to_read(nets, &mut run.tables, &mut run.draws);
        let mut player = run.player.clone();
        for step in 0..visit.tail.steps() {
            player.play_step_of(&visit.tail, step, &mut run.tables, &mut run.draws)?;
        }
        let substitutions = &mut run.tables.substitutions;
        let read = |value: &dyn Fn(NetId) -> Lit| -> Held {
            let share = |nets: &Vec<NetId>| nets.iter().map(|&net| value(net)).collect();
            visit.words.iter().map(|word| word.shares.iter().map(share).collect()).collect()
        };
        let held = read(&|net| substitutions.apply(player.value(net)));
        let traced = read(&|net| player.traced_value(net));
        self.declassified.release(visit, held, &traced, &mut run.tables.graph, substitutions);
        Ok(())
    }

    fn note_writes(&mut self, player: &Player, cycle: i64) {
        if cycle < 0 || self.is_architectural.is_empty() {
            return;
        }
        for &(net, old) in &player.evaluator.changed {
            let value = player.evaluator.nets[net as usize].value;
            if self.is_architectural[net as usize] && value > TRUE && value != old.value {
                self.written.push(value);
            }
        }
        if let Some(sram) = &player.sram {
            let values = sram.array.changed.iter().map(|&cell| sram.array.words.cell(cell));
            self.written.extend(values.filter(|&value| value > TRUE));
        }
    }

    /// Pin the condition that has just reached a control output, and go back to before it was computed.
    ///
    /// The caller has shown that the condition depends on stand-ins alone. Returns false if it is pinned
    /// already, or if nothing is declassified yet.
    pub fn pin(&mut self, run: &mut Run) -> bool {
        let (Some(taint), Some(snapshots)) = (run.taint, &mut self.snapshots) else { return false };
        let cycle = snapshots[0].next_cycle();
        let traced = self.declassified.traced_value(&run.tables.graph, taint.value);
        if !run.tables.substitutions.insert(taint.value, traced, cycle) {
            return false;
        }
        self.declassified.path.push(taint.value ^ traced ^ 1);
        let earlier_visits = self.visits.partition_point(|visit| visit.fork < cycle);
        self.declassified.go_back_to(earlier_visits, &mut run.tables.substitutions);
        run.player.clone_from(&snapshots[0]);
        snapshots[1].clone_from(&run.player);
        run.taint = None;
        true
    }

    /// The names of the public bits that have reached a register, memory, control or a declassified value.
    pub fn publics_in_use(&self, graph: &Graph, control: Option<Lit>) -> Vec<u32> {
        let declassified = self.declassified.values(self.declassified.count);
        let cone = graph.cone(self.written.iter().copied().chain(control).chain(declassified));
        let name = |id| if let Node::Public { name } = graph.node(id) { Some(name) } else { None };
        cone.into_iter().filter_map(name).collect()
    }
}
