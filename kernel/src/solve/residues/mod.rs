//! Arithmetic modulo q: finds the words in some views' logic, and reasons on those.
//!
//! A *word* is the residue of a linear form in shares and masks. At first only those are words. The gates
//! that a few words determine form a *region*. Where some of them are proved to be the bits of a
//! combination of those words, that is a new word, and the gates behind it no longer read the old ones.

mod claims;
mod comparison;
mod diagram;
mod forms;
mod guess;
mod masks;
mod prove;
mod region;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::forms::{hide_the_secrets, Form};
use self::masks::{places_of_masks, Place};
pub use self::prove::Proofs;
use self::region::{Gate, Reading, Region, MOST_WORDS};
use super::ladder::prove_quickly;
use crate::graph::{Copies, Graph, Lit, Node, NodeId, Secret, FALSE};

/// Up to this, the product of two residues and a third fit in 64 bits.
const LARGEST_MODULUS: u128 = 1 << 32;

fn has_words(secret: &Secret) -> bool {
    (3..=LARGEST_MODULUS).contains(&secret.modulus)
}

pub fn may_have_words(graph: &Graph) -> bool {
    graph.sharings.iter().any(|sharing| has_words(&sharing.secret))
}

struct Word {
    is_signed: bool,
    form: Form,
    /// The words that it was computed from. A share or a mask has none.
    sources: Support,
}

/// What a node is proved to be, or to be the complement of.
#[derive(Clone, Copy)]
enum Meaning {
    False,
    Bit { word: usize, bit: usize },
}

/// The words that determine a node, ascending. Smaller sets sort first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Support {
    count: usize,
    words: [u32; MOST_WORDS],
}

impl Support {
    fn words(&self) -> &[u32] {
        &self.words[..self.count]
    }

    fn of(meaning: Meaning) -> Self {
        match meaning {
            Meaning::False => Support::default(),
            Meaning::Bit { word, .. } => {
                let mut words = [0; MOST_WORDS];
                words[0] = word as u32;
                Support { count: 1, words }
            }
        }
    }

    fn has(&self, word: u32) -> bool {
        self.words().contains(&word)
    }

    fn without(mut self, word: u32) -> Self {
        if let Ok(place) = self.words().binary_search(&word) {
            self.words[place] = 0;
            self.words[place..self.count].rotate_left(1);
            self.count -= 1;
        }
        self
    }

    /// `None` if that is too many words.
    fn union(mut self, other: Self) -> Option<Self> {
        for &word in other.words() {
            if let Err(place) = self.words().binary_search(&word) {
                *self.words.get_mut(self.count)? = word;
                self.count += 1;
                self.words[place..self.count].rotate_right(1);
            }
        }
        Some(self)
    }
}

struct Entry {
    node: Node,
    /// What the node is proved to be, and whether it is the complement of that.
    meaning: Option<(Meaning, bool)>,
    /// `None` if it reads too many words, or a variable that is in no word.
    support: Option<Support>,
    readers: Vec<NodeId>,
    /// How many views and gates need it. A gate with a meaning needs nothing.
    uses: u32,
}

/// A copy of the logic under some views, with the words that have been found in it.
pub struct Residues {
    entries: Vec<Entry>,
    secrets: FxHashMap<u32, Secret>,
    views: Vec<Vec<Lit>>,
    words: Vec<Word>,
    /// The gates that are still to be read, by the support that they had when they were listed.
    waiting: BTreeMap<Support, Vec<NodeId>>,
}

impl Residues {
    /// `None` if the views read no arithmetic share, and no mask below a modulus.
    pub fn under(graph: &Graph, views: &[Vec<Lit>]) -> Option<Self> {
        if !may_have_words(graph) {
            return None;
        }
        let constant = Entry {
            node: Node::False,
            meaning: Some((Meaning::False, false)),
            support: Some(Support::default()),
            readers: Vec::new(),
            uses: 0,
        };
        let mut residues = Residues {
            entries: vec![constant],
            secrets: FxHashMap::default(),
            views: Vec::new(),
            words: Vec::new(),
            waiting: BTreeMap::new(),
        };
        let cone = graph.cone(views.iter().flatten().copied());
        let places = places_of_masks(graph, &cone);
        let (mut copies, mut first_words) = (Copies::default(), FxHashMap::default());
        for id in cone {
            let copy = residues.entries.len() as NodeId;
            let node = match graph.node(id) {
                Node::Xor(a, b) => Node::Xor(copies.of(a), copies.of(b)),
                Node::And(a, b) => Node::And(copies.of(a), copies.of(b)),
                variable => variable,
            };
            let meaning = residues.meaning_of_variable(graph, id, places.get(&id), &mut first_words);
            let meaning = meaning.map(|meaning| (meaning, false));
            residues.entries.push(Entry { node, meaning, support: None, readers: Vec::new(), uses: 0 });
            for operand in residues.operands(copy).into_iter().flatten() {
                residues.entries[operand as usize >> 1].readers.push(copy);
                residues.entries[operand as usize >> 1].uses += 1;
            }
            residues.update_support(copy);
            copies.set(id, copy << 1);
        }
        residues.views =
            views.iter().map(|view| view.iter().map(|&root| copies.of(root)).collect()).collect();
        for &root in residues.views.iter().flatten() {
            residues.entries[root as usize >> 1].uses += 1;
        }
        (!residues.words.is_empty()).then_some(residues)
    }

    /// The bit of a word that a share or a mask is. `first_words` holds such words by their lowest node.
    fn meaning_of_variable(
        &mut self,
        graph: &Graph,
        id: NodeId,
        place: Option<&Place>,
        first_words: &mut FxHashMap<NodeId, usize>,
    ) -> Option<Meaning> {
        let (bit, form) = match graph.node(id) {
            Node::Mask => place.map(|place| (place.bit, Form::of_masks(place.lowest, place.modulus)))?,
            Node::Share { sharing, position } => {
                let secret = &graph.sharings[sharing as usize].secret;
                if !has_words(secret) {
                    self.secrets.entry(sharing).or_insert_with(|| secret.clone());
                    return None;
                }
                (position % secret.width(), Form::of_share(secret, sharing, position / secret.width()))
            }
            _ => return None,
        };
        let word = *first_words.entry(id - bit).or_insert_with(|| {
            self.words.push(Word { is_signed: false, form, sources: Support::default() });
            self.words.len() - 1
        });
        Some(Meaning::Bit { word, bit: bit as usize })
    }

    fn entry(&self, id: NodeId) -> &Entry {
        &self.entries[id as usize]
    }

    fn operands(&self, id: NodeId) -> Option<[Lit; 2]> {
        match self.entry(id).node {
            Node::Xor(a, b) | Node::And(a, b) => Some([a, b]),
            _ => None,
        }
    }

    /// The support of a gate whose operands have these. A word that the others determine is left out, and
    /// two functions of one word give way to that word. A proof would take them for independent.
    fn joined(&self, left: Support, right: Support) -> Option<Support> {
        if left == right {
            return Some(left);
        }
        let all = left.union(right)?;
        let sources_of = |word: u32| self.words[word as usize].sources;
        let mut support = all;
        for &word in all.words().iter().rev() {
            let (sources, others) = (sources_of(word), support.without(word));
            let is_determined = sources.count > 0 && sources.words().iter().all(|&source| others.has(source));
            let has_sibling =
                sources.count == 1 && others.words().iter().any(|&other| sources_of(other) == sources);
            if is_determined || has_sibling {
                support = others.union(sources)?;
            }
        }
        Some(support)
    }

    /// Works out a node's support again, and returns whether it has changed.
    fn update_support(&mut self, id: NodeId) -> bool {
        let meaning = self.entry(id).meaning;
        let operands = self.operands(id).filter(|_| meaning.is_none());
        let support = match operands.map(|operands| operands.map(|lit| self.entry(lit >> 1).support)) {
            Some([Some(left), Some(right)]) => self.joined(left, right),
            _ => meaning.map(|(meaning, _)| Support::of(meaning)),
        };
        let has_changed = std::mem::replace(&mut self.entries[id as usize].support, support) != support;
        if let (Some(support), Some(_), true) = (support, operands, has_changed) {
            self.waiting.entry(support).or_default().push(id);
        }
        has_changed
    }

    /// Looks for words in one more region, the smallest first. Returns false if none is left.
    pub fn advance(&mut self, proofs: &mut Proofs) -> bool {
        let Some((support, mut gates)) = self.waiting.pop_first() else { return false };
        gates.retain(|&id| {
            let entry = self.entry(id);
            entry.support == Some(support) && entry.meaning.is_none() && entry.uses > 0
        });
        let Some((region, ids)) = self.region(support, &gates) else { return true };
        if let Some(reading) = proofs.read(region) {
            self.adopt(&reading, support, &ids);
            // The gates that still read these words may hold another.
            self.waiting.entry(support).or_default().extend(gates);
        }
        true
    }

    /// The nodes under some roots, ascending. The walk ends at each node that `is_last` picks.
    fn cone(&self, mut stack: Vec<NodeId>, is_last: impl Fn(&Entry) -> bool) -> Vec<NodeId> {
        let mut seen = FxHashSet::default();
        while let Some(id) = stack.pop() {
            if seen.insert(id) && !is_last(self.entry(id)) {
                stack.extend(self.operands(id).into_iter().flatten().map(|lit| lit >> 1));
            }
        }
        let mut cone = Vec::from_iter(seen);
        cone.sort_unstable();
        cone
    }

    /// Sorts a cone by depth, and then by a hash of each node's logic. Copies of one circuit then list their
    /// gates alike, in whatever order those were made.
    fn in_order_of_shape(&self, mut cone: Vec<NodeId>, input: impl Fn(&Entry) -> Option<Lit>) -> Vec<NodeId> {
        let mut keys = FxHashMap::<NodeId, (u32, u64)>::default();
        for &id in &cone {
            let (entry, input) = (self.entry(id), input(self.entry(id)));
            let key = match self.operands(id).filter(|_| input.is_none()) {
                Some(operands) => {
                    let [a, b] = operands.map(|lit| (keys[&(lit >> 1)], lit & 1));
                    let is_xor = matches!(entry.node, Node::Xor(..));
                    let (shallower, deeper) = (a.min(b), a.max(b));
                    let ((depth, _), _) = deeper;
                    (depth + 1, FxBuildHasher.hash_one((is_xor, shallower, deeper)))
                }
                None => (0, FxBuildHasher.hash_one(input)),
            };
            keys.insert(id, key);
        }
        cone.sort_by_cached_key(|id| keys[id]);
        cone
    }

    /// The region of some gates with one support, and the node of each of its gates.
    fn region(&self, support: Support, gates: &[NodeId]) -> Option<(Region, Vec<NodeId>)> {
        let words: Vec<&Word> = support.words().iter().map(|&word| &self.words[word as usize]).collect();
        let modulus = words.first()?.form.modulus;
        if gates.is_empty() || words.iter().any(|word| word.form.modulus != modulus) {
            return None;
        }
        let is_signed = words.iter().map(|word| word.is_signed).collect();
        let mut region = Region { modulus, is_signed, gates: Vec::new() };
        let (width, mut copies, mut ids) = (region.width(), Copies::default(), Vec::new());
        let input = |entry: &Entry| {
            let (meaning, is_negated) = entry.meaning?;
            let Meaning::Bit { word, bit } = meaning else { return Some(FALSE ^ Lit::from(is_negated)) };
            let place = support.words().binary_search(&(word as u32)).ok()?;
            Some(((1 + place * width + bit) as Lit) << 1 | Lit::from(is_negated))
        };
        let cone = self.cone(gates.to_vec(), |entry| input(entry).is_some());
        for id in self.in_order_of_shape(cone, input) {
            let entry = self.entry(id);
            let copy = match input(entry) {
                Some(input) => input,
                None => {
                    let mut operands = self.operands(id)?.map(|lit| copies.of(lit));
                    operands.sort_unstable();
                    let is_xor = matches!(entry.node, Node::Xor(..));
                    let is_own = entry.support == Some(support) && entry.meaning.is_none();
                    region.gates.push(Gate { is_xor, operands, is_own });
                    ids.push(id);
                    ((region.first_gate() + ids.len() - 1) as Lit) << 1
                }
            };
            copies.set(id, copy);
        }
        Some((region, ids))
    }

    /// Gives a region's gates their proved meanings, and the gates behind them their new supports.
    fn adopt(&mut self, reading: &Reading, sources: Support, ids: &[NodeId]) {
        let (word, modulus) = (self.words.len(), self.words[sources.words[0] as usize].form.modulus);
        let mut form = Form::zero(modulus);
        for (&source, &factor) in sources.words().iter().zip(&reading.combination.factors) {
            form.add_multiple(factor, &self.words[source as usize].form);
        }
        self.words.push(Word { is_signed: reading.combination.is_signed, form, sources });
        let mut changed = BTreeSet::new();
        for claim in &reading.claims {
            let (id, meaning) =
                (ids[claim.gate], claim.bit.map_or(Meaning::False, |bit| Meaning::Bit { word, bit }));
            if changed.insert(id) {
                if self.entry(id).uses > 0 {
                    self.release_operands(id);
                }
                self.entries[id as usize].meaning = Some((meaning, claim.is_negated));
            }
        }
        while let Some(id) = changed.pop_first() {
            if self.update_support(id) {
                changed.extend(&self.entry(id).readers);
            }
        }
    }

    /// Notes that a gate no longer needs its operands, and so on for each gate that nothing needs then.
    fn release_operands(&mut self, id: NodeId) {
        let mut stack = vec![id];
        while let Some(id) = stack.pop() {
            for operand in self.operands(id).into_iter().flatten() {
                let entry = &mut self.entries[operand as usize >> 1];
                entry.uses -= 1;
                if entry.uses == 0 && entry.meaning.is_none() {
                    stack.push(operand >> 1);
                }
            }
        }
    }

    /// Per view, whether the words that are known so far prove it.
    ///
    /// `in_haste`, a view is tried only if each of its gates reads nothing but a few words.
    pub fn proved(&self, in_haste: bool) -> Vec<bool> {
        let is_plain =
            |root: &Lit| self.entry(root >> 1).support.is_some() || self.operands(root >> 1).is_none();
        self.views.iter().map(|view| (!in_haste || view.iter().all(is_plain)) && self.proves(view)).collect()
    }

    /// The words that the view reads must hide their secrets together. The rest of the view must be secure
    /// even if the attacker chooses all that those words determine.
    fn proves(&self, view: &[Lit]) -> bool {
        let cone = self.cone(view.iter().map(|root| root >> 1).collect(), |entry| entry.support.is_some());
        let supports = cone.iter().filter_map(|&id| self.entry(id).support.as_ref());
        let words: BTreeSet<u32> = supports.flat_map(Support::words).copied().collect();
        if !hide_the_secrets(words.iter().map(|&word| self.words[word as usize].form.clone()).collect()) {
            return false;
        }
        let (mut graph, mut copies) = (Graph::default(), Copies::default());
        let mut shares: FxHashMap<u32, Vec<Lit>> = FxHashMap::default();
        for id in cone {
            let copy = match self.entry(id).node {
                _ if self.entry(id).support.is_some() => graph.public(id),
                Node::False | Node::Public { .. } => graph.public(id),
                Node::Mask => graph.mask(),
                Node::Share { sharing, position } => shares
                    .entry(sharing)
                    .or_insert_with(|| graph.sharing(self.secrets[&sharing].clone(), sharing))
                    [position as usize],
                Node::Xor(a, b) => graph.xor(copies.of(a), copies.of(b)),
                Node::And(a, b) => graph.and(copies.of(a), copies.of(b)),
            };
            copies.set(id, copy);
        }
        let roots: Vec<Lit> = view.iter().map(|&root| copies.of(root)).collect();
        prove_quickly(&graph, &roots).is_some()
    }
}
