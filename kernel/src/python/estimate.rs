//! The estimate of which words may not meet, as a repair asks for it.

use pyo3::prelude::*;

use crate::estimate::form::{Form, Variables};
use crate::estimate::observer::{Observer, Place};

#[pyclass(name = "Form", frozen)]
pub struct PyForm {
    form: Form,
    #[pyo3(get)]
    bits: u64,
}

impl From<Form> for PyForm {
    fn from(form: Form) -> Self {
        PyForm { bits: form.bits(), form }
    }
}

#[pymethods]
impl PyForm {
    fn xor(&self, other: &PyForm) -> PyForm {
        self.form.xor(&other.form).into()
    }

    fn moved(&self, distance: i32, kept: u64) -> PyForm {
        self.form.moved(distance, kept).into()
    }

    fn spread(&self, bit: usize, targets: u64) -> PyForm {
        self.form.spread(bit, targets).into()
    }
}

#[pyclass(name = "Variables")]
pub struct PyVariables(Variables);

#[pymethods]
impl PyVariables {
    #[new]
    fn new() -> Self {
        PyVariables(Variables::default())
    }

    fn mask(&mut self, bits: u64) -> PyForm {
        self.0.mask(bits).into()
    }

    fn secret(&mut self, bits: u64) -> PyForm {
        self.0.secret(bits).into()
    }

    fn term(&mut self, bits: u64, operands: Vec<Bound<'_, PyForm>>, is_bitwise: bool) -> PyForm {
        let operands: Vec<&Form> = operands.iter().map(|operand| &operand.get().form).collect();
        self.0.term(bits, &operands, is_bitwise).into()
    }
}

#[pyclass(name = "Observer", frozen)]
pub struct PyObserver(Observer);

#[pymethods]
impl PyObserver {
    #[new]
    fn new(places: Vec<Vec<Bound<'_, PyForm>>>, further_probes: usize) -> Self {
        PyObserver(Observer { places: places_of(&places), further_probes })
    }

    fn harmless_groups(&self, groups: Vec<Vec<Bound<'_, PyForm>>>) -> usize {
        self.0.harmless_groups(&places_of(&groups))
    }
}

fn places_of(groups: &[Vec<Bound<'_, PyForm>>]) -> Vec<Place> {
    groups
        .iter()
        .map(|group| Place::new(group.iter().map(|word| word.get().form.clone()).collect()))
        .collect()
}
