//! Groups uniform bits into words modulo a power of two. Any grouping is sound, so it is a guess.

use rustc_hash::FxHashMap;

use super::has_words;
use crate::graph::{Graph, Node, NodeId};

/// A mask's place in the word that starts at mask `lowest`.
#[derive(Clone, Copy)]
pub struct Place {
    pub lowest: NodeId,
    pub bit: u32,
    pub modulus: u64,
}

/// The masks of a cone that seem to be added to shares.
///
/// The lowest bit of a sum is the XOR of the lowest bits of its terms, and the bits of a random word are
/// made in a row.
pub fn places_of_masks(graph: &Graph, cone: &[NodeId]) -> FxHashMap<NodeId, Place> {
    // The XORs of masks and lowest bits of shares, each with the modulus of such a share if it has one.
    let mut sums = FxHashMap::<NodeId, Option<u64>>::default();
    for &id in cone {
        match graph.node(id) {
            Node::Mask => _ = sums.insert(id, None),
            Node::Share { sharing, position } => {
                let secret = &graph.sharings[sharing as usize].secret;
                if has_words(secret) && secret.has_uniform_bits() && position % secret.width() == 0 {
                    sums.insert(id, Some(secret.modulus as u64));
                }
            }
            Node::Xor(a, b) => {
                if let (Some(&left), Some(&right)) = (sums.get(&(a >> 1)), sums.get(&(b >> 1))) {
                    sums.insert(id, left.or(right));
                }
            }
            _ => {}
        }
    }
    let mut places = FxHashMap::default();
    for &id in cone.iter().rev() {
        let Some(&Some(modulus)) = sums.get(&id) else { continue };
        match graph.node(id) {
            Node::Xor(a, b) => sums.extend([a, b].map(|lit| (lit >> 1, Some(modulus)))),
            Node::Mask => {
                for bit in 0..modulus.ilog2() {
                    places.entry(id + bit).or_insert(Place { lowest: id, bit, modulus });
                }
            }
            _ => {}
        }
    }
    places
}
