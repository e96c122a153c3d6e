//! Simulated power.

use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::simulation::{PyNetlist, TapeInput};
use super::{fault_at, require, require_places};
use crate::netlist::NetId;
use crate::power::{Lanes, Runs, Setup, WORDS};
use crate::propagate::labels::Label;
use crate::propagate::player::Script;
use crate::propagate::Model;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    first_cycle: usize,
    unit_of: Vec<u8>,
    delays: Vec<[u32; 2]>,
    weight: bool,
}

#[pyclass(frozen)]
pub struct Power(Arc<Setup>);

#[pymethods]
impl Power {
    #[new]
    fn new(
        netlist: &PyNetlist,
        trace: TapeInput,
        labels: Vec<(NetId, i64, i64, Option<u32>)>,
        options: Options,
    ) -> PyResult<Self> {
        let Options { first_cycle, unit_of, delays, weight } = options;
        let netlist = Arc::clone(&netlist.0);
        require(unit_of.len() == netlist.len(), "each net needs a unit")?;
        require(delays.is_empty() || delays.len() == netlist.len(), "each net needs a delay")?;
        require_places(&netlist, labels.iter().map(|label| &label.0))?;
        let mut labels: Vec<Label> =
            labels.into_iter().map(|(net, first, end, value)| Label { net, value, first, end }).collect();
        labels.sort_by_key(|label| label.first);
        let trace = trace.open(&netlist)?;
        let script = Script { trace, model: Model::default(), labels, unlabellings: Vec::new(), first_cycle };
        let units = unit_of.iter().max().map_or(0, |&unit| usize::from(unit) + 1);
        Ok(Power(Arc::new(Setup { netlist, script, unit_of, units, delays, weight })))
    }

    fn start(&self, py: Python<'_>, rows: PyReadonlyArray1<u64>, seed: u64) -> PyResult<PyRuns> {
        let words = rows.as_slice()?.chunks_exact(WORDS);
        let rows: Vec<Lanes> = words.map(|row| Lanes(std::array::from_fn(|word| row[word]))).collect();
        let mut wanted = self.0.script.labels.iter().filter_map(|label| label.value);
        require(wanted.all(|row| (row as usize) < rows.len()), "a label has no row")?;
        Ok(PyRuns(py.detach(|| Runs::new(Arc::clone(&self.0), rows, seed))))
    }
}

#[pyclass(name = "Runs")]
pub struct PyRuns(Runs);

#[pymethods]
impl PyRuns {
    fn play<'py>(&mut self, py: Python<'py>, cycles: usize) -> PyResult<Bound<'py, PyArray1<i32>>> {
        let (runs, mut levels) = (&mut self.0, Vec::new());
        py.detach(|| {
            (0..cycles).try_for_each(|_| runs.play_cycle().map(|it| levels.extend(it.as_flattened())))
        })
        .map_err(|fault| fault_at(runs.step(), fault))?;
        Ok(PyArray1::from_vec(py, levels))
    }

    fn wave(&self, net: NetId) -> Vec<(u32, [u64; WORDS])> {
        let wave = self.0.wave(net);
        [(0, wave.start)].iter().chain(&wave.changes).map(|&(time, lanes)| (time, lanes.0)).collect()
    }
}
