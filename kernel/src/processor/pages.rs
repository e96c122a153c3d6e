//! An array whose copies share their pages until one of them is written, so a snapshot costs next to nothing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

const PAGE_WORDS: usize = 256;

#[derive(Clone, Serialize, Deserialize)]
pub struct Pages<T> {
    /// A page that was never written is `None`, and holds `blank` throughout.
    pages: Vec<Option<Arc<[T]>>>,
    blank: T,
}

impl<T: Clone> Pages<T> {
    pub fn new(words: usize, blank: T) -> Self {
        Pages { pages: vec![None; words.div_ceil(PAGE_WORDS)], blank }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &T {
        self.pages[index / PAGE_WORDS].as_ref().map_or(&self.blank, |page| &page[index % PAGE_WORDS])
    }

    #[inline]
    pub fn get_mut(&mut self, index: usize) -> &mut T {
        let page = &mut self.pages[index / PAGE_WORDS];
        let page = page.get_or_insert_with(|| vec![self.blank.clone(); PAGE_WORDS].into());
        &mut Arc::make_mut(page)[index % PAGE_WORDS]
    }

    /// Each word of the pages that were written, with its index.
    pub fn written(&self) -> impl Iterator<Item = (usize, &T)> {
        let pages = self.pages.iter().enumerate().filter_map(|(number, page)| Some((number, page.as_ref()?)));
        pages.flat_map(|(number, page)| (number * PAGE_WORDS..).zip(page.iter()))
    }

    pub fn written_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.pages.iter_mut().flatten().flat_map(|page| Arc::make_mut(page).iter_mut())
    }
}
