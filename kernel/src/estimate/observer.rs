//! Estimates whether some words, seen together, reveal a secret.

use std::sync::Arc;

use super::form::{Form, Origins, Row, Term, TERM_SLOTS};

/// Rows with independent masks, each with the word and the bit of a mask that no later row has.
type Basis = Vec<(Row, usize, u64)>;

/// What has been seen so far.
struct Knowledge<'a> {
    basis: Basis,
    forms: Vec<&'a Form>,
    /// The terms whose operands are among the forms.
    opened: Vec<&'a Arc<Term>>,
    /// The slots of the terms that no mask hides.
    bare_slots: u64,
    /// How many bits of each word count.
    width: usize,
}

impl<'a> Knowledge<'a> {
    fn new(width: usize) -> Self {
        Knowledge { basis: Vec::new(), forms: Vec::new(), opened: Vec::new(), bare_slots: 0, width }
    }

    /// Adds some words, and says whether all secrets are still hidden.
    fn hides_with(&mut self, forms: &'a [Form]) -> bool {
        forms.iter().all(|form| self.add(form)) && self.open_bare_terms()
    }

    fn add(&mut self, form: &'a Form) -> bool {
        let is_known = self.forms.iter().any(|known| Arc::ptr_eq(&known.rows, &form.rows));
        self.forms.push(form);
        is_known || form.rows.iter().take(self.width).all(|&row| self.add_row(row))
    }

    fn add_row(&mut self, mut row: Row) -> bool {
        for (known, word, bit) in &self.basis {
            if row.masks[*word] & bit != 0 {
                row.add(known);
            }
        }
        if let Some(word) = row.masks.iter().position(|&word| word != 0) {
            self.basis.push((row, word, 1 << row.masks[word].trailing_zeros()));
            return true;
        }
        self.bare_slots |= row.term_slots();
        row.secrets == 0
    }

    /// Gives the observer the operands of each bare term. A term that no form remembers counts as a secret.
    fn open_bare_terms(&mut self) -> bool {
        while let Some(slot) = self.closed_slot() {
            let mut terms = self.forms.iter().flat_map(|&form| &form.terms);
            let Some(term) = terms.find(|term| term.slot() == slot) else { return false };
            self.opened.push(term);
            if !term.operands.iter().all(|operand| self.add(operand)) {
                return false;
            }
        }
        true
    }

    fn closed_slot(&self) -> Option<usize> {
        let closed = self.opened.iter().fold(self.bare_slots, |slots, term| slots & !(1 << term.slot()));
        Some(closed.trailing_zeros() as usize).filter(|&slot| slot < TERM_SLOTS)
    }

    /// Says whether the secrets stay hidden wherever `probes` more are placed, each on one of the `places`.
    fn hides_with_any(&mut self, places: &[&'a Place], probes: usize) -> bool {
        probes == 0
            || places.iter().enumerate().all(|(index, place)| {
                let before = (self.basis.len(), self.forms.len(), self.opened.len(), self.bare_slots);
                let hides =
                    self.hides_with(&place.forms) && self.hides_with_any(&places[index + 1..], probes - 1);
                self.basis.truncate(before.0);
                self.forms.truncate(before.1);
                self.opened.truncate(before.2);
                self.bare_slots = before.3;
                hides
            })
    }
}

/// The words that one probe sees.
pub struct Place {
    forms: Vec<Form>,
    origins: Origins,
}

impl Place {
    pub fn new(forms: Vec<Form>) -> Self {
        let origins = forms.iter().fold(Origins::default(), |all, form| all.join(form.origins));
        Place { forms, origins }
    }

    fn is_bitwise(&self) -> bool {
        self.forms.iter().all(|form| form.is_bitwise)
    }
}

/// An observer has one probe to ask about, and `further_probes` to place on any of the `places`.
pub struct Observer {
    pub places: Vec<Place>,
    pub further_probes: usize,
}

impl Observer {
    /// How many of the `groups`, from the first on, its one probe can see together without learning a secret.
    pub fn harmless_groups(&self, groups: &[Place]) -> usize {
        let is_bitwise = groups.iter().chain(&self.places).all(Place::is_bitwise);
        let width = if is_bitwise { 1 } else { usize::MAX };
        let mut knowledge = Knowledge::new(width);
        let alone = groups.iter().take_while(|group| knowledge.hides_with(&group.forms)).count();
        if self.further_probes == 0 || self.hides(&groups[..alone], width) {
            return alone;
        }
        let counts: Vec<usize> = (1..alone).collect();
        counts.partition_point(|&count| self.hides(&groups[..count], width))
    }

    fn hides(&self, groups: &[Place], width: usize) -> bool {
        let Some(first) = groups.first() else { return true };
        let mut knowledge = Knowledge::new(width);
        // The older groups were harmless without the first, so only what bears on that one can matter.
        let related = groups.iter().filter(|group| group.origins.overlaps(&first.origins));
        let origins = related.fold(first.origins, |all, group| all.join(group.origins));
        let places: Vec<_> = self.places.iter().filter(|place| place.origins.overlaps(&origins)).collect();
        groups.iter().all(|group| knowledge.hides_with(&group.forms))
            && knowledge.hides_with_any(&places, self.further_probes)
    }
}
