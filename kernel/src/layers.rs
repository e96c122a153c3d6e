//! The netlist as `propagate/sketch.rs` wants it: in layers whose cells do not read each other.
//!
//! A layer consists of *bundles* of up to 32 cells, each in a *lane*. The readers of a net share a bundle
//! where they can, so that one mask reaches them all.

use std::ops::Range;

use crate::netlist::{Cell, Kind, NetId, Netlist};

pub const LANES: usize = 32;

/// A bit for each lane of a bundle.
pub type Lanes = u32;

/// A bundle has a port for each of the three inputs of its cells, and then one for their outputs.
pub const PORTS: usize = 4;

/// The first bundles are in no layer. They take the `Pins` that stand for nothing.
const IDLE_BUNDLES: usize = 16;

/// Each gate is an AND, a MUX or else an XOR, with or without inverters around it.
#[derive(Clone, Copy, Default)]
pub struct Bundle {
    pub ands: Lanes,
    pub muxes: Lanes,
    pub inverts_output: Lanes,
    /// The cells that drive more than their `Layers::first_pins`.
    pub crowded: Lanes,
    /// The slot of lane 0. In a layer of captures, the task of lane 0.
    pub first: u32,
    pub layer: u32,
}

/// Which pins of a bundle are connected, and which of its ANDs are ORs.
#[derive(Clone, Copy, Default)]
pub struct Wiring {
    pub cells: Lanes,
    pub connected: [Lanes; 3],
    pub inverts_inputs: Lanes,
}

/// Inputs that one net drives.
#[derive(Clone, Copy, Default)]
pub struct Pins {
    /// `PORTS` times the bundle, plus the input.
    pub port: u32,
    pub lanes: Lanes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Gates,
    /// Cells that are no gates, and the gates of the clock.
    Others,
    /// The data inputs of flops. The last layer has them all, at input 0.
    Captures,
}

#[derive(Clone)]
pub struct Layer {
    pub bundles: Range<usize>,
    pub content: Content,
}

#[derive(Clone, Default)]
pub struct Layers {
    pub layers: Vec<Layer>,
    pub bundles: Vec<Bundle>,
    /// By bundle.
    pub wirings: Vec<Wiring>,
    /// By *slot*, which counts the cells in the order of the layers. A bundle's worth of padding follows.
    nets: Vec<NetId>,
    /// By slot and padded, some of the pins that the cell drives. For most cells, these are all.
    first_pins: Vec<[Pins; 2]>,
    other_pins: Vec<Pins>,
    /// By slot, where the cell's `other_pins` start, and last where they all end.
    other_starts: Vec<u32>,
    /// By net, `LANES` times its bundle, plus its lane.
    pub places: Vec<u32>,
}

/// The inputs of a cell that matter within a step.
fn awaited(cell: &Cell) -> Range<usize> {
    if cell.kind.is_state() {
        1..3
    } else {
        0..cell.operands().len()
    }
}

fn content_of(cell: &Cell) -> Content {
    if cell.operands().is_empty() || cell.clock_inputs != 0 {
        Content::Others
    } else {
        Content::Gates
    }
}

/// Gathers the pins that each net drives. They must come port by port.
struct Switchboard {
    /// By net.
    slots: Vec<u32>,
    /// By slot.
    first_pins: Vec<[Pins; 2]>,
    /// Each with the slot that drives them.
    other_pins: Vec<(u32, Pins)>,
}

impl Switchboard {
    fn new(layers: &Layers) -> Self {
        let slot_of = |&place: &u32| layers.bundles[place as usize / LANES].first + place % LANES as u32;
        // Neighbours use different idle bundles, so that no write waits for another.
        let idle = |slot: usize| [Pins { port: (slot % IDLE_BUNDLES * PORTS) as u32, lanes: 0 }; 2];
        Switchboard {
            slots: layers.places.iter().map(slot_of).collect(),
            first_pins: (0..layers.nets.len()).map(idle).collect(),
            other_pins: Vec::new(),
        }
    }

    #[inline]
    fn connect(&mut self, driver: NetId, port: usize, lane: usize) {
        let (slot, port) = (self.slots[driver as usize], port as u32);
        let first =
            self.first_pins[slot as usize].iter_mut().find(|pins| pins.lanes == 0 || pins.port == port);
        let same_port = self.other_pins.iter_mut().rev().take_while(|(_, pins)| pins.port == port);
        let other = || same_port.filter(|(owner, _)| *owner == slot).map(|(_, pins)| pins).next();
        match first.or_else(other) {
            Some(pins) => *pins = Pins { port, lanes: pins.lanes | 1 << lane },
            None => self.other_pins.push((slot, Pins { port, lanes: 1 << lane })),
        }
    }
}

impl Layers {
    /// The netlist must have no loop of latches.
    pub fn new(netlist: &Netlist) -> Self {
        let mut layers = Layers {
            bundles: vec![Bundle::default(); IDLE_BUNDLES],
            wirings: vec![Wiring::default(); IDLE_BUNDLES],
            nets: Vec::with_capacity(netlist.len() + LANES),
            places: vec![0; netlist.len()],
            ..Layers::default()
        };
        layers.place_cells(netlist);
        layers.nets.extend([0; LANES]);
        let mut switchboard = Switchboard::new(&layers);
        layers.connect_cells(netlist, &mut switchboard);
        layers.connect_captures(netlist, &mut switchboard);
        layers.take_pins(switchboard);
        layers
    }

    /// A cell joins the next layer once the last of its inputs has a place.
    fn place_cells(&mut self, netlist: &Netlist) {
        let readers =
            |net: NetId| netlist.readers(net as usize).iter().filter(|&&task| task < netlist.len() as u32);
        let nets = 0..netlist.len() as NetId;
        let mut missing = vec![0u8; netlist.len()];
        nets.clone().flat_map(readers).for_each(|&reader| missing[reader as usize] += 1);
        // The constants have no readers among the flops, but must still come before them.
        self.add_layer(netlist, &mut vec![0, 1], Content::Others);
        let mut others: Vec<NetId> = nets.skip(2).filter(|&net| missing[net as usize] == 0).collect();
        let (mut gates, mut done) = (Vec::new(), 0);
        while done < self.nets.len() {
            for &reader in self.nets[done..].iter().copied().flat_map(readers) {
                missing[reader as usize] -= 1;
                if missing[reader as usize] == 0 {
                    match content_of(&netlist.cells[reader as usize]) {
                        Content::Gates => gates.push(reader),
                        _ => others.push(reader),
                    }
                }
            }
            done = self.nets.len();
            self.add_layer(netlist, &mut others, Content::Others);
            self.add_layer(netlist, &mut gates, Content::Gates);
        }
        assert_eq!(self.nets.len(), netlist.len(), "the netlist has a loop");
    }

    fn add_layer(&mut self, netlist: &Netlist, nets: &mut Vec<NetId>, content: Content) {
        if nets.is_empty() {
            return;
        }
        let first = self.bundles.len();
        nets.chunks(LANES).for_each(|nets| self.add_bundle(netlist, nets));
        self.layers.push(Layer { bundles: first..self.bundles.len(), content });
        nets.clear();
    }

    /// An empty bundle for the layer that is being made.
    fn new_bundle(&self, first: usize) -> Bundle {
        assert!(u32::try_from(LANES * (self.bundles.len() + 1)).is_ok(), "the netlist is too deep");
        Bundle { first: first as u32, layer: self.layers.len() as u32, ..Bundle::default() }
    }

    fn add_bundle(&mut self, netlist: &Netlist, nets: &[NetId]) {
        use Kind::*;
        let mut bundle = self.new_bundle(self.nets.len());
        let mut wiring = Wiring::default();
        let first_place = (LANES * self.bundles.len()) as u32;
        for (lane, &net) in (0..).zip(nets) {
            let cell = &netlist.cells[net as usize];
            let lane_if = |condition: bool| Lanes::from(condition) << lane;
            bundle.ands |= lane_if(matches!(cell.kind, And | Nand | Or | Nor));
            bundle.muxes |= lane_if(cell.kind == Mux);
            bundle.inverts_output |= lane_if(matches!(cell.kind, Not | Nand | Or | Xnor));
            wiring.inverts_inputs |= lane_if(matches!(cell.kind, Or | Nor) && cell.clock_inputs == 0);
            wiring.cells |= 1 << lane;
            self.places[net as usize] = first_place + lane;
            self.nets.push(net);
        }
        self.bundles.push(bundle);
        self.wirings.push(wiring);
    }

    /// Net 0 drives none of these, since a pin that is not connected is a steady 0 already.
    fn connect_cells(&mut self, netlist: &Netlist, switchboard: &mut Switchboard) {
        for (index, (bundle, wiring)) in self.bundles.iter().zip(&mut self.wirings).enumerate() {
            let nets = &self.nets[bundle.first as usize..][..wiring.cells.count_ones() as usize];
            for input in 0..3 {
                for (lane, cell) in nets.iter().map(|&net| &netlist.cells[net as usize]).enumerate() {
                    if cell.fanin[input] != 0 && awaited(cell).contains(&input) {
                        wiring.connected[input] |= 1 << lane;
                        switchboard.connect(cell.fanin[input], PORTS * index + input, lane);
                    }
                }
            }
        }
    }

    /// Add the last layer. It has a bundle for each `LANES` tasks of the netlist among which is a capture.
    fn connect_captures(&mut self, netlist: &Netlist, switchboard: &mut Switchboard) {
        let flops = (0..netlist.len() as NetId).filter(|&net| netlist.kind(net).is_flop());
        let mut captures: Vec<_> = flops.map(|flop| (netlist.capture_task(flop) as usize, flop)).collect();
        captures.sort();
        let first = self.bundles.len();
        for group in captures.chunk_by(|(a, _), (b, _)| a / LANES == b / LANES) {
            for &(task, flop) in group {
                switchboard.connect(
                    netlist.cells[flop as usize].fanin[0],
                    PORTS * self.bundles.len(),
                    task % LANES,
                );
            }
            self.bundles.push(self.new_bundle(group[0].0 / LANES * LANES));
            self.wirings.push(Wiring::default());
        }
        self.layers.push(Layer { bundles: first..self.bundles.len(), content: Content::Captures });
    }

    fn take_pins(&mut self, Switchboard { first_pins, other_pins, .. }: Switchboard) {
        self.first_pins = first_pins;
        self.other_starts = vec![0; self.nets.len() + 1];
        for &(slot, _) in &other_pins {
            let place = self.places[self.nets[slot as usize] as usize] as usize;
            self.bundles[place / LANES].crowded |= 1 << (place % LANES);
            self.other_starts[slot as usize] += 1;
        }
        for slot in 1..self.other_starts.len() {
            self.other_starts[slot] += self.other_starts[slot - 1];
        }
        self.other_pins = vec![Pins::default(); other_pins.len()];
        for &(slot, pins) in other_pins.iter().rev() {
            self.other_starts[slot as usize] -= 1;
            self.other_pins[self.other_starts[slot as usize] as usize] = pins;
        }
    }

    /// Of the bundle that starts at a slot, by lane.
    #[inline]
    pub fn nets(&self, first: u32) -> &[NetId; LANES] {
        self.nets[first as usize..].first_chunk().expect("the slots are padded")
    }

    /// Of the bundle that starts at a slot, by lane.
    #[inline]
    pub fn first_pins(&self, first: u32) -> &[[Pins; 2]; LANES] {
        self.first_pins[first as usize..].first_chunk().expect("the slots are padded")
    }

    #[inline]
    pub fn other_pins(&self, slot: usize) -> &[Pins] {
        &self.other_pins[self.other_starts[slot] as usize..self.other_starts[slot + 1] as usize]
    }
}
