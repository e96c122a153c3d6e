//! The proof by domains, as the Python side steers it.

use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::{packed, unpacked};
use crate::propagate::by_domains::DomainProver;

/// How long `advance` works before it lets Python show progress or stop.
const SLICE: Duration = Duration::from_millis(150);

#[pyclass(name = "DomainProver")]
pub struct PyDomainProver(pub DomainProver);

#[pymethods]
impl PyDomainProver {
    #[getter]
    fn steps(&self) -> usize {
        self.0.steps
    }

    #[getter]
    fn tally(&self) -> (u64, u64) {
        (self.0.words, self.0.views())
    }

    fn unread_secrets(&self) -> Vec<u32> {
        self.0.unread_secrets()
    }

    fn save<'py>(&self, py: Python<'py>) -> Option<(usize, Bound<'py, PyBytes>)> {
        Some((self.0.steps, packed(py, &self.0.saved()?)))
    }

    fn resume(&mut self, state: &[u8]) -> PyResult<()> {
        unpacked(state).map(|saved| self.0.restore(saved))
    }

    fn advance(&mut self, py: Python<'_>, one_step: bool) -> bool {
        let (prover, started) = (&mut self.0, Instant::now());
        py.detach(|| {
            while !prover.is_done() && started.elapsed() < SLICE {
                prover.advance();
                if one_step {
                    break;
                }
            }
            !prover.is_done()
        })
    }
}
