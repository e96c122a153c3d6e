//! Counts the outcomes of a view, 64 rows of its truth table at a time. An outcome is a value for each root.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Up to this many roots, the lanes of one outcome are counted together, and its number is its bits.
const FEW_ROOTS: usize = 8;

/// Pairs of an outcome's number and how often it occurs, ascending.
pub type Histogram = Vec<(u32, u32)>;

pub struct Outcomes {
    roots: usize,
    /// With many roots, the bits of each outcome in turn, in whole words.
    words: Vec<u64>,
    numbers: HashTable<u32>,
    /// By outcome, since the last histogram.
    counts: Vec<u32>,
    counted: Vec<u32>,
    /// For each 64 roots, their bits by lane.
    by_lane: Vec<[u64; 64]>,
}

impl Outcomes {
    pub fn new(roots: usize) -> Self {
        Outcomes {
            roots,
            words: Vec::new(),
            numbers: HashTable::new(),
            counts: vec![0; if roots <= FEW_ROOTS { 1 << roots } else { 0 }],
            counted: Vec::new(),
            by_lane: vec![[0; 64]; roots.div_ceil(64)],
        }
    }

    /// About how many words the outcomes take.
    pub fn size(&self) -> usize {
        self.counts.len() + self.words.len()
    }

    /// Count the outcome of each of these lanes.
    pub fn count(&mut self, roots: &[u64], lanes: u64) {
        if self.roots <= FEW_ROOTS {
            self.count_together(roots, lanes, 0);
        } else {
            self.count_each(roots, lanes);
        }
    }

    /// The lanes agree on all the roots behind these, which have the bits of `higher`.
    fn count_together(&mut self, roots: &[u64], lanes: u64, higher: u32) {
        match roots {
            _ if lanes == 0 => {}
            [] => self.add(higher, lanes.count_ones()),
            [lower @ .., root] => {
                self.count_together(lower, lanes & !root, higher << 1);
                self.count_together(lower, lanes & root, higher << 1 | 1);
            }
        }
    }

    fn count_each(&mut self, roots: &[u64], lanes: u64) {
        for (matrix, roots) in self.by_lane.iter_mut().zip(roots.chunks(64)) {
            matrix.fill(0);
            matrix[..roots.len()].copy_from_slice(roots);
            transpose(matrix);
        }
        for lane in (0..64).filter(|lane| lanes >> lane & 1 == 1) {
            let outcome = self.number_of(lane);
            self.add(outcome, 1);
        }
    }

    fn number_of(&mut self, lane: usize) -> u32 {
        let Outcomes { words, numbers, counts, by_lane, .. } = self;
        let (start, fresh) = (words.len(), counts.len() as u32);
        words.extend(by_lane.iter().map(|matrix| matrix[lane]));
        let words_of = |number: u32| &words[number as usize * by_lane.len()..][..by_lane.len()];
        let hash_of = |number: &u32| FxBuildHasher.hash_one(words_of(*number));
        let is_same = |number: &u32| words_of(*number).iter().eq(words_of(fresh));
        let number = *numbers.entry(hash_of(&fresh), is_same, hash_of).or_insert(fresh).get();
        if number == fresh {
            counts.push(0);
        } else {
            words.truncate(start);
        }
        number
    }

    fn add(&mut self, outcome: u32, count: u32) {
        if self.counts[outcome as usize] == 0 {
            self.counted.push(outcome);
        }
        self.counts[outcome as usize] += count;
    }

    pub fn take_histogram(&mut self) -> Histogram {
        self.counted.sort_unstable();
        self.counted
            .drain(..)
            .map(|outcome| (outcome, std::mem::take(&mut self.counts[outcome as usize])))
            .collect()
    }

    /// The value of each root in an outcome.
    pub fn bits(&self, outcome: u32) -> Vec<u8> {
        let words = match self.roots {
            0..=FEW_ROOTS => &[outcome.into()],
            _ => &self.words[outcome as usize * self.by_lane.len()..],
        };
        (0..self.roots).map(|root| (words[root / 64] >> (root % 64) & 1) as u8).collect()
    }
}

/// Bit `j` of word `i` changes places with bit `i` of word `j`.
fn transpose(matrix: &mut [u64; 64]) {
    for (level, upper_bits) in super::table::LANE_BITS.into_iter().enumerate() {
        let distance = 1 << level;
        for (lows, highs) in matrix.chunks_exact_mut(2 * distance).map(|pair| pair.split_at_mut(distance)) {
            for (low, high) in lows.iter_mut().zip(highs) {
                let difference = (*low ^ *high << distance) & upper_bits;
                *low ^= difference;
                *high ^= difference >> distance;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn the_counts_are_those_of_the_single_lanes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for width in [0, 1, 8, 9, 64, 65, 130] {
            let (mut outcomes, mut expected) = (Outcomes::new(width), BTreeMap::<Vec<u8>, u32>::new());
            let sources: Vec<usize> = (0..width).map(|root| rng.usize(..=root / 16)).collect();
            for _ in 0..20 {
                let words: [u64; 10] = std::array::from_fn(|_| rng.u64(..));
                let (roots, lanes): (Vec<u64>, _) =
                    (sources.iter().map(|&word| words[word]).collect(), words[9]);
                outcomes.count(&roots, lanes);
                for lane in (0..64).filter(|lane| lanes >> lane & 1 == 1) {
                    *expected
                        .entry(roots.iter().map(|root| (root >> lane & 1) as u8).collect())
                        .or_default() += 1;
                }
            }
            let histogram = outcomes.take_histogram();
            let found: BTreeMap<_, _> =
                histogram.iter().map(|&(number, count)| (outcomes.bits(number), count)).collect();
            assert_eq!((histogram.len(), found), (expected.len(), expected));
        }
    }
}
