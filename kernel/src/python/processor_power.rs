//! Simulated power on an instruction-level model, with the interface of `power`.

use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::processor::PyProcessor;
use super::require;
use crate::netlist::NetId;
use crate::power::{LANES, WORDS};
use crate::processor::machine::Machine;
use crate::processor::power::{units, Meter};
use crate::processor::Setup;

/// Before this step, a cell takes its value from a row.
#[derive(Clone, Copy)]
struct Assignment {
    step: usize,
    cell: usize,
    row: usize,
}

#[pyclass(frozen)]
#[derive(Clone)]
pub struct ProcessorPower {
    setup: Arc<Setup>,
    /// By their steps.
    assignments: Arc<[Assignment]>,
    first_cycle: usize,
    by_weight: bool,
}

#[pymethods]
impl ProcessorPower {
    #[new]
    fn new(
        processor: &PyProcessor,
        labels: Vec<(NetId, i64, i64, usize)>,
        first_cycle: usize,
        by_weight: bool,
    ) -> PyResult<Self> {
        let cells = processor.cells(labels.iter().map(|label| label.0).collect())?;
        let assignment = |(&(_, cycle, _, row), cell): (&(NetId, i64, i64, usize), usize)| Assignment {
            step: first_cycle.saturating_add_signed(cycle as isize),
            cell,
            row,
        };
        let mut assignments: Vec<Assignment> = labels.iter().zip(cells).map(assignment).collect();
        assignments.sort_by_key(|assignment| assignment.step);
        Ok(ProcessorPower {
            setup: Arc::clone(&processor.setup),
            assignments: assignments.into(),
            first_cycle,
            by_weight,
        })
    }

    fn start(&self, rows: PyReadonlyArray1<u64>, seed: u64) -> PyResult<ProcessorRuns> {
        let rows = rows.as_slice()?.to_vec();
        require(
            self.assignments.iter().all(|assignment| assignment.row < rows.len() / WORDS),
            "a label has no row",
        )?;
        let mut seeds = fastrand::Rng::with_seed(seed);
        let lane = |_| {
            let mut machine = self.setup.start.clone();
            machine.random = seeds.fork();
            (machine, Meter::new(&self.setup.layout, self.by_weight))
        };
        Ok(ProcessorRuns { power: self.clone(), rows, lanes: (0..LANES).map(lane).collect(), step: 0 })
    }
}

#[pyclass]
pub struct ProcessorRuns {
    power: ProcessorPower,
    rows: Vec<u64>,
    lanes: Vec<(Machine, Meter)>,
    /// The next one to play.
    step: usize,
}

#[pymethods]
impl ProcessorRuns {
    fn play<'py>(&mut self, py: Python<'py>, cycles: usize) -> PyResult<Bound<'py, PyArray1<i32>>> {
        let levels = py.detach(|| self.levels(cycles));
        let levels = levels.ok_or_else(|| PyValueError::new_err("a run has left the path of the first"))?;
        Ok(PyArray1::from_vec(py, levels))
    }
}

impl ProcessorRuns {
    /// The power in the next cycles, by cycle, unit and lane.
    fn levels(&mut self, cycles: usize) -> Option<Vec<i32>> {
        let ProcessorPower { setup, assignments, first_cycle, .. } = &self.power;
        let (first_measured, units) = (self.step.max(*first_cycle), units(&setup.layout));
        let steps = self.step..first_measured + cycles;
        let coming = &assignments[assignments.partition_point(|assignment| assignment.step < steps.start)..];
        let mut levels = vec![0; cycles * units * LANES];
        for (lane, (machine, meter)) in self.lanes.iter_mut().enumerate() {
            let mut coming = coming.iter().peekable();
            for step in steps.clone() {
                while let Some(&Assignment { cell, row, .. }) =
                    coming.next_if(|assignment| assignment.step == step)
                {
                    machine.set_cell(cell, self.rows[row * WORDS + lane / 64] >> (lane % 64) & 1 == 1);
                }
                let action = machine.prepare(setup).ok()?;
                if let Some(cycle) = step.checked_sub(first_measured) {
                    let note = |unit: usize, power: u32| {
                        levels[(cycle * units + unit) * LANES + lane] += power as i32
                    };
                    meter.measure(&setup.layout, machine, &action, note);
                }
                machine.commit(setup, &action);
            }
        }
        self.step = steps.end;
        Some(levels)
    }
}
