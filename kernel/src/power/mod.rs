//! Simulates many runs of one trace at once, each with its own labelled values, and counts what switches.

mod lanes;
mod sram;
mod waves;

use std::sync::Arc;

use lanes::{Counter, NONE};
pub use lanes::{Lanes, LANES, WORDS};
pub use waves::Wave;

use crate::netlist::{Edge, Kind, NetId, Netlist, UNKNOWN};
use crate::propagate::labels::Schedule;
use crate::propagate::player::Script;
use crate::propagate::tape::Window;
use crate::propagate::Fault;
use crate::ram::words::Words;

/// Where latches form loops, a step takes several passes over the netlist.
const MOST_PASSES: usize = 64;

/// What all runs have in common.
pub struct Setup {
    pub netlist: Arc<Netlist>,
    /// A label's value is the index of its row.
    pub script: Script,
    pub unit_of: Vec<u8>,
    pub units: usize,
    /// Per net, the ticks to rise and to fall. Empty if only settled values count.
    pub delays: Vec<[u32; 2]>,
    /// Whether power is the Hamming weight of the settled values, and not the number of toggles.
    pub weight: bool,
}

pub struct Runs {
    setup: Arc<Setup>,
    rows: Vec<Lanes>,
    rng: fastrand::Rng,
    step: usize,
    window: Window,
    schedule: Schedule,
    values: Vec<Lanes>,
    /// What each input, flop, latch or clock has been given for this step.
    given: Vec<Lanes>,
    /// The array of the SRAM macro, which is empty if there is none.
    ram: Words<Lanes>,
    traced: Vec<u8>,
    labelled: Vec<bool>,
    tasks: Vec<u64>,
    /// The nets that were active in this step, and where each has its wave.
    waves: Vec<(NetId, Wave)>,
    wave_of: Vec<u32>,
    /// Per unit and lane, the weight or this cycle's toggles.
    levels: Vec<[i32; LANES]>,
}

impl Runs {
    pub fn new(setup: Arc<Setup>, rows: Vec<Lanes>, seed: u64) -> Self {
        let nets = setup.netlist.len();
        let mut runs = Runs {
            rows,
            rng: fastrand::Rng::with_seed(seed),
            step: 0,
            window: Window::default(),
            schedule: Schedule::default(),
            values: vec![NONE; nets],
            given: vec![NONE; nets],
            ram: Words::zeros(setup.netlist.ram.as_ref().map_or(0, |port| port.map.words())),
            traced: setup.netlist.initial.clone(),
            labelled: vec![false; nets],
            tasks: vec![0; setup.netlist.task_words()],
            waves: Vec::new(),
            wave_of: vec![u32::MAX; nets],
            levels: vec![[0; LANES]; setup.units],
            setup,
        };
        (0..nets as NetId).for_each(|net| runs.schedule(net));
        runs.given[1] = !NONE;
        runs
    }

    pub fn step(&self) -> usize {
        self.step
    }

    /// Play the next cycle from cycle 0 on, and give the power of each unit in each run.
    pub fn play_cycle(&mut self) -> Result<&[[i32; LANES]], Fault> {
        let setup = Arc::clone(&self.setup);
        let time = |step: usize| setup.script.time_of(step as i64, setup.netlist.two_steps);
        while time(self.step).0 < 0 {
            self.play_step(time(self.step))?;
        }
        if !setup.weight {
            self.levels.fill([0; LANES]);
        }
        let cycle = time(self.step).0;
        while time(self.step).0 == cycle && self.step < setup.script.trace.steps() {
            self.play_step(time(self.step))?;
        }
        Ok(&self.levels)
    }

    /// A net's values in the last step.
    pub fn wave(&self, net: NetId) -> Wave {
        let wave = self.waves.get(self.wave_of[net as usize] as usize);
        wave.map_or_else(|| Wave::flat(self.values[net as usize]), |(_, wave)| wave.clone())
    }

    fn schedule(&mut self, task: u32) {
        self.tasks[task as usize / 64] |= 1 << (task % 64);
    }

    fn give(&mut self, net: NetId, value: Lanes) {
        self.given[net as usize] = value;
        self.schedule(net);
    }

    fn give_traced(&mut self, net: NetId) {
        let value = match self.traced[net as usize] {
            UNKNOWN => Lanes::random(&mut self.rng),
            level => Lanes::all(level == 1),
        };
        self.give(net, value);
    }

    fn play_step(&mut self, (cycle, low): (i64, bool)) -> Result<(), Fault> {
        let setup = Arc::clone(&self.setup);
        let (netlist, script) = (&setup.netlist, &setup.script);
        let (trace, index) = self.window.seek(&script.trace, self.step, netlist)?;
        self.waves.drain(..).for_each(|(net, _)| self.wave_of[net as usize] = u32::MAX);
        if self.step > 0 {
            self.take_edge(netlist, !low);
        }
        if self.step == 0 {
            for (cell, level) in trace.cell_events(index, netlist) {
                self.ram.set_cell(cell, Lanes::all(level));
            }
        } else if !low {
            self.access_sram(&setup, cycle);
        }
        if netlist.two_steps {
            netlist.clocks.iter().for_each(|&clock| self.give(clock, Lanes::all(!low)));
        }
        for (net, level, _) in trace.net_events(index, netlist) {
            self.traced[net as usize] = level;
            if netlist.kind(net) == Kind::Input && !self.labelled[net as usize] {
                self.give_traced(net);
            }
        }
        if self.step == 0 {
            netlist.sources().for_each(|net| self.give_traced(net));
        }
        if !low || self.step == 0 {
            self.give_labels(&setup, cycle);
        }
        // The first step is its own predecessor, so nothing toggles in it.
        self.settle(netlist, if cycle < 0 || self.step == 0 { &[] } else { &setup.delays })?;
        if setup.weight || cycle >= 0 && self.step > 0 {
            self.count(&setup);
        }
        self.step += 1;
        Ok(())
    }

    fn give_labels(&mut self, setup: &Setup, cycle: i64) {
        let (ended, due) = self.schedule.advance(&setup.script.labels, cycle);
        for net in ended.into_iter().filter(|&net| setup.netlist.is_input(net)) {
            self.labelled[net as usize] = false;
            self.give_traced(net);
        }
        for label in due {
            let value =
                label.value.map_or_else(|| Lanes::random(&mut self.rng), |row| self.rows[row as usize]);
            if let Some(cell) = setup.netlist.ram_cell(label.net) {
                self.ram.set_cell(cell, value);
            } else {
                self.labelled[label.net as usize] = true;
                self.give(label.net, value);
            }
        }
    }

    /// End one access to the SRAM macro and begin the next. The cells that a write changes count as toggles.
    fn access_sram(&mut self, setup: &Setup, cycle: i64) {
        let Some(port) = &setup.netlist.ram else { return };
        let toggles = sram::write(&mut self.ram, port, &self.values);
        if !setup.weight && cycle >= 0 {
            toggles.pour(1, &mut self.levels[setup.unit_of[port.probe as usize] as usize]);
        }
        for (flop, value) in sram::read(&self.ram, port, &self.given) {
            if value != self.given[flop as usize] {
                self.give(flop, value);
            }
        }
    }

    fn take_edge(&mut self, netlist: &Netlist, high: bool) {
        let (network, mut after) = (&netlist.clocking.nets, Vec::new());
        for &net in network {
            let cell = &netlist.cells[net as usize];
            let level = |input: NetId| match network.binary_search(&input) {
                Ok(slot) => after[slot],
                Err(_) => self.values[input as usize],
            };
            let [a, b, c] = cell.fanin.map(level);
            after.push(Lanes::gate(cell.kind, &a, &b, &c).unwrap_or(Lanes::all(high)));
        }
        for edge in [if high { Edge::Rising } else { Edge::Falling }, Edge::Gated] {
            let first = netlist.capture_word(edge);
            for word in 0..netlist.words {
                let mut waiting = std::mem::take(&mut self.tasks[first + word]);
                while waiting != 0 {
                    let flop = 64 * word as NetId + waiting.trailing_zeros();
                    waiting &= waiting - 1;
                    let [data, load, _] =
                        netlist.cells[flop as usize].fanin.map(|net| self.values[net as usize]);
                    let mut takes = !load;
                    if let Some(slot) = netlist.clocking.slot_of_clock(flop) {
                        let falling = Lanes::all(netlist.kind(flop) == Kind::Falling);
                        let before = self.values[network[slot as usize] as usize];
                        takes = takes & !(before ^ falling) & (after[slot as usize] ^ falling);
                    }
                    let held = self.values[flop as usize];
                    let taken = takes.choose(held, data);
                    if taken != data {
                        self.tasks[first + word] |= 1 << (flop % 64);
                    }
                    if taken != held {
                        self.give(flop, taken);
                    }
                }
            }
        }
    }

    fn settle(&mut self, netlist: &Netlist, delays: &[[u32; 2]]) -> Result<(), Fault> {
        for pass in 0.. {
            let Some(first) = self.tasks[..netlist.words].iter().position(|&word| word != 0) else { break };
            if pass == MOST_PASSES {
                return Err(Fault::Loop(64 * first as NetId + self.tasks[first].trailing_zeros()));
            }
            for word in first..netlist.words {
                let mut done = 0;
                while let waiting @ 1.. = self.tasks[word] & !done {
                    let bit = waiting.trailing_zeros();
                    done = u64::MAX >> (63 - bit);
                    self.tasks[word] ^= 1 << bit;
                    self.evaluate(netlist, 64 * word as NetId + bit, delays);
                }
            }
        }
        for (net, _) in self.waves.iter().filter(|(net, _)| netlist.kind(*net).is_state()) {
            self.given[*net as usize] = self.values[*net as usize];
        }
        Ok(())
    }

    fn evaluate(&mut self, netlist: &Netlist, net: NetId, delays: &[[u32; 2]]) {
        let (id, cell) = (net as usize, &netlist.cells[net as usize]);
        let given = &self.given[id];
        let output = |a: &Lanes, b: &Lanes, c: &Lanes| match cell.kind {
            kind if kind.is_state() => b.choose(*given, *c),
            kind => Lanes::gate(kind, a, b, c).unwrap_or(*given),
        };
        let [a, b, c] = cell.fanin.map(|input| &self.values[input as usize]);
        let (settled, slot) = (output(a, b, c), self.wave_of[id] as usize);
        let start = self.waves.get(slot).map_or(self.values[id], |(_, wave)| wave.start);
        let mut wave = Wave::flat(start);
        if let Some(&delay) = delays.get(id) {
            let inputs =
                cell.fanin.map(|input| match self.waves.get(self.wave_of[input as usize] as usize) {
                    Some((_, wave)) => (&wave.start, &wave.changes[..]),
                    None => (&self.values[input as usize], &[][..]),
                });
            wave.follow(inputs, output, delay);
        }
        let stays = settled == self.values[id]
            && self.waves.get(slot).map_or(wave.changes.is_empty(), |it| it.1 == wave);
        if cell.kind.is_flop() {
            self.schedule(netlist.capture_task(net));
        }
        if stays && (settled == self.given[id] || !cell.kind.is_state() || slot < self.waves.len()) {
            return;
        }
        self.values[id] = settled;
        netlist.readers(id).iter().for_each(|&task| self.schedule(task));
        if let Some(entry) = self.waves.get_mut(slot) {
            entry.1 = wave;
        } else {
            self.wave_of[id] = self.waves.len() as u32;
            self.waves.push((net, wave));
        }
    }

    fn count(&mut self, setup: &Setup) {
        let mut counters = vec![[Counter::default(); 2]; setup.units];
        for (net, wave) in &self.waves {
            let [up, down] = &mut counters[setup.unit_of[*net as usize] as usize];
            let settled = self.values[*net as usize];
            if setup.weight {
                up.add(settled & !wave.start);
                down.add(wave.start & !settled);
                continue;
            }
            let mut level = wave.start;
            for next in wave.changes.iter().map(|&(_, next)| next).chain([settled]) {
                up.add(level ^ next);
                level = next;
            }
        }
        for ([up, down], levels) in counters.iter().zip(&mut self.levels) {
            up.pour(1, levels);
            down.pour(-1, levels);
        }
    }
}
