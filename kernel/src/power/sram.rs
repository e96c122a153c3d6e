//! The array of an SRAM macro in many runs at once, each of which may access another word.

use std::array::from_fn;

use super::lanes::{Counter, Lanes, NONE};
use crate::netlist::NetId;
use crate::ram::port::Port;
use crate::ram::words::{Bit, Words};
use crate::ram::{Request, RequestBits, WORD_BITS};

impl Bit for Lanes {
    fn constant(level: bool) -> Lanes {
        Lanes::all(level)
    }
}

/// Each distinct request that reads or writes, with the lanes that make it.
fn requests(bits: RequestBits<Lanes>) -> Vec<(Request, Lanes)> {
    let (mut requests, mut left) = (Vec::new(), !NONE);
    while let Some(word) = left.0.iter().position(|&lanes| lanes != 0) {
        let lane = left.0[word].trailing_zeros();
        let levels = bits.map(|bit| bit.0[word] >> lane & 1 == 1);
        let alike =
            bits.iter().zip(levels).fold(left, |alike, (&bit, level)| alike & (bit ^ Lanes::all(!level)));
        left = left & !alike;
        requests.push((Request::from_bits(levels), alike));
    }
    requests.retain(|(request, _)| request.is_read || request.is_write());
    requests
}

/// End the access that the port shows in `values`. Returns how many cells toggle in each lane.
pub fn write(words: &mut Words<Lanes>, port: &Port, values: &[Lanes]) -> Counter {
    let mut toggles = Counter::default();
    for (request, lanes) in requests(port.request.map(|net| values[net as usize])) {
        let Some(index) = port.map.index_of(request.address).filter(|_| request.is_write()) else { continue };
        let mut word = words.get(index);
        for bit in (0..WORD_BITS).filter(|&bit| request.writes_bit(bit)) {
            let new = lanes.choose(word[bit], values[port.write_data[bit] as usize]);
            toggles.add(word[bit] ^ new);
            word[bit] = new;
        }
        words.set(index, word);
    }
    toggles
}

/// Begin the access that the port shows in `values`. Returns the flops that the array fills, with their values.
pub fn read(words: &Words<Lanes>, port: &Port, values: &[Lanes]) -> Vec<(NetId, Lanes)> {
    let (mut read_data, mut replaced) = ([NONE; WORD_BITS], [NONE; WORD_BITS]);
    for (request, lanes) in requests(port.request.map(|net| values[net as usize])) {
        let Some(index) = port.map.index_of(request.address) else { continue };
        let word = words.get(index);
        let target = if request.is_read { &mut read_data } else { &mut replaced };
        *target = from_fn(|bit| lanes.choose(target[bit], word[bit]));
    }
    port.read_data.into_iter().zip(read_data).chain(port.replaced.into_iter().zip(replaced)).collect()
}
