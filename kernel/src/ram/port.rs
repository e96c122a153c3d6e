//! The nets of `cores/common/ram_macro.sv`, through which a netlist reaches the array.
//!
//! Labels and traces name a cell of the array as they name a flop: by a net's number. The cells take the
//! numbers after the netlist's own.

use super::{AddressMap, RequestBits, WORD_BITS};
use crate::netlist::NetId;

#[derive(Clone)]
pub struct Port {
    pub map: AddressMap,
    /// The flop that is set during an access. A probe on it is the probe on the array.
    pub probe: NetId,
    /// The flops that hold the request during its access.
    pub request: RequestBits<NetId>,
    /// What a write stores at the end of its access.
    pub write_data: [NetId; WORD_BITS],
    /// The flops that the array fills at the start of an access: for a read, and for a write.
    pub read_data: [NetId; WORD_BITS],
    pub replaced: [NetId; WORD_BITS],
}

impl Port {
    pub fn is_read(&self) -> NetId {
        self.request[self.request.len() - 1]
    }

    /// The flops other than `probe` that show an access. They are zero between accesses.
    pub fn flops(&self) -> impl Iterator<Item = NetId> + '_ {
        self.request.iter().chain(&self.read_data).chain(&self.replaced).copied()
    }
}
