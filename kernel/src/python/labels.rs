//! The labels of a run, as the Python side gives them.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::simulation::trace_for;
use super::{require, require_places};
use crate::graph::{Graph, Lit, Secret, NO_SECRET};
use crate::netlist::{NetId, Netlist};
use crate::propagate::declassify::{SharedWord, Visit};
use crate::propagate::labels::{Label, Unlabelling};
use crate::words::{width_of, Encoding};

/// A net, the first cycle of its label, and the first one after it.
type Place = (NetId, i64, i64);

/// Its family, modulus, whether its shares are signed, their minus signs, and the bits of all of them.
type SharingInput = (u32, u128, bool, Vec<bool>, Vec<Place>);

/// Its modulus, whether it is signed, and its bits.
type RandomWordInput = (u128, bool, Vec<Place>);

/// Its modulus, whether its shares are signed, their minus signs, and the flops of each.
type SharedWordInput = (u128, bool, Vec<bool>, Vec<Vec<NetId>>);

/// Its cycle, its fork, the events and offsets of its tail, and its words.
pub type VisitInput<'py> =
    (i64, i64, (PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, u64>), Vec<SharedWordInput>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct LabelInput<'py> {
    secrets: Vec<SharingInput>,
    random: Vec<Place>,
    random_words: Vec<RandomWordInput>,
    volatile: Vec<Place>,
    public: Vec<Place>,
    concrete: Vec<(i64, Vec<NetId>)>,
    marked: Vec<(i64, Vec<NetId>)>,
    declassified: Vec<VisitInput<'py>>,
}

fn encoding(modulus: u128, is_signed: bool, bits: usize) -> PyResult<Encoding> {
    require((2..=1 << 64).contains(&modulus) && width_of(modulus) <= bits, "a modulus does not fit")?;
    Ok(Encoding { modulus, is_signed })
}

/// The bits of a word that is uniform below its modulus, and independent of all else.
fn random_residue(graph: &mut Graph, modulus: u128) -> Vec<Lit> {
    let width = width_of(modulus);
    if modulus.is_power_of_two() {
        return (0..width).map(|_| graph.mask()).collect();
    }
    // One of two shares is such a word, as long as the other is nowhere to be seen.
    let mut bits = graph.sharing(Secret { name: NO_SECRET, modulus, subtracted: vec![false; 2] }, NO_SECRET);
    bits.truncate(width);
    bits
}

impl LabelInput<'_> {
    /// Make their variables. Returns the labels by their first cycle.
    pub fn declare(&self, graph: &mut Graph) -> PyResult<Vec<Label>> {
        let mut values: Vec<(Place, Option<Lit>)> = Vec::new();
        for (name, (family, modulus, is_signed, subtracted, places)) in (0..).zip(&self.secrets) {
            require(
                !subtracted.is_empty() && places.len() % subtracted.len() == 0,
                "a sharing is malformed",
            )?;
            let share_bits = places.len() / subtracted.len();
            let encoding = encoding(*modulus, *is_signed, share_bits)?;
            let bits =
                graph.sharing(Secret { name, modulus: *modulus, subtracted: subtracted.clone() }, *family);
            for (residue, places) in bits.chunks(width_of(*modulus)).zip(places.chunks(share_bits)) {
                let word = encoding.encode(graph, residue, share_bits);
                values.extend(places.iter().copied().zip(word.into_iter().map(Some)));
            }
        }
        values.extend(self.random.iter().map(|&place| (place, Some(graph.mask()))));
        for (modulus, is_signed, places) in &self.random_words {
            let encoding = encoding(*modulus, *is_signed, places.len())?;
            let residue = random_residue(graph, *modulus);
            let word = encoding.encode(graph, &residue, places.len());
            values.extend(places.iter().copied().zip(word.into_iter().map(Some)));
        }
        values.extend((0..).zip(&self.public).map(|(name, &place)| (place, Some(graph.public(name)))));
        values.extend(self.volatile.iter().map(|&place| (place, None)));
        let mut places: Vec<Place> = values.iter().map(|&(place, _)| place).collect();
        places.sort_unstable();
        require(
            places.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].2 <= pair[1].1),
            "a net has two labels",
        )?;
        values.sort_by_key(|&((_, first, _), _)| first);
        Ok(values.into_iter().map(|((net, first, end), value)| Label { net, value, first, end }).collect())
    }

    pub fn unlabellings(&self, netlist: &Netlist) -> PyResult<Vec<Unlabelling>> {
        let mut all = unlabellings(netlist, &self.concrete, false)?;
        all.extend(unlabellings(netlist, &self.marked, true)?);
        all.sort_by_key(|unlabelling| unlabelling.cycle);
        Ok(all)
    }

    pub fn visits(self, netlist: &Netlist) -> PyResult<Vec<Visit>> {
        let mut visits = Vec::new();
        for (cycle, fork, (events, offsets), inputs) in self.declassified {
            let mut words = Vec::new();
            for (modulus, is_signed, subtracted, shares) in inputs {
                require(!shares.is_empty() && shares.len() == subtracted.len(), "a sharing is malformed")?;
                require(shares.iter().all(|share| share.len() == shares[0].len()), "shares differ in size")?;
                require_places(netlist, shares.iter().flatten())?;
                let encoding = encoding(modulus, is_signed, shares[0].len())?;
                words.push(SharedWord { encoding, subtracted, shares });
            }
            require(fork <= cycle, "a value is declassified before it is looked for")?;
            visits.push(Visit { cycle, fork, tail: trace_for(netlist, events, offsets)?, words });
        }
        require(visits.is_sorted_by_key(|visit| visit.fork), "the visits are out of order")?;
        Ok(visits)
    }
}

pub fn unlabellings(
    netlist: &Netlist,
    by_cycle: &[(i64, Vec<NetId>)],
    is_marked: bool,
) -> PyResult<Vec<Unlabelling>> {
    require_places(netlist, by_cycle.iter().flat_map(|(_, nets)| nets))?;
    Ok(by_cycle
        .iter()
        .map(|(cycle, nets)| Unlabelling { cycle: *cycle, nets: nets.clone(), is_marked })
        .collect())
}
