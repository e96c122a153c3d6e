//! The gates between the clock and the pins that it controls: gated clocks, and the enables of latches.

use crate::netlist::{Cell, Kind, NetId};

/// What a net of the network does to a flop or a latch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Rising,
    Falling,
    Load,
}

#[derive(Clone, Copy)]
pub struct Pin {
    /// An index into `Network::nets`.
    pub slot: u32,
    pub role: Role,
    /// One of the cells that have it.
    pub user: NetId,
}

#[derive(Clone, Default)]
pub struct Network {
    /// The clock and those gates, ascending. It is empty if the clock reaches every pin directly.
    pub nets: Vec<NetId>,
    pub pins: Vec<Pin>,
    /// Per net, the slot of a flop's gated clock.
    slots: Vec<Option<u32>>,
}

impl Network {
    /// `gated` has each flop that the clock reaches through gates, with the net on its clock pin. This
    /// also sets `Cell::clock_inputs`.
    pub fn new(cells: &mut [Cell], gated: &[(NetId, NetId)]) -> Result<Self, String> {
        let mut clocked = vec![false; cells.len()];
        for (net, cell) in cells.iter().enumerate() {
            clocked[net] = cell.kind == Kind::Clock || cell.operands().iter().any(|&it| clocked[it as usize]);
        }
        let mut uses = Vec::new();
        for &(flop, pin) in gated {
            let role = match (cells.get(flop as usize).map(|cell| cell.kind), clocked.get(pin as usize)) {
                (Some(Kind::Rising), Some(true)) => Role::Rising,
                (Some(Kind::Falling), Some(true)) => Role::Falling,
                _ => return Err(format!("the gated clock of net {flop} is malformed")),
            };
            uses.push((pin, role, flop));
        }
        let loads = (0..).zip(&*cells).filter(|(_, cell)| cell.kind.is_state());
        uses.extend(
            loads.map(|(net, cell)| (cell.fanin[1], Role::Load, net)).filter(|it| clocked[it.0 as usize]),
        );
        if uses.is_empty() {
            return Ok(Network::default());
        }
        uses.sort_unstable();
        uses.dedup_by_key(|&mut (pin, role, _)| (pin, role));
        let nets = mark_gates(cells, &clocked, uses.iter().map(|&(pin, ..)| pin));
        let slot_of = |net: NetId| nets.partition_point(|&other| other < net) as u32;
        let mut slots = vec![None; cells.len()];
        gated.iter().for_each(|&(flop, pin)| slots[flop as usize] = Some(slot_of(pin)));
        let pins = uses.iter().map(|&(pin, role, user)| Pin { slot: slot_of(pin), role, user }).collect();
        Ok(Network { nets, pins, slots })
    }

    pub fn slot_of_clock(&self, flop: NetId) -> Option<u32> {
        self.slots.get(flop as usize).copied().flatten()
    }
}

/// The clocked nets that lead to a pin. Those that lead to nothing else get their `clock_inputs`.
fn mark_gates(cells: &mut [Cell], clocked: &[bool], pins: impl Iterator<Item = NetId>) -> Vec<NetId> {
    let (mut controls, mut is_data) = (vec![false; cells.len()], vec![false; cells.len()]);
    pins.for_each(|pin| controls[pin as usize] = true);
    for cell in cells.iter().filter(|cell| cell.kind.is_state()) {
        is_data[cell.fanin[0] as usize] = true;
        is_data[cell.fanin[2] as usize] = true;
    }
    for (net, cell) in cells.iter_mut().enumerate().rev().filter(|&(net, _)| clocked[net]) {
        let only_controls = controls[net] && !is_data[net];
        let mut clock_inputs = 0;
        for (index, &input) in cell.operands().iter().enumerate() {
            controls[input as usize] |= controls[net];
            is_data[input as usize] |= !only_controls;
            clock_inputs |= u8::from(only_controls && clocked[input as usize]) << index;
        }
        cell.clock_inputs = clock_inputs;
    }
    (0..cells.len() as NetId).filter(|&net| controls[net as usize] && clocked[net as usize]).collect()
}
