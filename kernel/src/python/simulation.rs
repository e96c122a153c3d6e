//! The netlist, and its evaluation without labels.

use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::labels::unlabellings;
use super::{fault_at, require, require_places, require_sources};
use crate::netlist::{Kind, NetId, Netlist};
use crate::propagate::gate::Tables;
use crate::propagate::machine::Machine;
use crate::propagate::player::{Draws, Player, Script};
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
    starts_low: bool,
) -> PyResult<Trace> {
    let trace =
        Trace { events: events.as_slice()?.to_vec(), offsets: offsets.as_slice()?.to_vec(), starts_low };
    require(trace.fits(netlist), "the trace does not fit the netlist")?;
    Ok(trace)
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
        self.0
            .cycle(inputs)
            .map_err(|fault| fault_at(self.0.recording.as_ref().map_or(0, Trace::steps), fault))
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

    fn recording<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py, u32>, Array<'py, u64>)> {
        let trace = self.0.recording.as_ref().ok_or_else(|| PyValueError::new_err("nothing was recorded"))?;
        Ok((PyArray1::from_slice(py, &trace.events), PyArray1::from_slice(py, &trace.offsets)))
    }
}

#[pyclass]
pub struct Replay(Player, Tables, Draws);

#[pymethods]
impl Replay {
    #[new]
    fn new(
        netlist: &PyNetlist,
        events: PyReadonlyArray1<u32>,
        offsets: PyReadonlyArray1<u64>,
        starts_low: bool,
        overwritten: Vec<(i64, Vec<NetId>)>,
    ) -> PyResult<Self> {
        let trace = trace_for(&netlist.0, events, offsets, starts_low)?;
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
