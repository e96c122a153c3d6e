//! The Python module `coco._kernel`. `coco/_kernel.pyi` documents it.

mod component;
mod domains;
mod effects;
mod engine;
mod estimate;
mod fst;
mod gate;
mod labels;
mod power;
mod problem;
mod processor;
mod processor_power;
mod simulation;

use pyo3::exceptions::{PyException, PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::{Deserialize, Serialize};

use crate::netlist::{NetId, Netlist};
use crate::propagate::Fault;

pyo3::create_exception!(_kernel, KernelError, PyException);

fn fault_at(step: usize, fault: Fault) -> PyErr {
    KernelError::new_err(match fault {
        Fault::Mismatch(net) => ("mismatch", net, step),
        Fault::LabelledGlitch(net) => ("labelled glitch", net, step),
        Fault::Hazard(net) => ("hazard", net, step),
        Fault::Race(net) => ("race", net, step),
        Fault::Loop(net) => ("loop", net, step),
        Fault::WideAddress(net) => ("wide address", net, step),
        Fault::Memory => return PyMemoryError::new_err("the views of one cycle do not fit"),
        Fault::Unreadable(Some(code)) => return PyOSError::new_err((code, "the run's trace cannot be read")),
        Fault::Unreadable(None) => return PyValueError::new_err("the trace's file does not fit the netlist"),
    })
}

fn require(condition: bool, message: &'static str) -> PyResult<()> {
    condition.then_some(()).ok_or_else(|| PyValueError::new_err(message))
}

/// A checkpoint's bytes.
fn packed<'py>(py: Python<'py>, state: &impl Serialize) -> Bound<'py, PyBytes> {
    PyBytes::new(py, &postcard::to_stdvec(state).expect("each list of a state knows its length"))
}

fn unpacked<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> PyResult<T> {
    postcard::from_bytes(bytes).map_err(|error| PyValueError::new_err(error.to_string()))
}

fn require_sources<'a>(netlist: &Netlist, nets: impl IntoIterator<Item = &'a NetId>) -> PyResult<()> {
    let is_source = |&net: &NetId| netlist.cells.get(net as usize).is_some_and(|cell| cell.kind.is_source());
    require(nets.into_iter().all(is_source), "a net is neither an input, a flop nor a latch")
}

/// As `require_sources`, but the cells of an SRAM macro or of a processor pass too.
fn require_places<'a>(netlist: &Netlist, nets: impl IntoIterator<Item = &'a NetId>) -> PyResult<()> {
    let is_cell = |net: NetId| netlist.ram_cell(net).or(netlist.processor_cell(net)).is_some();
    require_sources(netlist, nets.into_iter().filter(|&&net| !is_cell(net)))
}

#[pymodule]
fn _kernel(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // A panic reaches Python as an exception, which says what a user needs. Only a developer wants the text.
    if std::env::var_os("COCO_SHOW_PANICS").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    module.add("KernelError", module.py().get_type::<KernelError>())?;
    module.add("FIRST_UNKNOWN", crate::propagate::player::FIRST_UNKNOWN)?;
    module.add("MOST_INDEX_BITS", crate::ram::selection::MOST_INDEX_BITS)?;
    module.add("NO_SECRET", crate::graph::NO_SECRET)?;
    module.add_function(wrap_pyfunction!(fst::fst_to_vcd, module)?)?;
    module.add_function(wrap_pyfunction!(gate::evaluate_gate, module)?)?;
    module.add_function(wrap_pyfunction!(simulation::digest_of_readings, module)?)?;
    module.add_class::<domains::PyDomainProver>()?;
    module.add_class::<simulation::PyNetlist>()?;
    module.add_class::<simulation::PyMachine>()?;
    module.add_class::<simulation::Replay>()?;
    module.add("LANES", crate::power::LANES)?;
    module.add_class::<power::Power>()?;
    module.add_class::<power::PyRuns>()?;
    module.add_function(wrap_pyfunction!(processor::slot_roles, module)?)?;
    module.add_class::<processor::PyProcessor>()?;
    module.add_class::<processor_power::ProcessorPower>()?;
    module.add_class::<processor_power::ProcessorRuns>()?;
    module.add_class::<engine::Engine>()?;
    module.add_class::<estimate::PyForm>()?;
    module.add_class::<estimate::PyVariables>()?;
    module.add_class::<estimate::PyObserver>()?;
    module.add_class::<problem::PyProblem>()?;
    module.add_class::<problem::PyTable>()?;
    module.add("TALLY_BLOCK", crate::solve::tape::BLOCK)?;
    module.add_class::<problem::PyTally>()?;
    module.add_class::<problem::PyResidues>()?;
    module.add_class::<problem::PyWordProofs>()?;
    module.add_class::<component::PyPairSearch>()?;
    module.add_class::<component::PyComponent>()
}
