//! Gates that only pass on one of their inputs, since the others are constants that neither block nor show.
//!
//! Most gates near a label do that. A table that is derived from `gate` finds them without a branch.

use std::sync::LazyLock;

use super::gate::{gate, Net, Tables};
use super::views::STEADY;
use crate::graph::{Lit, FALSE, TRUE};
use crate::netlist::{Cell, Kind};

const GATES: [Kind; 9] =
    [Kind::Buf, Kind::Not, Kind::And, Kind::Or, Kind::Xor, Kind::Nand, Kind::Nor, Kind::Xnor, Kind::Mux];

/// An input is FALSE, TRUE or this. Under glitches, only a steady input is one of the first two.
const VARYING: Lit = 2;

#[derive(Clone, Copy)]
struct Passage {
    input: u8,
    negates: bool,
}

/// By the kind of cell, and by what each of its inputs is.
pub struct Passages([[Option<Passage>; 64]; Kind::Mux as usize + 1]);

impl Passages {
    pub fn of_model<const GLITCH: bool>() -> &'static Passages {
        static WITH_GLITCHES: LazyLock<Passages> = LazyLock::new(Passages::derive::<true>);
        static WITHOUT_GLITCHES: LazyLock<Passages> = LazyLock::new(Passages::derive::<false>);
        if GLITCH {
            &WITH_GLITCHES
        } else {
            &WITHOUT_GLITCHES
        }
    }

    fn derive<const GLITCH: bool>() -> Self {
        let (mut passages, mut tables) = (Passages([[None; 64]; Kind::Mux as usize + 1]), Tables::default());
        let examples: [[Net; 3]; 3] = std::array::from_fn(|_| {
            let label = tables.graph.mask();
            let steady = |value| Net { value, view: STEADY };
            [steady(FALSE), steady(TRUE), Net { value: label, view: tables.views.single(label) }]
        });
        for (kind, choice) in GATES.into_iter().flat_map(|kind| (0..27).map(move |choice| (kind, choice))) {
            let inputs = [examples[0][choice % 3], examples[1][choice / 3 % 3], examples[2][choice / 9]];
            let cell = Cell { kind, clock_inputs: 0, fanin: [0, 1, 2] };
            let output = gate::<GLITCH>(&cell, &inputs, &mut tables).expect("the cell is a gate");
            let is_passed =
                |input: &Net| input.value ^ output.value <= 1 && (!GLITCH || input.view == output.view);
            passages.0[kind as usize][row_of::<GLITCH>(inputs)] = inputs
                .iter()
                .position(is_passed)
                .map(|index| Passage { input: index as u8, negates: inputs[index].value != output.value });
        }
        passages
    }

    /// What `gate` gives, if that is an input or its complement.
    #[inline(always)]
    pub fn pass<const GLITCH: bool>(&self, cell: &Cell, nets: &[Net]) -> Option<Net> {
        let [a, b, c] = cell.fanin;
        let inputs = [nets[a as usize], nets[b as usize], nets[c as usize]];
        let passage =
            self.0[cell.kind as usize][row_of::<GLITCH>(inputs)].filter(|_| cell.clock_inputs == 0)?;
        let Net { value, view } = inputs[usize::from(passage.input)];
        Some(Net { value: value ^ Lit::from(passage.negates), view })
    }
}

#[inline(always)]
fn row_of<const GLITCH: bool>([a, b, c]: [Net; 3]) -> usize {
    let sort = |net: Net| {
        let view = if GLITCH { u64::from(net.view) } else { 0 };
        (view << 32 | u64::from(net.value)).min(VARYING.into()) as usize
    };
    sort(a) + 4 * (sort(b) + 4 * sort(c))
}
