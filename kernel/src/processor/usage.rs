//! Finds the labelled registers and words that a run does not read from some step on.

use rustc_hash::FxHashMap;

use super::places::Holder;

#[derive(Clone)]
pub struct Usage {
    /// For each holder that is not read so far, its labelled bits that are not overwritten yet.
    unread: FxHashMap<Holder, u32>,
}

impl Usage {
    pub fn new(labelled: impl Iterator<Item = (Holder, u32)>) -> Self {
        Usage { unread: labelled.collect() }
    }

    /// A probe sees whole words, so to read any bit of one is to read them all.
    pub fn note_read(&mut self, holder: Holder) {
        if self.unread.get(&holder).is_some_and(|&left| left != 0) {
            self.unread.remove(&holder);
        }
    }

    pub fn note_written(&mut self, holder: Holder, mask: u32) {
        self.unread.entry(holder).and_modify(|left| *left &= !mask);
    }

    /// They ascend.
    pub fn unread(&self) -> Vec<Holder> {
        let mut holders: Vec<Holder> = self.unread.keys().copied().collect();
        holders.sort_unstable();
        holders
    }
}
