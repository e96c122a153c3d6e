//! The glitch rule for one gate, for callers that follow labels through a netlist themselves.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::graph::{Lit, TRUE};
use crate::netlist::{Cell, Kind, NetId, UNKNOWN};
use crate::propagate::gate::{gate, unblocked, Net, Tables};
use crate::propagate::views::{EMPTY, STEADY};

/// A value, which is 0, 1 or `UNKNOWN`, and whether it is steady.
type Level = (u8, bool);

/// Evaluates one gate as a run does. Returns its output, and the pins that a glitch can pass through.
#[pyfunction]
pub fn evaluate_gate(kind: u8, inputs: [Level; 3]) -> PyResult<(Level, Vec<NetId>)> {
    let no_gate = || PyValueError::new_err("this kind of cell is no gate");
    let cell = Cell { kind: Kind::from_number(kind).ok_or_else(no_gate)?, clock_inputs: 0, fanin: [0, 1, 2] };
    let mut tables = Tables::default();
    let nets = inputs.map(|(value, is_steady)| {
        if value >= UNKNOWN {
            let label = tables.graph.mask();
            Net { value: label, view: tables.views.single(label) }
        } else {
            Net { value: Lit::from(value), view: if is_steady { STEADY } else { EMPTY } }
        }
    });
    let output = gate::<true>(&cell, &nets, &mut tables).ok_or_else(no_gate)?;
    let value = if output.value > TRUE { UNKNOWN } else { output.value as u8 };
    Ok(((value, output.view == STEADY), unblocked(&cell, &nets).to_vec()))
}
