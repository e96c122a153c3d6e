//! The trace of a whole run. A long one lies in a file, of which each reader holds only a window.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use super::trace::Trace;
use super::Fault;
use crate::netlist::{NetId, Netlist};

/// A window holds this many events at most, unless a single step has more.
const WINDOW_EVENTS: u64 = 1 << 15;
const EVENT_BYTES: usize = size_of::<u32>();

/// The events of a trace in a file.
pub struct Spool {
    pub file: File,
    /// The byte at which the first event lies.
    pub start: u64,
    pub offsets: Vec<u64>,
}

impl Spool {
    fn window_from(&self, first_step: usize) -> io::Result<Trace> {
        let later = &self.offsets[first_step..];
        let fitting = later.partition_point(|&offset| offset <= later[0] + WINDOW_EVENTS);
        let bounds = &later[..fitting.max(2).min(later.len())];
        let offsets: Vec<u64> = bounds.iter().map(|offset| offset - bounds[0]).collect();
        let mut bytes = vec![0; EVENT_BYTES * offsets[offsets.len() - 1] as usize];
        self.file.read_exact_at(&mut bytes, self.start + EVENT_BYTES as u64 * bounds[0])?;
        let event = |bytes: &[u8]| u32::from_ne_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
        Ok(Trace { events: bytes.chunks_exact(EVENT_BYTES).map(event).collect(), offsets })
    }
}

pub struct Tape {
    /// The steps from step 0 on that stay in memory. Without a spool, those are all.
    pub opening: Arc<Trace>,
    spool: Option<Spool>,
    pub starts_low: bool,
    /// The outputs that a test bench has read. A player keeps its `Readings` of them.
    pub read_outputs: Vec<NetId>,
}

impl Tape {
    pub fn in_memory(trace: Trace, starts_low: bool) -> Self {
        Tape { opening: Arc::new(trace), spool: None, starts_low, read_outputs: Vec::new() }
    }

    /// The spool's offsets must ascend, and there must be at least one.
    pub fn spooled(spool: Spool, starts_low: bool, netlist: &Netlist) -> Result<Self, Fault> {
        let opening = read(&spool, 0, netlist)?;
        Ok(Tape { spool: Some(spool), ..Tape::in_memory(opening, starts_low) })
    }

    pub fn steps(&self) -> usize {
        self.spool.as_ref().map_or(self.opening.steps(), |spool| spool.offsets.len() - 1)
    }
}

fn read(spool: &Spool, first_step: usize, netlist: &Netlist) -> Result<Trace, Fault> {
    let window = spool.window_from(first_step).map_err(|error| Fault::Unreadable(error.raw_os_error()))?;
    window.fits(netlist).then_some(window).ok_or(Fault::Unreadable(None))
}

/// The part of a tape that one reader is at.
#[derive(Clone, Default)]
pub struct Window {
    steps: Range<usize>,
    trace: Arc<Trace>,
}

impl Window {
    /// Move to a step of the tape. Returns a trace that holds it, and its index in that trace.
    pub fn seek(
        &mut self,
        tape: &Tape,
        step: usize,
        netlist: &Netlist,
    ) -> Result<(Arc<Trace>, usize), Fault> {
        let Some(spool) = &tape.spool else { return Ok((Arc::clone(&tape.opening), step)) };
        if !self.steps.contains(&step) {
            self.trace = Arc::new(read(spool, step, netlist)?);
            self.steps = step..step + self.trace.steps();
        }
        Ok((Arc::clone(&self.trace), step - self.steps.start))
    }
}
