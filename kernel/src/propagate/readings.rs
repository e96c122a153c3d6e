//! A digest of the outputs that a test bench reads, over all cycles of a run.
//!
//! A simulator's digest and a player's are equal if the gates have shown the bench what the simulator did.

use serde::{Deserialize, Serialize};

use crate::graph::{Lit, TRUE};
use crate::netlist::NetId;

/// It is odd, so that one wrong word always changes the digest.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Serialize, Deserialize)]
pub struct Readings {
    digest: u64,
    /// Whether every output so far was a 0 or a 1, and not a labelled value.
    is_concrete: bool,
}

impl Default for Readings {
    fn default() -> Self {
        Readings { digest: MULTIPLIER, is_concrete: true }
    }
}

impl Readings {
    pub fn add_word(&mut self, word: u32) {
        let product = (self.digest ^ u64::from(word)).wrapping_mul(MULTIPLIER);
        self.digest = product ^ product >> 32;
    }

    /// Add the outputs at the end of a cycle, 32 to a word.
    pub fn add_cycle(&mut self, outputs: &[NetId], value_of: impl Fn(NetId) -> Lit) {
        if !self.is_concrete {
            return;
        }
        for nets in outputs.chunks(32) {
            let (mut word, mut any_value) = (0, 0);
            for &net in nets.iter().rev() {
                let value = value_of(net);
                word = word << 1 | value & 1;
                any_value |= value;
            }
            self.is_concrete &= any_value <= TRUE;
            self.add_word(word);
        }
    }

    /// There is no digest once an output has held a labelled value.
    pub fn digest(&self) -> Option<u64> {
        self.is_concrete.then_some(self.digest)
    }
}
