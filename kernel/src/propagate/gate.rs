//! One gate: its value, and under glitches what it shows.

use super::sketch::Scratch;
use super::substitutions::Substitutions;
use super::views::{ViewId, Views, EMPTY, STEADY};
use crate::compact::Compactor;
use crate::graph::{Graph, Lit, FALSE, TRUE};
use crate::netlist::{Cell, Kind, NetId};
use crate::ranges::Ranges;
use crate::regions::Regions;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Net {
    pub value: Lit,
    pub view: ViewId,
}

impl Net {
    /// Whether this input decides, all through the step, a gate whose controlling value is `value`.
    #[inline]
    fn holds(self, value: Lit) -> bool {
        self == Net { value, view: STEADY }
    }
}

/// The tables that values and views point into.
#[derive(Default)]
pub struct Tables {
    pub graph: Graph,
    pub views: Views,
    pub regions: Regions,
    pub compactor: Compactor,
    pub ranges: Ranges,
    pub substitutions: Substitutions,
    pub scratch: Scratch,
}

/// The output of a clock gate in the phase in which the clock shuts it. Its enable may glitch then.
pub fn shut(cell: &Cell, nets: &[Net]) -> Option<Lit> {
    let (controlling, output) = match cell.kind {
        Kind::And => (FALSE, FALSE),
        Kind::Nand => (FALSE, TRUE),
        Kind::Or => (TRUE, TRUE),
        Kind::Nor => (TRUE, FALSE),
        _ => return None,
    };
    let decides = |index: usize| {
        let input = nets[cell.fanin[index] as usize];
        cell.clock_inputs >> index & 1 == 1 && input.value == controlling && input.view <= EMPTY
    };
    (decides(0) || decides(1)).then_some(output)
}

/// The inputs of a cell that a glitch can pass through.
pub fn unblocked<'a>(cell: &'a Cell, nets: &[Net]) -> &'a [NetId] {
    let [a, b, select] = cell.fanin.map(|net| nets[net as usize]);
    match cell.kind {
        Kind::And | Kind::Nand if a.holds(FALSE) || b.holds(FALSE) => &[],
        Kind::Or | Kind::Nor if a.holds(TRUE) || b.holds(TRUE) => &[],
        Kind::Mux if select.view == STEADY => std::slice::from_ref(&cell.fanin[select.value as usize]),
        _ if shut(cell, nets).is_some() => &[],
        _ if cell.kind.is_state() && b.value == TRUE => &cell.fanin[2..],
        _ if cell.kind.is_state() && b.value > TRUE => &cell.fanin[1..],
        _ => cell.operands(),
    }
}

/// Evaluate a cell, if it is a gate.
#[inline(always)]
pub fn gate<const GLITCH: bool>(cell: &Cell, nets: &[Net], tables: &mut Tables) -> Option<Net> {
    if GLITCH && cell.clock_inputs != 0 {
        if let Some(value) = shut(cell, nets) {
            return Some(Net { value, view: EMPTY });
        }
    }
    let Tables { graph, views, .. } = tables;
    let (a, b) = (nets[cell.fanin[0] as usize], nets[cell.fanin[1] as usize]);
    let mut join = |x, y| if GLITCH { views.union(x, y) } else { EMPTY };
    let negate = Lit::from(matches!(cell.kind, Kind::Not | Kind::Nand | Kind::Nor | Kind::Xnor));
    let Net { value, view } = match cell.kind {
        Kind::Buf | Kind::Not => a,
        Kind::And | Kind::Nand if GLITCH && (a.holds(FALSE) || b.holds(FALSE)) => {
            Net { value: FALSE, view: STEADY }
        }
        Kind::Or | Kind::Nor if GLITCH && (a.holds(TRUE) || b.holds(TRUE)) => {
            Net { value: TRUE, view: STEADY }
        }
        Kind::And | Kind::Nand => Net { value: graph.and(a.value, b.value), view: join(a.view, b.view) },
        Kind::Or | Kind::Nor => Net { value: graph.or(a.value, b.value), view: join(a.view, b.view) },
        Kind::Xor | Kind::Xnor => Net { value: graph.xor(a.value, b.value), view: join(a.view, b.view) },
        Kind::Mux => match nets[cell.fanin[2] as usize] {
            Net { value, view: STEADY } if GLITCH => [a, b][value as usize],
            select => {
                let data = join(a.view, b.view);
                Net { value: graph.mux(select.value, a.value, b.value), view: join(data, select.view) }
            }
        },
        _ => return None,
    };
    Some(Net { value: value ^ negate, view })
}
