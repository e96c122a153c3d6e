//! The concrete values of a run, as the changes in each step.

use crate::netlist::{Kind, NetId, Netlist, UNKNOWN};

pub const NET_SHIFT: u32 = 3;
const PULSE: u32 = 4;

/// Some steps in memory. `coco/trace/model.py` describes the events and the offsets.
pub struct Trace {
    pub events: Vec<u32>,
    pub offsets: Vec<u64>,
}

impl Default for Trace {
    fn default() -> Self {
        Trace { events: Vec::new(), offsets: vec![0] }
    }
}

impl Trace {
    pub fn steps(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn events(&self, step: usize) -> impl Iterator<Item = (NetId, u8, bool)> + '_ {
        self.in_step(step).iter().map(|&event| (event >> NET_SHIFT, (event & 3) as u8, event & PULSE != 0))
    }

    fn in_step(&self, step: usize) -> &[u32] {
        &self.events[self.offsets[step] as usize..self.offsets[step + 1] as usize]
    }

    /// The events of a step without those of an SRAM macro's cells.
    pub fn net_events(&self, step: usize, netlist: &Netlist) -> impl Iterator<Item = (NetId, u8, bool)> + '_ {
        let nets = netlist.len() as NetId;
        self.events(step).filter(move |&(net, ..)| net < nets)
    }

    /// The cells of an SRAM macro that change in a step, with their levels. Before step 0, all are zero.
    pub fn cell_events<'a>(
        &'a self,
        step: usize,
        netlist: &'a Netlist,
    ) -> impl Iterator<Item = (usize, bool)> + 'a {
        self.events(step).filter_map(|(net, value, _)| Some((netlist.ram_cell(net)?, value == 1)))
    }

    pub fn fits(&self, netlist: &Netlist) -> bool {
        let sound = |&event: &u32| {
            let cell = netlist.cells.get((event >> NET_SHIFT) as usize);
            let is_in_ram = netlist.ram_cell(event >> NET_SHIFT).is_some();
            (is_in_ram || cell.is_some_and(|cell| cell.kind != Kind::Clock)) && event & 3 <= UNKNOWN.into()
        };
        self.offsets.is_sorted()
            && self.offsets.last() == Some(&(self.events.len() as u64))
            && self.events.iter().all(sound)
    }
}
