//! The first pass over a step. It settles the nets that no label reaches, 32 gates at a time.
//!
//! Each bundle keeps the state of its own inputs, and a net that changes flips its bits in all that read
//! it. A net that a label may reach is only marked as symbolic. If it may have changed, it becomes a task
//! for `Evaluator::evaluate`, which takes those in the order of the nets. So nodes and views are made in
//! the same order as if it evaluated every net.

use std::ops::Range;

use wide::i8x16;

use super::evaluator::{Evaluator, Listing};
use super::gate::{gate, Net, Tables};
use super::planes::{gates, Packed, Planes};
use super::views::{ViewId, EMPTY, STEADY};
use crate::graph::{Lit, FALSE, TRUE};
use crate::layers::{Bundle, Content, Lanes, Layers, Pins, LANES, PORTS};
use crate::netlist::{Cell, Kind, NetId, Netlist};

const OUTPUT: usize = PORTS - 1;

/// This many bundles are passed over at once, if none of them is due.
const GLANCE: usize = 16;
const DUE: i8 = -1;

/// The lanes that are set, ascending.
#[inline(always)]
fn each(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = std::num::NonZero::new(lanes)?.trailing_zeros();
        lanes &= lanes - 1;
        Some(lane as usize)
    })
}

#[derive(Clone, Default)]
pub struct Sketch {
    /// `PORTS` for each bundle. At an output, `fresh` marks the cells that are scheduled.
    ports: Vec<Packed>,
    /// By bundle, `DUE` if any of its ports has a fresh lane, or else 0. A `GLANCE` of padding follows.
    is_due: Vec<i8>,
}

impl Sketch {
    /// Make every net symbolic, and schedule every cell. The next pass then takes nothing for granted.
    pub fn reset(&mut self, layers: &Layers) {
        self.ports.clear();
        for wiring in &layers.wirings {
            let [mut a, mut b, select] = wiring.connected.map(Planes::symbolic);
            a.value = wiring.inverts_inputs;
            b.value = wiring.inverts_inputs;
            let output = Planes { fresh: wiring.cells, ..Planes::symbolic(wiring.cells) };
            self.ports.extend([a, b, select, output].map(Packed::of));
        }
        self.is_due = vec![DUE; layers.bundles.len()];
        self.is_due.extend([0; GLANCE]);
    }

    #[inline]
    pub fn schedule(&mut self, place: u32) {
        let bundle = place as usize / LANES;
        self.ports[PORTS * bundle + OUTPUT].add_fresh(1 << (place as usize % LANES));
        self.is_due[bundle] = DUE;
    }

    /// A bit for each of the `GLANCE` bundles from the `first` on that is due.
    #[inline(always)]
    fn glance(&self, first: usize) -> Lanes {
        i8x16::new(*self.is_due[first..].first_chunk().expect("the flags are padded")).move_mask() as Lanes
    }

    /// The first bundle from `start` on that is due.
    #[inline]
    fn first_due(&self, start: usize) -> Option<usize> {
        (start..self.is_due.len() - GLANCE)
            .step_by(GLANCE)
            .find_map(|first| Some(first + each(self.glance(first)).next()?))
    }

    /// Call `visit` for each of these bundles that is due.
    #[inline(always)]
    fn for_each_due(&mut self, bundles: Range<usize>, mut visit: impl FnMut(&mut Self, usize)) {
        for first in bundles.clone().step_by(GLANCE) {
            let within = (1 << GLANCE.min(bundles.end - first)) - 1;
            each(self.glance(first) & within).for_each(|index| visit(self, first + index));
        }
    }

    /// The ports of a bundle. Their lanes are no longer fresh afterwards.
    #[inline(always)]
    fn take(&mut self, bundle: usize) -> [Planes; PORTS] {
        let ports: &mut [Packed; PORTS] =
            self.ports[PORTS * bundle..].first_chunk_mut().expect("a whole bundle");
        let taken = [ports[0].planes(), ports[1].planes(), ports[2].planes(), ports[OUTPUT].planes()];
        ports.iter_mut().for_each(Packed::clear_fresh);
        self.is_due[bundle] = 0;
        taken
    }
}

/// What has happened at the outputs of one bundle.
#[derive(Clone, Copy, Default)]
struct Change {
    /// The bits that flip. A lane is fresh if it has any, or if it is symbolic and may have changed.
    flips: Packed,
    /// The state of each lane that is not `left`: its value, and above that its view.
    states: u64,
    /// The lanes that are left to `Evaluator::evaluate`.
    left: Lanes,
    crowded: Lanes,
    /// The slot of lane 0.
    first: u32,
}

impl Change {
    #[inline(always)]
    fn between(old: Planes, now: Planes, bundle: &Bundle) -> Self {
        let mut flips = old.zip(now, |old, now| old ^ now);
        flips.fresh = flips.value | flips.restless | flips.symbolic | now.symbolic & now.fresh;
        let states = u64::from(now.restless) << LANES | u64::from(now.value);
        let Bundle { crowded, first, .. } = *bundle;
        Change { flips: Packed::of(flips), states, left: flips.fresh, crowded, first }
    }

    #[inline(always)]
    fn lanes(&self) -> Lanes {
        self.flips.planes().fresh
    }
}

/// Room for the changes of one layer.
#[derive(Default)]
pub struct Scratch(Vec<Change>);

impl Evaluator {
    pub(super) fn sketch<const GLITCH: bool>(
        &mut self,
        netlist: &Netlist,
        tables: &mut Tables,
        transition: bool,
        listing: Listing,
    ) {
        let (layers, Scratch(mut room)) = (&*netlist.layers, std::mem::take(&mut tables.scratch));
        let mut sketch = std::mem::take(&mut self.sketch);
        room.resize(layers.bundles.len(), Change::default());
        let mut next = layers.layers[0].bundles.start;
        while let Some(first) = sketch.first_due(next) {
            let layer = &layers.layers[layers.bundles[first].layer as usize];
            next = layer.bundles.end;
            let mut count = 0;
            match layer.content {
                Content::Gates => count = sketch.gates::<GLITCH>(layers, first..next, listing, &mut room),
                Content::Others => sketch.for_each_due(first..next, |sketch, bundle| {
                    room[count] = self.sketch_others::<GLITCH>(netlist, sketch, bundle, tables, transition);
                    count += 1;
                }),
                Content::Captures => sketch.for_each_due(first..next, |sketch, bundle| {
                    let ([data, ..], first_task) =
                        (sketch.take(bundle), layers.bundles[bundle].first as usize);
                    self.tasks[first_task / 64] |= u64::from(data.fresh) << (first_task % 64);
                }),
            }
            if GLITCH || listing == Listing::Labelled {
                sketch.spread::<true>(layers, &room[..count], &mut self.nets, &mut self.tasks);
            } else {
                sketch.spread::<false>(layers, &room[..count], &mut self.nets, &mut self.tasks);
            }
        }
        (self.sketch, tables.scratch) = (sketch, Scratch(room));
    }

    /// Each of these cells that is due becomes a task, since a flop or a latch has more to do than to take
    /// a state.
    #[inline(never)]
    fn sketch_others<const GLITCH: bool>(
        &mut self,
        netlist: &Netlist,
        sketch: &mut Sketch,
        bundle: usize,
        tables: &mut Tables,
        transition: bool,
    ) -> Change {
        let nets = netlist.layers.nets(netlist.layers.bundles[bundle].first);
        let [a, b, c, old] = sketch.take(bundle);
        let due = a.fresh | b.fresh | c.fresh | old.fresh;
        let mut now = old.map(|lanes| lanes & !due);
        // The third input is the data of a load, or the select of a MUX on the clock.
        let mut heeds_third = b.value | b.symbolic;
        for lane in each(due) {
            let net = nets[lane];
            let (cell, inputs) = (&netlist.cells[net as usize], [a.net(lane), b.net(lane), c.net(lane)]);
            let state = if cell.clock_inputs == 0 {
                self.foresee_source::<GLITCH>(net, cell.kind, inputs, tables, transition)
            } else {
                heeds_third |= 1 << lane;
                foresee_clock_gate::<GLITCH>(cell, inputs, tables)
            };
            now = now.zip(Planes::of::<GLITCH>(state, lane), |others, own| others | own);
            self.add_task(net);
        }
        sketch.ports[PORTS * bundle + OUTPUT] = Packed::of(now);
        now.fresh = old.fresh | a.fresh | b.fresh | c.fresh & heeds_third;
        Change::between(old, now, &netlist.layers.bundles[bundle])
    }

    /// The state that `Evaluator::source` is about to give a cell, unless that takes a label to tell.
    #[inline]
    fn foresee_source<const GLITCH: bool>(
        &self,
        net: NetId,
        kind: Kind,
        [_, load, data]: [Option<Net>; 3],
        tables: &Tables,
        transition: bool,
    ) -> Option<Net> {
        let before = self.nets[net as usize].value;
        let captured = tables.substitutions.apply(self.given[net as usize]);
        let loaded = match kind {
            Kind::Const => return Some(Net { value: net, view: STEADY }),
            Kind::Tied | Kind::Clock => return Some(Net { value: captured, view: EMPTY }),
            _ if load?.value == FALSE => Net { value: captured, view: STEADY },
            _ => data?,
        };
        if GLITCH && (captured > TRUE || transition && before > TRUE) {
            return None;
        }
        let rests = self.rests(net, [before, captured, loaded.value]);
        Some(Net { value: loaded.value, view: if rests { loaded.view } else { EMPTY } })
    }
}

impl Sketch {
    /// Evaluate those of these bundles of gates that are due. Returns how many `changes` that makes.
    #[inline(never)]
    fn gates<const GLITCH: bool>(
        &mut self,
        layers: &Layers,
        bundles: Range<usize>,
        listing: Listing,
        changes: &mut [Change],
    ) -> usize {
        let listed_if_symbolic = if listing >= Listing::LabelledBefore { Lanes::MAX } else { 0 };
        let always_listed = if listing == Listing::All { Lanes::MAX } else { 0 };
        let mut count = 0;
        self.for_each_due(bundles, |sketch, index| {
            let [a, b, select, old] = sketch.take(index);
            let mut now = gates::<GLITCH>(&layers.bundles[index], [a, b, select]);
            sketch.ports[PORTS * index + OUTPUT] = Packed::of(Planes { fresh: 0, ..now });
            now.fresh |= old.fresh;
            let mut change = Change::between(old, now, &layers.bundles[index]);
            change.left &= now.symbolic | old.symbolic & listed_if_symbolic | always_listed;
            if !GLITCH {
                // The view is EMPTY, although no net is restless.
                change.states |= u64::from(Lanes::MAX) << LANES;
            }
            changes[count] = change;
            count += usize::from(change.lanes() != 0);
        });
        count
    }

    /// Bring each change to the pins that its net drives, and to the net itself unless that becomes a task.
    #[inline(never)]
    fn spread<const WRITES_VIEWS: bool>(
        &mut self,
        layers: &Layers,
        changes: &[Change],
        nets: &mut [Net],
        tasks: &mut [u64],
    ) {
        let is_due = &mut self.is_due[..self.ports.len() / PORTS];
        let ports = &mut self.ports[..PORTS * is_due.len()];
        let mut flip = |pins: &[Pins], flips: Packed| {
            for &Pins { port, lanes } in pins {
                ports[port as usize].flip(flips, lanes);
                is_due[port as usize / PORTS] = DUE;
            }
        };
        for change in changes {
            let (ids, first_pins) = (layers.nets(change.first), layers.first_pins(change.first));
            let Change { flips, states, left, .. } = *change;
            for lane in each(change.lanes() & !left) {
                flip(&first_pins[lane], flips.spread(lane));
                let (net, state) = (&mut nets[ids[lane] as usize], states >> lane & (1 << LANES | 1));
                net.value = state as Lit;
                if WRITES_VIEWS {
                    net.view = (state >> LANES) as ViewId;
                }
            }
            for lane in each(left) {
                flip(&first_pins[lane], flips.spread(lane));
                tasks[ids[lane] as usize / 64] |= 1 << (ids[lane] % 64);
            }
            for lane in each(change.lanes() & change.crowded) {
                flip(layers.other_pins(change.first as usize + lane), flips.spread(lane));
            }
        }
    }
}

/// The state that `gate` is about to give a gate of the clock, unless it has a symbolic input.
fn foresee_clock_gate<const GLITCH: bool>(
    cell: &Cell,
    [a, b, c]: [Option<Net>; 3],
    tables: &mut Tables,
) -> Option<Net> {
    gate::<GLITCH>(&Cell { fanin: [0, 1, 2], ..*cell }, &[a?, b?, c?], tables)
}
