//! What the searches over several probes work on. Every long call releases the interpreter's lock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::problem::PyProblem;
use super::require;
use crate::graph::NodeId;
use crate::netlist::NetId;
use crate::solve::components::Component;
use crate::solve::joint::search::Search;

#[pyclass(name = "Component", frozen)]
pub struct PyComponent(pub Component);

#[pymethods]
impl PyComponent {
    fn __len__(&self) -> usize {
        self.0.views.len()
    }

    fn probe(&self, view: usize) -> PyResult<(NetId, u32)> {
        require(view < self.0.views.len(), "there is no such view")?;
        Ok((self.0.probes[view].net, self.0.probes[view].cycle))
    }

    #[getter]
    fn problem(&self) -> PyProblem {
        PyProblem(Arc::clone(&self.0.problem))
    }

    #[getter]
    fn views(&self) -> Vec<Vec<u32>> {
        self.0.views.clone()
    }

    #[getter]
    fn probes(&self) -> Vec<(NetId, u32)> {
        self.0.probes.iter().map(|probe| (probe.net, probe.cycle)).collect()
    }

    fn widest(&self, views: Vec<usize>) -> Vec<usize> {
        self.0.widest(views)
    }

    fn nodes(&self, views: Vec<usize>) -> Vec<NodeId> {
        self.0.union(&views).iter().map(|&root| self.0.nodes[root as usize]).collect()
    }

    fn grow(&self, py: Python<'_>, chosen: Vec<usize>, others: Vec<usize>) -> Option<Vec<usize>> {
        py.detach(|| self.0.grow(chosen, &others))
    }
}

#[pyclass(name = "PairSearch", frozen)]
pub struct PyPairSearch {
    component: Py<PyComponent>,
    search: Mutex<Search>,
    stop: AtomicBool,
    pool: Arc<rayon::ThreadPool>,
}

#[pymethods]
impl PyPairSearch {
    fn advance(&self, py: Python<'_>) -> PyResult<Option<(Vec<[u32; 2]>, u64)>> {
        let component = &self.component.get().0;
        let advance = || {
            let mut search = self.search.lock().expect("an earlier call has failed");
            Some((search.advance(component, &self.stop)?, search.swept))
        };
        let progress = py.detach(|| self.pool.install(advance));
        if self.stop.load(Ordering::Relaxed) {
            return Err(PyRuntimeError::new_err("the search over pairs was stopped"));
        }
        Ok(progress)
    }

    fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

impl PyPairSearch {
    pub fn new(component: Py<PyComponent>, pool: Arc<rayon::ThreadPool>) -> Self {
        let search = Mutex::new(Search::new(&component.get().0));
        PyPairSearch { component, search, stop: AtomicBool::new(false), pool }
    }
}
