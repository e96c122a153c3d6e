//! The gate graph, as `coco/netlist/model.py` describes it, with each net's readers.

use std::borrow::Cow;
use std::sync::Arc;

use crate::clocking::Network;
use crate::layers::Layers;
use crate::processor::Setup;
use crate::ram::port::Port;
use crate::ram::WORD_BITS;

pub type NetId = u32;

/// A bit that is neither 0 nor 1.
pub const UNKNOWN: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Const,
    Tied,
    Input,
    Clock,
    Rising,
    Falling,
    Latch,
    Buf,
    Not,
    And,
    Or,
    Xor,
    Nand,
    Nor,
    Xnor,
    Mux,
}

impl Kind {
    pub fn from_number(number: u8) -> Option<Kind> {
        use Kind::*;
        [Const, Tied, Input, Clock, Rising, Falling, Latch, Buf, Not, And, Or, Xor, Nand, Nor, Xnor, Mux]
            .get(number as usize)
            .copied()
    }

    pub fn is_flop(self) -> bool {
        matches!(self, Kind::Rising | Kind::Falling)
    }

    pub fn is_state(self) -> bool {
        self == Kind::Latch || self.is_flop()
    }

    /// Whether the net has a value of its own: an input, a flop or a latch.
    pub fn is_source(self) -> bool {
        self == Kind::Input || self.is_state()
    }
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub kind: Kind,
    /// Of a gate that leads only to clock pins and latch enables, a bit for each input that the clock drives.
    pub clock_inputs: u8,
    pub fanin: [NetId; 3],
}

impl Cell {
    /// The inputs of a gate; none for any other cell.
    pub fn operands(&self) -> &[NetId] {
        use Kind::*;
        match self.kind {
            Const | Tied | Input | Clock | Rising | Falling | Latch => &[],
            Buf | Not => &self.fanin[..1],
            And | Or | Xor | Nand | Nor | Xnor => &self.fanin[..2],
            Mux => &self.fanin,
        }
    }
}

/// What a flop waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    Rising = 1,
    Falling,
    Gated,
}

/// Work is named by *tasks*: a net's own number to evaluate its cell, and `capture_task` to let a flop
/// take its input at its next edge.
#[derive(Clone)]
pub struct Netlist {
    pub cells: Vec<Cell>,
    pub initial: Vec<u8>,
    pub two_steps: bool,
    pub clocks: Vec<NetId>,
    pub clocking: Network,
    /// Whether the user vouches that no logic gives a clock, or a latch's enable, a pulse or a late edge.
    pub has_ideal_clock_gates: bool,
    /// Per net, whether it is only a term of a library cell's function. It is empty if none is.
    pub terms: Vec<bool>,
    /// Whether some latch comes before its data input.
    pub has_latch_loops: bool,
    /// How many 64-bit words hold one bit per net.
    pub words: usize,
    /// Where data memory is an SRAM macro, its port.
    pub ram: Option<Arc<Port>>,
    /// In an instruction-level model, the processor and its run. The nets are then only its probes.
    pub processor: Option<Arc<Setup>>,
    /// Empty where latches form loops.
    pub layers: Arc<Layers>,
    /// How many 64-bit words it takes to reach the last flop.
    pub flop_words: usize,
    /// The kinds of `cells` again, which take less of the cache this way.
    kinds: Vec<Kind>,
    reader_starts: Vec<u32>,
    readers: Vec<u32>,
}

impl Netlist {
    pub fn new(
        kinds: &[u8],
        fanin: &[u32],
        initial: &[u8],
        gated: &[(NetId, NetId)],
        two_steps: bool,
    ) -> Result<Self, String> {
        let count = kinds.len();
        if !(2..1 << 28).contains(&count) || fanin.len() != 3 * count || initial.len() != count {
            return Err("the netlist's arrays differ in length".into());
        }
        let mut cells = Vec::with_capacity(count);
        for (net, (&kind, fanin)) in kinds.iter().zip(fanin.chunks(3)).enumerate() {
            let kind = Kind::from_number(kind).ok_or(format!("net {net} has an unknown kind"))?;
            let cell = Cell { kind, clock_inputs: 0, fanin: [fanin[0], fanin[1], fanin[2]] };
            let ordered = if kind.is_state() { &fanin[1..2] } else { cell.operands() };
            if (kind == Kind::Const) != (net < 2)
                || fanin.iter().any(|&input| input as usize >= count)
                || ordered.iter().any(|&input| input as usize >= net)
                || matches!(kind, Kind::Falling | Kind::Latch) && !two_steps
            {
                return Err(format!("net {net} is out of order or malformed"));
            }
            cells.push(cell);
        }
        let mut netlist = Netlist {
            clocking: Network::new(&mut cells, gated)?,
            has_ideal_clock_gates: false,
            terms: Vec::new(),
            has_latch_loops: (0..)
                .zip(&cells)
                .any(|(net, cell)| cell.kind.is_state() && cell.fanin[2] >= net),
            clocks: (0..count as u32).filter(|&net| cells[net as usize].kind == Kind::Clock).collect(),
            flop_words: cells.iter().rposition(|cell| cell.kind.is_flop()).map_or(0, |last| last / 64 + 1),
            kinds: cells.iter().map(|cell| cell.kind).collect(),
            cells,
            initial: initial.to_vec(),
            two_steps,
            words: count.div_ceil(64),
            ram: None,
            processor: None,
            layers: Arc::default(),
            reader_starts: Vec::new(),
            readers: Vec::new(),
        };
        netlist.index_readers();
        if !netlist.has_latch_loops {
            netlist.layers = Arc::new(Layers::new(&netlist));
        }
        Ok(netlist)
    }

    fn index_readers(&mut self) {
        let mut edges = Vec::with_capacity(2 * self.len());
        for (net, cell) in (0..).zip(&self.cells) {
            edges.extend(cell.operands().iter().map(|&input| (input, net)));
            if cell.kind.is_flop() {
                edges.push((cell.fanin[0], self.capture_task(net)));
            }
            if cell.kind.is_state() {
                edges.extend(cell.fanin[1..].iter().filter(|&&input| input > 1).map(|&input| (input, net)));
            }
        }
        let mut starts = vec![0; self.len() + 1];
        edges.iter().for_each(|&(input, _)| starts[input as usize] += 1);
        for net in 1..starts.len() {
            starts[net] += starts[net - 1];
        }
        self.readers = vec![0; edges.len()];
        for &(input, task) in edges.iter().rev() {
            starts[input as usize] -= 1;
            self.readers[starts[input as usize] as usize] = task;
        }
        self.reader_starts = starts;
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn kind(&self, net: NetId) -> Kind {
        self.kinds[net as usize]
    }

    /// The cell of the SRAM macro that a number past the last net stands for.
    pub fn ram_cell(&self, net: NetId) -> Option<usize> {
        let cell = (net as usize).checked_sub(self.len())?;
        (cell < WORD_BITS * self.ram.as_ref()?.map.words()).then_some(cell)
    }

    /// The same for a cell of the processor.
    pub fn processor_cell(&self, net: NetId) -> Option<usize> {
        self.processor.as_ref()?.cell_of(net)
    }

    /// Whether a net lies inside a library cell's function, where only a model with glitches has probes.
    #[inline]
    pub fn is_term(&self, net: NetId) -> bool {
        self.terms.get(net as usize) == Some(&true)
    }

    /// These nets, with each term replaced by the nets from which its cell computes it.
    pub fn behind_terms<'a>(&self, nets: &'a [NetId]) -> Cow<'a, [NetId]> {
        let mut found = Cow::from(nets);
        let mut next = 0;
        while let Some(&net) = found.get(next) {
            next += 1;
            if self.is_term(net) {
                for &operand in self.cells[net as usize].operands() {
                    if !found.contains(&operand) {
                        found.to_mut().push(operand);
                    }
                }
            }
        }
        if let Cow::Owned(found) = &mut found {
            found.retain(|&net| !self.is_term(net));
        }
        found
    }

    pub fn is_input(&self, net: NetId) -> bool {
        self.kinds.get(net as usize) == Some(&Kind::Input)
    }

    pub fn sources(&self) -> impl Iterator<Item = NetId> + '_ {
        (0..self.len() as NetId).filter(|&net| self.kind(net).is_source())
    }

    /// The first word, in a bitset of tasks, of those that wait for this kind of edge.
    pub fn capture_word(&self, edge: Edge) -> usize {
        self.words * edge as usize
    }

    pub fn task_words(&self) -> usize {
        self.capture_word(Edge::Gated) + self.words
    }

    pub fn capture_task(&self, flop: NetId) -> u32 {
        let edge = match self.kind(flop) {
            _ if self.clocking.slot_of_clock(flop).is_some() => Edge::Gated,
            Kind::Rising => Edge::Rising,
            _ => Edge::Falling,
        };
        64 * self.capture_word(edge) as u32 + flop
    }

    /// The tasks that a change of `net` causes.
    #[inline]
    pub fn readers(&self, net: usize) -> &[u32] {
        &self.readers[self.reader_starts[net] as usize..self.reader_starts[net + 1] as usize]
    }
}
