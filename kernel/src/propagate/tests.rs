//! Holds the evaluator against one that evaluates every cell in every step, on random netlists of words.

use std::sync::Arc;

use fastrand::Rng;

use super::evaluator::Evaluator;
use super::gate::{gate, Net, Tables};
use super::views::{EMPTY, STEADY};
use super::Model;
use crate::graph::{Lit, FALSE, TRUE};
use crate::netlist::{Kind, NetId, Netlist};

const CLOCK: NetId = 2;
const TIED: NetId = 3;
/// Inputs that never take a label.
const CONTROLS: std::ops::Range<NetId> = 4..10;

#[derive(Default)]
struct Draft {
    kinds: Vec<Kind>,
    fanin: Vec<[NetId; 3]>,
}

impl Draft {
    fn add(&mut self, kind: Kind, inputs: &[NetId]) -> NetId {
        self.kinds.push(kind);
        self.fanin.push(std::array::from_fn(|index| inputs.get(index).copied().unwrap_or(0)));
        self.kinds.len() as NetId - 1
    }
}

/// Each operand of a word is an earlier word, a rotated one, one net for all lanes, or any nets.
fn random_operand(rng: &mut Rng, words: &[Vec<NetId>]) -> Vec<NetId> {
    let (word, width) = (&words[rng.usize(..words.len())], words[0].len());
    match rng.u8(..8) {
        0 => vec![rng.u32(CONTROLS); width],
        1 => vec![word[rng.usize(..width)]; width],
        2 => word.iter().cycle().skip(rng.usize(..width)).take(width).copied().collect(),
        3 => (0..width).map(|lane| [0, 1, TIED, word[lane], rng.u32(CONTROLS)][rng.usize(..5)]).collect(),
        _ => word.clone(),
    }
}

fn random_netlist(rng: &mut Rng, two_steps: bool) -> Netlist {
    use Kind::*;
    let (mut draft, width) = (Draft::default(), [1, 3, 8, 32, 45][rng.usize(..5)]);
    for kind in [Const, Const, Clock, Tied].into_iter().chain(CONTROLS.map(|_| Input)) {
        draft.add(kind, &[]);
    }
    let mut words: Vec<Vec<NetId>> = vec![(0..width).map(|_| draft.add(Input, &[])).collect()];
    for _ in 0..rng.usize(5..40) {
        let [a, b, mut c] = std::array::from_fn(|_| random_operand(rng, &words));
        let control = rng.u32(CONTROLS);
        let kind =
            [Rising, Rising, Falling, Latch, Buf, Not, And, And, Or, Xor, Nand, Nor, Xnor, Mux, Mux, Mux]
                [rng.usize(..16)];
        let kind = if two_steps || !kind.is_state() { kind } else { Rising };
        let load = match kind {
            Latch if rng.bool() => draft.add([And, Nand][rng.usize(..2)], &[CLOCK, control]),
            Latch => [CLOCK, control, 1][rng.usize(..3)],
            _ => [0, 0, control][rng.usize(..3)],
        };
        if kind == Mux && rng.bool() {
            c.fill(control);
        }
        let cell = |lane: usize| match kind {
            Rising | Falling | Latch => draft.add(kind, &[0, load, c[lane]]),
            Buf | Not => draft.add(kind, &[a[lane]]),
            Mux => draft.add(kind, &[a[lane], b[lane], c[lane]]),
            _ => draft.add(kind, &[a[lane], b[lane]]),
        };
        words.push((0..width).map(cell).collect());
    }
    for word in words.iter().filter(|word| draft.kinds[word[0] as usize].is_flop()) {
        for (&flop, data) in word.iter().zip(random_operand(rng, &words)) {
            draft.fanin[flop as usize][0] = data;
        }
    }
    let kinds: Vec<u8> = draft.kinds.iter().map(|&kind| kind as u8).collect();
    Netlist::new(&kinds, draft.fanin.as_flattened(), &vec![0; kinds.len()], &[], two_steps).unwrap()
}

struct Reference {
    netlist: Arc<Netlist>,
    nets: Vec<Net>,
    given: Vec<Lit>,
    tables: Tables,
}

impl Reference {
    fn edge(&mut self, high: bool) {
        let mut taken = Vec::new();
        for (flop, cell) in self.netlist.cells.iter().enumerate() {
            let [data, load, _] = cell.fanin.map(|net| self.nets[net as usize].value);
            let is_reached = cell.kind == if high { Kind::Rising } else { Kind::Falling };
            if is_reached && load == FALSE && data != self.given[flop] {
                taken.push((flop, data));
            }
        }
        let Tables { graph, regions, compactor, .. } = &mut self.tables;
        compactor.compact(graph, regions, taken.iter_mut().map(|(_, value)| value));
        taken.into_iter().for_each(|(flop, value)| self.given[flop] = value);
    }

    fn source(&mut self, id: usize, model: Model, is_pulsed: bool) -> Net {
        let (cell, before, captured) = (self.netlist.cells[id], self.nets[id].value, self.given[id]);
        let [_, load, data] = cell.fanin.map(|net| self.nets[net as usize]);
        let loaded = match cell.kind {
            Kind::Const => return Net { value: id as Lit, view: STEADY },
            Kind::Tied | Kind::Clock => return Net { value: captured, view: EMPTY },
            _ if load.value == TRUE => data,
            _ => Net { value: captured, view: STEADY },
        };
        self.given[id] = loaded.value;
        if !model.glitch {
            return loaded;
        }
        let views = &mut self.tables.views;
        let is_steady = [before, captured] == [loaded.value; 2] && captured <= TRUE && !is_pulsed;
        let mut view = if is_steady { STEADY } else { views.single(captured) };
        if model.transition && !is_steady {
            let earlier = views.single(before);
            view = views.union(view, earlier);
        }
        Net { value: loaded.value, view: views.union(view, loaded.view) }
    }

    fn settle(&mut self, model: Model, pulsed: Option<NetId>) {
        for id in 0..self.nets.len() {
            let cell = &self.netlist.cells[id];
            let output = match model.glitch {
                true => gate::<true>(cell, &self.nets, &mut self.tables),
                false => gate::<false>(cell, &self.nets, &mut self.tables),
            };
            let Net { value, view } =
                output.unwrap_or_else(|| self.source(id, model, pulsed == Some(id as NetId)));
            self.nets[id] = Net { value, view: if model.glitch { view } else { EMPTY } };
        }
    }
}

/// Give both the same new inputs. A control stays as it is while the clock is high, since it may gate the
/// clock.
fn drive(
    rng: &mut Rng,
    high: bool,
    evaluator: &mut Evaluator,
    tables: &mut Tables,
    reference: &mut Reference,
) {
    let netlist = Arc::clone(&reference.netlist);
    let (rarity, label_rarity) = (rng.u32(1..8), [1, 4, 30, 1000][rng.usize(..4)]);
    for net in (0..netlist.len() as NetId).filter(|&net| netlist.is_input(net)) {
        let is_control = CONTROLS.contains(&net);
        if rng.u32(..rarity) != 0 || is_control && high && netlist.two_steps {
            continue;
        }
        let mut value = Lit::from(rng.bool());
        if !is_control && rng.u32(..label_rarity) == 0 {
            value = tables.graph.mask();
            reference.tables.graph.mask();
        }
        evaluator.give(net, value);
        reference.given[net as usize] = value;
    }
    evaluator.set_clock(high);
    reference.given[CLOCK as usize] = high.into();
}

/// Nodes and views are compared by their numbers, so they must also be made in the same order.
#[test]
fn every_net_is_as_if_all_cells_were_evaluated() {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let two_steps = rng.bool();
        let netlist = Arc::new(random_netlist(&mut rng, two_steps));
        let model = Model { glitch: rng.u8(..3) > 0, transition: rng.bool(), classic: rng.u8(..4) == 0 };
        let (mut evaluator, mut tables) = (Evaluator::new(Arc::clone(&netlist)), Tables::default());
        let (nets, given) = (evaluator.nets.clone(), evaluator.given.clone());
        let mut reference =
            Reference { netlist: Arc::clone(&netlist), nets, given, tables: Tables::default() };
        for step in 0..40 {
            let high = !two_steps || step % 2 == 1;
            if step > 0 {
                evaluator.edge(high, &mut tables);
                reference.edge(high);
            }
            drive(&mut rng, high, &mut evaluator, &mut tables, &mut reference);
            let pulsed = (rng.u8(..4) == 0).then_some(CONTROLS.end);
            pulsed.into_iter().for_each(|net| evaluator.pulse(net));
            if rng.u8(..20) == 0 {
                evaluator.schedule_all();
            }
            let model = if step < seed % 4 { Model::default() } else { model };
            let (before, lists_gates) = (reference.nets.clone(), rng.bool());
            assert_eq!(evaluator.settle(&mut tables, model, lists_gates), Ok(()), "seed {seed}, step {step}");
            reference.settle(model, pulsed);
            assert!(evaluator.nets == reference.nets, "seed {seed}, step {step}");
            assert_eq!(tables.graph.len(), reference.tables.graph.len());
            assert_eq!(tables.views.parts, reference.tables.views.parts);

            let is_labelled = |net: Net| net.value > TRUE || model.glitch && net.view > EMPTY;
            let sees_former = model.glitch || model.transition || two_steps;
            let must_be_listed = |&(id, old): &(NetId, Net)| {
                let new = reference.nets[id as usize];
                let is_wanted = model.classic || sees_former && is_labelled(old) || is_labelled(new);
                old != new && (netlist.kind(id).is_source() || lists_gates && is_wanted)
            };
            let listed = evaluator.changed.iter().copied().filter(must_be_listed);
            assert!(listed.eq((0..).zip(before).filter(must_be_listed)), "seed {seed}, step {step}");
        }
    }
}
