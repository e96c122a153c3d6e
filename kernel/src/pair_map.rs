//! A map for what is made of two numbered things, such as a gate of two nodes or a union of two views.
//!
//! A run mostly combines things that it has just made, and each only once or twice. So the entries are kept
//! by the newer of the two. Those in use then stay in the processor's cache, however long the run is.

use rustc_hash::FxHashMap;

/// This many owners share one hash map for the entries that they have no room for.
const SHELF_OWNERS: usize = 1 << 10;

/// No value is 0, which marks a free place.
#[derive(Clone, Copy, Default)]
struct Place {
    partner: u32,
    value: u32,
}

#[derive(Clone, Default)]
pub struct PairMap {
    /// By owner, its first entries.
    places: Vec<[Place; 2]>,
    shelves: Vec<FxHashMap<(u32, u32), u32>>,
}

impl PairMap {
    #[inline]
    pub fn get(&self, owner: u32, partner: u32) -> Option<u32> {
        for place in self.places.get(owner as usize)? {
            if place.value == 0 {
                return None;
            }
            if place.partner == partner {
                return Some(place.value);
            }
        }
        self.shelves.get(owner as usize / SHELF_OWNERS)?.get(&(owner, partner)).copied()
    }

    /// The pair must be new, and the value other than 0.
    #[inline]
    pub fn insert(&mut self, owner: u32, partner: u32, value: u32) {
        let index = owner as usize;
        if index >= self.places.len() {
            self.places.resize((index + 1).next_multiple_of(32), Default::default());
        }
        match self.places[index].iter_mut().find(|place| place.value == 0) {
            Some(place) => *place = Place { partner, value },
            None => self.shelve(owner, partner, value),
        }
    }

    fn shelve(&mut self, owner: u32, partner: u32, value: u32) {
        let shelf = owner as usize / SHELF_OWNERS;
        if shelf >= self.shelves.len() {
            self.shelves.resize_with(shelf + 1, Default::default);
        }
        self.shelves[shelf].insert((owner, partner), value);
    }

    pub fn clear(&mut self) {
        self.places.clear();
        self.shelves.clear();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_holds_what_an_ordinary_map_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut map, mut expected) = (PairMap::default(), BTreeMap::new());
        for value in 1..40_000 {
            let (owner, partner) = (rng.u32(..5000), rng.u32(..8));
            assert_eq!(map.get(owner, partner), expected.get(&(owner, partner)).copied());
            expected.entry((owner, partner)).or_insert_with(|| {
                map.insert(owner, partner, value);
                value
            });
        }
    }
}
