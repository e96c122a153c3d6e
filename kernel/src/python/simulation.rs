//! The netlist, and its evaluation without labels.

use std::os::fd::{BorrowedFd, RawFd};
use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::labels::unlabellings;
use super::{fault_at, require, require_places, require_sources};
use crate::netlist::{Kind, NetId, Netlist};
use crate::propagate::gate::Tables;
use crate::propagate::machine::Machine;
use crate::propagate::player::{Draws, Player, Script};
use crate::propagate::readings::Readings;
use crate::propagate::tape::{Spool, Tape};
use crate::propagate::trace::{Trace, NET_SHIFT};
use crate::propagate::Model;
use crate::ram::port::Port;
use crate::ram::{AddressMap, RequestBits, WORD_BITS};

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct PortInput {
    probe: NetId,
    request: RequestBits<NetId>,
    write_data: [NetId; WORD_BITS],
    read_data: [NetId; WORD_BITS],
    replaced: [NetId; WORD_BITS],
}

#[pyclass(name = "Netlist", frozen)]
pub struct PyNetlist(pub Arc<Netlist>);

#[pymethods]
impl PyNetlist {
    #[new]
    fn new(
        kind: PyReadonlyArray1<u8>,
        fanin: PyReadonlyArray1<u32>,
        initial: PyReadonlyArray1<u8>,
        gated: Vec<(NetId, NetId)>,
        steps_per_cycle: u8,
    ) -> PyResult<Self> {
        let netlist = Netlist::new(
            kind.as_slice()?,
            fanin.as_slice()?,
            initial.as_slice()?,
            &gated,
            steps_per_cycle == 2,
        );
        Ok(PyNetlist(Arc::new(netlist.map_err(PyValueError::new_err)?)))
    }

    fn with_cells(&self, terms: PyReadonlyArray1<u32>, has_ideal_clock_gates: bool) -> PyResult<Self> {
        let mut netlist = Netlist::clone(&self.0);
        netlist.has_ideal_clock_gates = has_ideal_clock_gates;
        netlist.terms = vec![false; netlist.len()];
        for &net in terms.as_slice()? {
            let is_gate = netlist.cells.get(net as usize).is_some_and(|cell| !cell.operands().is_empty());
            require(is_gate, "only a gate can be a term")?;
            netlist.terms[net as usize] = true;
        }
        Ok(PyNetlist(Arc::new(netlist)))
    }

    fn with_ram(&self, port: PortInput, regions: Vec<(u32, u32)>) -> PyResult<Self> {
        let map = AddressMap::new(regions.into_iter().map(|(start, end)| start..end).collect());
        let map = map.ok_or_else(|| PyValueError::new_err("the regions are out of order"))?;
        let last_cell = self.0.len() + WORD_BITS * map.words();
        require(last_cell <= (u32::MAX >> NET_SHIFT) as usize, "the array is too large")?;
        let PortInput { probe, request, write_data, read_data, replaced } = port;
        let port = Port { map, probe, request, write_data, read_data, replaced };
        let nets = port.flops().chain([probe]).chain(write_data);
        require(nets.max() < Some(self.0.len() as NetId), "the port has a net that the netlist lacks")?;
        let is_flop = |net| self.0.kind(net) == Kind::Rising;
        require(read_data.into_iter().chain(replaced).all(is_flop), "the array can fill only flops")?;
        let mut netlist = Netlist::clone(&self.0);
        netlist.ram = Some(Arc::new(port));
        Ok(PyNetlist(Arc::new(netlist)))
    }
}

pub fn trace_for(
    netlist: &Netlist,
    events: PyReadonlyArray1<u32>,
    offsets: PyReadonlyArray1<u64>,
) -> PyResult<Trace> {
    let trace = Trace { events: events.as_slice()?.to_vec(), offsets: offsets.as_slice()?.to_vec() };
    require(trace.fits(netlist), "the trace does not fit the netlist")?;
    Ok(trace)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct TapeInput<'py> {
    events: PyReadonlyArray1<'py, u32>,
    offsets: PyReadonlyArray1<'py, u64>,
    starts_low: bool,
    /// The descriptor of a file that holds the events too, and the byte at which they start.
    location: Option<(RawFd, u64)>,
    read_outputs: Vec<NetId>,
}

impl TapeInput<'_> {
    pub fn open(self, netlist: &Netlist) -> PyResult<Tape> {
        let is_net = |&net: &NetId| (net as usize) < netlist.len();
        require(self.read_outputs.iter().all(is_net), "an output is no net")?;
        let mut tape = match self.location {
            Some((descriptor, start)) => {
                let spool = self.spool(descriptor, start)?;
                Tape::spooled(spool, self.starts_low, netlist).map_err(|fault| fault_at(0, fault))?
            }
            None => Tape::in_memory(trace_for(netlist, self.events, self.offsets)?, self.starts_low),
        };
        tape.read_outputs = self.read_outputs;
        Ok(tape)
    }

    fn spool(&self, descriptor: RawFd, start: u64) -> PyResult<Spool> {
        let offsets = self.offsets.as_slice()?.to_vec();
        let events = self.events.as_array().len() as u64;
        require(offsets.is_sorted() && offsets.last() == Some(&events), "the offsets do not fit the events")?;
        require(descriptor >= 0, "the trace's file is not open")?;
        // SAFETY: the array of events keeps its file open, and `self` holds that array.
        let borrowed = unsafe { BorrowedFd::borrow_raw(descriptor) };
        Ok(Spool { file: borrowed.try_clone_to_owned()?.into(), start, offsets })
    }
}

#[pyfunction]
pub fn digest_of_readings(words: PyReadonlyArray2<u32>) -> Option<u64> {
    let mut readings = Readings::default();
    words.as_array().iter().for_each(|&word| readings.add_word(word));
    readings.digest()
}

#[pyclass(name = "Machine")]
pub struct PyMachine(Machine, Arc<Netlist>);

#[pymethods]
impl PyMachine {
    #[new]
    fn new(netlist: &PyNetlist, inputs: Vec<NetId>, outputs: Vec<NetId>) -> PyResult<Self> {
        require_sources(&netlist.0, &inputs)?;
        let machine = Machine::new(Arc::clone(&netlist.0), inputs, outputs);
        Ok(PyMachine(machine.map_err(|fault| fault_at(0, fault))?, Arc::clone(&netlist.0)))
    }

    fn cycle(&mut self, inputs: &[u8]) -> PyResult<Vec<u8>> {
        require(inputs.len() == self.0.input_bytes(), "the inputs have the wrong length")?;
        self.0.cycle(inputs).map_err(|fault| fault_at(self.0.steps, fault))
    }

    fn load(&mut self, flops: PyReadonlyArray1<u32>, values: PyReadonlyArray1<u8>) -> PyResult<()> {
        let (flops, values) = (flops.as_slice()?, values.as_slice()?);
        require_places(&self.1, flops)?;
        require(
            flops.len() == values.len() && values.iter().all(|&bit| bit <= 1),
            "each flop needs one bit",
        )?;
        self.0.load(flops.iter().zip(values).map(|(&flop, &bit)| (flop, bit.into())));
        Ok(())
    }

    fn peek<'py>(&self, py: Python<'py>, nets: PyReadonlyArray1<u32>) -> Array<'py, u8> {
        PyArray1::from_iter(py, nets.as_array().iter().map(|&net| self.0.peek(net)))
    }

    fn take_steps<'py>(&mut self, py: Python<'py>) -> (Array<'py, u32>, Array<'py, u64>) {
        let Trace { events, offsets } = self.0.take_steps();
        (PyArray1::from_vec(py, events), PyArray1::from_vec(py, offsets))
    }
}

#[pyclass]
pub struct Replay(Player, Tables, Draws);

#[pymethods]
impl Replay {
    #[new]
    fn new(netlist: &PyNetlist, trace: TapeInput, overwritten: Vec<(i64, Vec<NetId>)>) -> PyResult<Self> {
        let trace = trace.open(&netlist.0)?;
        let unlabellings = unlabellings(&netlist.0, &overwritten, false)?;
        let script =
            Script { trace, model: Model::default(), labels: Vec::new(), unlabellings, first_cycle: 0 };
        let mut player = Player::new(Arc::clone(&netlist.0), script);
        player.is_blind = true;
        Ok(Replay(player, Tables::default(), Draws::default()))
    }

    fn advance(&mut self, py: Python<'_>, steps: usize) -> PyResult<bool> {
        let Replay(player, tables, draws) = self;
        let end = player.script.trace.steps().min(player.step.saturating_add(steps));
        py.detach(|| (player.step..end).try_for_each(|_| player.play_step(tables, draws)))
            .map_err(|fault| fault_at(player.step, fault))?;
        Ok(!player.finished())
    }
}
