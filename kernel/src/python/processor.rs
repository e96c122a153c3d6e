//! The run of a program on an instruction-level model.

use std::sync::Arc;

use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::effects::{DrawInput, EffectInput};
use super::require;
use super::simulation::PyNetlist;
use crate::netlist::{Kind, NetId, Netlist, UNKNOWN};
use crate::processor::machine::{Halt, Machine};
use crate::processor::places::{role_of, REGISTERS, SLOTS};
use crate::processor::probes::{Layout, Probe, Storage};
use crate::processor::survey::Survey;
use crate::processor::{Device, Setup};
use crate::ram::{AddressMap, WORD_BITS};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Start {
    regions: Vec<(u32, u32)>,
    executable: Vec<(u64, u64)>,
    devices: Vec<(u32, Option<u32>)>,
    storages: Vec<(Vec<usize>, bool)>,
    contents: Vec<(u32, Vec<u8>)>,
    registers: Vec<(usize, u32)>,
    stack_pointer: usize,
    watched: Vec<u32>,
    entry: u32,
    seed: u64,
    one_draw: bool,
}

/// Its step, address and size; whether it stores, whether its address has a label, and whether it alters code.
type TouchOutput = (usize, u32, u32, bool, bool, bool);

#[pyclass(name = "Processor")]
pub struct PyProcessor {
    pub setup: Arc<Setup>,
    survey: Survey,
}

#[pyfunction]
pub fn slot_roles() -> Vec<(&'static str, usize)> {
    (0..SLOTS).map(role_of).collect()
}

fn outside_memory(_: Halt) -> PyErr {
    PyValueError::new_err("the bytes lie outside memory")
}

impl Start {
    fn setup(&self) -> PyResult<Setup> {
        let map = AddressMap::new(self.regions.iter().map(|&(start, end)| start..end).collect());
        let map = map.ok_or_else(|| PyValueError::new_err("the regions are out of order"))?;
        require(map.words() < 1 << 24, "the memory is too large")?;
        let has_slots = |(slots, _): &(Vec<usize>, bool)| slots.iter().all(|&slot| slot < SLOTS);
        require(
            self.storages.len() <= 32 && self.storages.iter().all(has_slots),
            "the storages are malformed",
        )?;
        let mut numbers = self.registers.iter().map(|&(register, _)| register).chain([self.stack_pointer]);
        require(numbers.all(|register| register < REGISTERS), "there is no such register")?;

        let storages =
            self.storages.iter().map(|(slots, holds)| Storage { slots: slots.clone(), holds: *holds });
        let mut setup = Setup {
            code: Default::default(),
            start: Machine::new(map.words(), self.entry, self.seed),
            map,
            devices: Vec::new(),
            executable: self.executable.iter().map(|&(start, end)| start..end).collect(),
            layout: Layout::new(storages.collect()),
            steps: 0,
        };
        let mut machine = setup.start.clone();
        for (start, bytes) in &self.contents {
            for (offset, &byte) in (0..).zip(bytes).filter(|&(_, &byte)| byte != 0) {
                machine.set_byte(&setup, start.wrapping_add(offset), byte).map_err(outside_memory)?;
            }
        }
        self.registers.iter().for_each(|&(register, value)| machine.set(register, value, u32::MAX));
        machine.only_draw = self.one_draw.then(|| machine.random.u32(..));
        setup.start = machine;
        setup.devices =
            self.devices.iter().map(|&(address, value)| Device { word: address / 4, value }).collect();
        Ok(setup)
    }
}

#[pymethods]
impl PyProcessor {
    #[new]
    fn new(start: Start) -> PyResult<Self> {
        let setup = start.setup()?;
        Ok(PyProcessor {
            survey: Survey::new(&setup, start.stack_pointer, start.watched),
            setup: Arc::new(setup),
        })
    }

    #[getter]
    fn probes(&self) -> Vec<(&'static str, usize)> {
        let describe = |probe: &Probe| match *probe {
            Probe::Control => ("control", 0),
            Probe::Word(slot) => ("word", slot),
            Probe::Storage(index) => ("storage", index),
            Probe::Memory(slot) => ("memory", slot),
            Probe::Register(register) => ("register", register),
            Probe::Step => ("step", 0),
        };
        self.setup.layout.probes.iter().map(describe).collect()
    }

    fn set_labelled(&mut self, cells: Vec<NetId>, levels: Vec<bool>) -> PyResult<()> {
        require(self.survey.pcs.is_empty(), "the run has begun")?;
        for (cell, level) in self.cells(cells)?.into_iter().zip(levels) {
            Arc::make_mut(&mut self.setup).start.set_cell(cell, level);
            self.survey.machine.set_cell(cell, level);
            self.survey.mark(cell / WORD_BITS, 1 << (cell % WORD_BITS), true);
        }
        Ok(())
    }

    #[getter]
    fn location(&self) -> (u32, u8) {
        self.survey.machine.location
    }

    #[pyo3(signature = (effect, storages, draw=None))]
    fn supply(&mut self, effect: EffectInput, storages: u32, draw: Option<DrawInput>) -> PyResult<()> {
        let effect = effect.checked(storages, draw).map_err(PyValueError::new_err)?;
        Arc::make_mut(&mut self.setup).code.entry(self.survey.machine.location).or_insert(effect);
        Ok(())
    }

    fn run(&mut self, py: Python<'_>, steps: usize) -> Option<(&'static str, u32)> {
        let result = py.detach(|| self.survey.run(&self.setup, steps));
        Arc::make_mut(&mut self.setup).steps = self.survey.pcs.len();
        result.err().map(|halt| match halt {
            Halt::Unknown => ("unknown", self.survey.machine.location.0),
            Halt::Outside(address) => ("outside", address),
            Halt::Misaligned(address) => ("misaligned", address),
            Halt::Ragged(length) => ("ragged", length),
        })
    }

    #[getter]
    fn steps(&self) -> usize {
        self.survey.pcs.len()
    }

    fn history<'py>(&self, py: Python<'py>) -> (Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<bool>>) {
        (PyArray1::from_slice(py, &self.survey.pcs), PyArray1::from_slice(py, &self.survey.is_first))
    }

    fn touches(&self) -> Vec<TouchOutput> {
        let touches = self.survey.touches.iter();
        touches
            .map(|&(step, touch)| {
                (
                    step,
                    touch.address,
                    touch.size,
                    touch.is_store,
                    touch.has_labelled_address,
                    touch.alters_code,
                )
            })
            .collect()
    }

    fn draws(&self) -> Vec<(usize, u32, usize)> {
        self.survey.draws.clone()
    }

    fn stack_pointers(&self) -> Vec<u32> {
        self.survey.stack_pointers.iter().copied().collect()
    }

    fn watched_uses(&self) -> Vec<(u32, u32)> {
        self.survey.watched_uses.clone()
    }

    fn levels<'py>(
        &self,
        py: Python<'py>,
        cells: Vec<NetId>,
        steps: usize,
    ) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let (cells, machine) = (self.cells(cells)?, self.machine_after(steps)?);
        Ok(PyArray1::from_iter(py, cells.into_iter().map(|cell| u8::from(machine.cell(cell)))))
    }

    fn address_in(&self, step: usize) -> PyResult<Option<u32>> {
        let action = self.machine_after(step)?.prepare(&self.setup);
        Ok(action.ok().and_then(|action| action.access).map(|access| access.address))
    }

    fn addresses<'py>(&self, py: Python<'py>, steps: usize) -> PyResult<Bound<'py, PyArray1<i64>>> {
        require(steps <= self.steps(), "the run has not come that far")?;
        let mut machine = self.setup.start.clone();
        let addresses = (0..steps).map(|_| {
            let action = machine.prepare(&self.setup).expect("the survey has taken this step");
            machine.commit(&self.setup, &action);
            match action.access {
                Some(access) => access.address.into(),
                None if action.is_skipped => -2,
                None => -1,
            }
        });
        Ok(PyArray1::from_iter(py, addresses))
    }

    fn netlist(&self) -> PyResult<PyNetlist> {
        let count = self.setup.layout.nets();
        let mut kinds = vec![Kind::Input as u8; count];
        kinds[..2].fill(Kind::Const as u8);
        let netlist = Netlist::new(&kinds, &vec![0; 3 * count], &vec![UNKNOWN; count], &[], false);
        let mut netlist = netlist.map_err(PyValueError::new_err)?;
        netlist.processor = Some(Arc::clone(&self.setup));
        Ok(PyNetlist(Arc::new(netlist)))
    }
}

impl PyProcessor {
    pub fn cells(&self, nets: Vec<NetId>) -> PyResult<Vec<usize>> {
        let cells = nets.into_iter().map(|net| self.setup.cell_of(net)).collect::<Option<_>>();
        cells.ok_or_else(|| PyValueError::new_err("a number names no cell"))
    }

    fn machine_after(&self, steps: usize) -> PyResult<Machine> {
        require(steps <= self.steps(), "the run has not come that far")?;
        if steps == self.steps() {
            return Ok(self.survey.machine.clone());
        }
        let mut machine = self.setup.start.clone();
        for _ in 0..steps {
            let action = machine.prepare(&self.setup).expect("the survey has taken this step");
            machine.commit(&self.setup, &action);
        }
        Ok(machine)
    }
}
