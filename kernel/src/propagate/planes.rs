//! What is known of 32 nets without looking at a label, and the rules of `gate` for 32 gates at once.

use wide::u32x4;

use super::gate::Net;
use super::views::{EMPTY, STEADY};
use crate::graph::TRUE;
use crate::layers::{Bundle, Lanes, LANES};

/// Each field has a bit for each net. A net that is not `symbolic` is unlabelled, and its first two bits
/// are its state.
#[derive(Clone, Copy, Default)]
pub struct Planes {
    /// At an output, this is 0 for a symbolic net.
    pub value: Lanes,
    /// The net is symbolic, or the model has glitches and the net is not steady. So it blocks nothing.
    pub restless: Lanes,
    /// The net may have a label in its value or in its view. It may also have none.
    pub symbolic: Lanes,
    /// The net may have changed in this step.
    pub fresh: Lanes,
}

impl Planes {
    pub fn symbolic(lanes: Lanes) -> Self {
        Planes { value: 0, restless: lanes, symbolic: lanes, fresh: 0 }
    }

    /// The planes that have `net` in one lane, where `None` is a symbolic net.
    #[inline]
    pub fn of<const GLITCH: bool>(net: Option<Net>, lane: usize) -> Self {
        match net {
            Some(Net { value, view }) if value <= TRUE && (!GLITCH || view <= EMPTY) => {
                let restless = Lanes::from(GLITCH && view != STEADY) << lane;
                Planes { value: value << lane, restless, symbolic: 0, fresh: 0 }
            }
            _ => Planes::symbolic(1 << lane),
        }
    }

    /// The net in one lane, unless it is symbolic.
    #[inline]
    pub fn net(&self, lane: usize) -> Option<Net> {
        (self.symbolic >> lane & 1 == 0)
            .then_some(Net { value: self.value >> lane & 1, view: self.restless >> lane & 1 })
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(Lanes) -> Lanes) -> Self {
        self.zip(self, |lanes, _| change(lanes))
    }

    #[inline(always)]
    pub fn zip(self, other: Planes, combine: impl Fn(Lanes, Lanes) -> Lanes) -> Self {
        Planes {
            value: combine(self.value, other.value),
            restless: combine(self.restless, other.restless),
            symbolic: combine(self.symbolic, other.symbolic),
            fresh: combine(self.fresh, other.fresh),
        }
    }
}

/// `Planes` in one vector, so that one operation handles them all.
#[derive(Clone, Copy, Default)]
pub struct Packed(u32x4);

/// For each lane, its bit in all planes.
static ONLY_LANE: [u32x4; LANES] = {
    let mut masks = [u32x4::ZERO; LANES];
    let mut lane = 0;
    while lane < LANES {
        masks[lane] = u32x4::new([1 << lane; 4]);
        lane += 1;
    }
    masks
};

impl Packed {
    #[inline(always)]
    pub fn of(Planes { value, restless, symbolic, fresh }: Planes) -> Self {
        Packed(u32x4::new([value, restless, symbolic, fresh]))
    }

    #[inline(always)]
    pub fn planes(&self) -> Planes {
        let [value, restless, symbolic, fresh] = self.0.to_array();
        Planes { value, restless, symbolic, fresh }
    }

    /// The bits of one lane, in all lanes.
    #[inline(always)]
    pub fn spread(self, lane: usize) -> Self {
        Packed((self.0 & ONLY_LANE[lane]).cmp_eq(ONLY_LANE[lane]))
    }

    /// Flip the bits that `flips` has in these lanes.
    #[inline(always)]
    pub fn flip(&mut self, flips: Packed, lanes: Lanes) {
        self.0 ^= flips.0 & u32x4::splat(lanes);
    }

    #[inline(always)]
    pub fn add_fresh(&mut self, lanes: Lanes) {
        self.0 |= u32x4::new([0, 0, 0, lanes]);
    }

    #[inline(always)]
    pub fn clear_fresh(&mut self) {
        self.0 &= u32x4::new([!0, !0, !0, 0]);
    }
}

/// The outputs of a bundle of gates. One is `fresh` if a fresh input gets through to it.
#[inline(always)]
pub fn gates<const GLITCH: bool>(bundle: &Bundle, [a, b, select]: [Planes; 3]) -> Planes {
    let Bundle { ands, muxes, inverts_output, .. } = *bundle;
    let may_be_one = |input: Planes| input.value | input.restless;
    let unblocked = !ands | may_be_one(a) & may_be_one(b);
    // A gate that is no MUX has a steady 0 for its select.
    let passes_a = unblocked & (!select.value | select.restless);
    let passes_b = unblocked & (may_be_one(select) | !muxes);
    let passed = |plane: fn(Planes) -> Lanes| plane(a) & passes_a | plane(b) & passes_b | plane(select);

    let mut symbolic = passed(|input| input.symbolic);
    let difference = a.value ^ b.value;
    if !GLITCH {
        let has_a_choice = difference | a.symbolic | b.symbolic;
        symbolic &= !muxes | has_a_choice;
    }
    let product = a.value & b.value;
    let choice = a.value ^ difference & select.value;
    let value = ands & product | muxes & choice | !(ands | muxes) & difference;
    Planes {
        value: (value ^ inverts_output) & !symbolic,
        restless: if GLITCH { passed(|input| input.restless) } else { symbolic },
        symbolic,
        fresh: passed(|input| input.fresh),
    }
}
