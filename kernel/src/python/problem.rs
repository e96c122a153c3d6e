//! What the later steps of the ladder work on. Every long call releases the interpreter's lock.

use std::sync::Arc;

use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;

use super::require;
use crate::graph::{Graph, Lit, Node, NodeId, FALSE};
use crate::solve::cut::prove_by_cuts;
use crate::solve::ladder::{reduce, split, xor_of_sets};
use crate::solve::outcomes::Histogram;
use crate::solve::problem::Problem;
use crate::solve::residues::{Proofs, Residues};
use crate::solve::sample::sample;
use crate::solve::table::{Knob, Table};
use crate::solve::tally::{Tally, Trial};
use crate::solve::unshare::{unshare, Unshared};

pub fn problems_of(graph: &Graph, roots: Vec<(Lit, Vec<NodeId>)>, swept: bool) -> Vec<PyProblem> {
    let problems = if swept { reduce(graph, roots) } else { split(graph, roots) };
    problems.into_iter().map(|problem| PyProblem(Arc::new(problem))).collect()
}

#[pyclass(name = "Problem", frozen)]
pub struct PyProblem(pub Arc<Problem>);

impl PyProblem {
    pub fn as_it_stands((graph, roots): (Graph, Vec<Lit>)) -> Self {
        PyProblem(Arc::new(Problem::as_it_stands(graph, roots)))
    }
}

#[pymethods]
impl PyProblem {
    fn __len__(&self) -> usize {
        self.0.graph.len()
    }

    fn key(&self) -> Vec<u8> {
        self.0.key.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    #[getter]
    fn roots(&self) -> Vec<Lit> {
        self.0.roots.clone()
    }

    #[getter]
    fn sharings(&self) -> Vec<(u32, u128, u32, NodeId)> {
        let sharings = self.0.graph.sharings.iter();
        sharings.map(|it| (it.secret.name, it.secret.modulus, it.secret.shares(), it.first)).collect()
    }

    #[getter]
    fn publics(&self) -> Vec<u32> {
        self.0.publics()
    }

    fn nodes(&self) -> Vec<(&'static str, Lit, Lit)> {
        let describe = |id| match self.0.graph.node(id) {
            Node::False => ("false", 0, 0),
            Node::Mask => ("mask", 0, 0),
            Node::Public { .. } => ("public", 0, 0),
            Node::Share { .. } => ("share", 0, 0),
            Node::Xor(a, b) => ("xor", a, b),
            Node::And(a, b) => ("and", a, b),
        };
        (0..self.0.graph.len() as NodeId).map(describe).collect()
    }

    fn unshared(&self) -> PyProblem {
        let Unshared { graph, mut roots, in_range } = unshare(&self.0.graph, &self.0.roots, true);
        roots.push(in_range);
        PyProblem::as_it_stands((graph, roots))
    }

    fn origin(&self, roots: Vec<usize>) -> Vec<NodeId> {
        xor_of_sets(roots.iter().map(|&root| &self.0.origins[root]))
    }

    fn parity(&self, py: Python<'_>, roots: Vec<usize>) -> Vec<PyProblem> {
        py.detach(|| {
            let mut graph = self.0.graph.clone();
            let sum = roots.iter().fold(FALSE, |sum, &root| graph.xor(sum, self.0.roots[root]));
            problems_of(&graph, vec![(sum, self.origin(roots))], true)
        })
    }

    fn table(&self, py: Python<'_>, budget: u64) -> Option<PyTable> {
        py.detach(|| Table::build(&self.0.graph, &self.0.roots, budget)).map(PyTable)
    }

    fn prove_by_cuts(&self, py: Python<'_>, tables: usize) -> bool {
        py.detach(|| prove_by_cuts(&self.0.graph, &self.0.roots, tables))
    }

    fn sample<'py>(
        &self,
        py: Python<'py>,
        secrets: Vec<u64>,
        publics: Vec<bool>,
        words: usize,
        seed: u64,
    ) -> PyResult<Bound<'py, PyArray2<u64>>> {
        let Problem { graph, roots, .. } = &*self.0;
        require(secrets.len() == graph.sharings.len(), "each sharing needs one value")?;
        Ok(PyArray2::from_vec2(py, &py.detach(|| sample(graph, roots, &secrets, &publics, words, seed)))?)
    }

    fn tally(&self, py: Python<'_>, sums: Vec<Vec<usize>>) -> PyResult<PyTally> {
        let Problem { graph, roots, .. } = &*self.0;
        require(sums.iter().flatten().all(|&root| root < roots.len()), "there is no such root")?;
        Ok(PyTally(py.detach(|| Tally::new(graph, roots, &sums))))
    }
}

#[pyclass(name = "Tally")]
pub struct PyTally(Tally);

#[pymethods]
impl PyTally {
    fn cost(&self, trials: usize) -> usize {
        self.0.cost(trials)
    }

    fn count(
        &mut self,
        py: Python<'_>,
        trials: Vec<Trial>,
        blocks: usize,
        seed: u64,
    ) -> PyResult<Vec<Vec<u64>>> {
        require(
            trials.iter().all(|trial| self.0.fits(trial)),
            "each sharing and public bit needs one value",
        )?;
        Ok(py.detach(|| self.0.count(&trials, blocks, seed)))
    }
}

#[pyclass(name = "WordProofs")]
#[derive(Default)]
pub struct PyWordProofs(Proofs);

#[pymethods]
impl PyWordProofs {
    #[new]
    fn new() -> Self {
        Self::default()
    }
}

#[pyclass(name = "Residues")]
pub struct PyResidues(Residues);

impl PyResidues {
    pub fn under(graph: &Graph, views: &[Vec<NodeId>]) -> Option<Self> {
        let literals = |view: &Vec<NodeId>| view.iter().map(|node| node << 1).collect();
        Residues::under(graph, &views.iter().map(literals).collect::<Vec<_>>()).map(PyResidues)
    }
}

#[pymethods]
impl PyResidues {
    fn advance(&mut self, py: Python<'_>, proofs: &mut PyWordProofs) -> bool {
        py.detach(|| self.0.advance(&mut proofs.0))
    }

    fn proved(&self, py: Python<'_>, in_haste: bool) -> Vec<bool> {
        py.detach(|| self.0.proved(in_haste))
    }
}

#[pyclass(name = "Table", frozen)]
pub struct PyTable(Table);

#[pymethods]
impl PyTable {
    fn leaks(&self) -> bool {
        self.0.leaks()
    }

    #[getter]
    fn knobs(&self) -> Vec<(u32, Option<u32>)> {
        let describe = |&knob: &Knob| match knob {
            Knob::Secret { name, bit } => (name, Some(bit)),
            Knob::Public { name } => (name, None),
        };
        self.0.knobs.iter().map(describe).collect()
    }

    fn classes<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        PyArray1::from_slice(py, &self.0.classes)
    }

    fn histogram<'py>(
        &self,
        py: Python<'py>,
        class: usize,
    ) -> (Bound<'py, PyArray1<u8>>, Bound<'py, PyArray1<i64>>) {
        let histogram: &Histogram = &self.0.histograms[class];
        let bits = PyArray1::from_iter(py, histogram.iter().flat_map(|&(outcome, _)| self.0.bits(outcome)));
        (bits, PyArray1::from_iter(py, histogram.iter().map(|&(_, count)| count.into())))
    }
}
