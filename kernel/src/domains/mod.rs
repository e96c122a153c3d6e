//! Follows words modulo q without gates, by the share that each is made from.
//!
//! docs/reference/solver.md, under "Domains", argues why this is sound. Such a word keeps a *token* in place of
//! each labelled bit. Tokens are numbered above all literals, so memory and registers move them like any others,
//! but they never enter the graph. `tables` works out the words that depend on one mask and a few Boolean bits.

mod tables;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::graph::{Graph, Lit, Node, NodeId, Secret, NO_SECRET, TRUE, UNKNOWN_PAST};
use crate::processor::code::Operation;
use crate::processor::shadow::Bits;
use tables::{Source, TableId, Tables, MOST_SELECTORS};

const FIRST_TOKEN: Lit = 1 << 30;
const TOKENS_PER_WORD: Lit = 64;
const MOST_WORDS: usize = (Lit::MAX - FIRST_TOKEN) as usize / TOKENS_PER_WORD as usize;
/// A mask with a larger modulus gets no tables.
const LARGEST_MODULUS: u128 = 1 << 13;
/// The signature of an unknown word is that of a bare secret of this family.
const UNKNOWN_FAMILY: u32 = 63;

type Domain = u32;
type ImageId = usize;

/// What the tokens of one word stand for.
#[derive(Clone, Serialize, Deserialize)]
enum Word {
    /// A labelled share of this secret, as it is.
    Share { secret: u32, domain: Domain },
    /// Any function of the shares and the images of one domain.
    Within(Domain),
    /// A function of one image and of some nodes, its *selectors*.
    Tabled { image: ImageId, selectors: Vec<NodeId>, table: TableId },
    /// Any function of all that the run has read so far.
    Unknown,
}

/// A value below the modulus that is a permutation of one mask, whatever its selectors are.
#[derive(Clone, Serialize, Deserialize)]
struct Image {
    mask: usize,
    /// It gets one when it first *escapes*, by being joined with other labelled words.
    domain: Option<Domain>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Mask {
    modulus: usize,
    /// Those of its images that have escaped.
    domains: Vec<Domain>,
}

/// What a probe on one word can learn.
pub enum Exposure {
    Nothing,
    /// No more than it can from these nodes.
    Nodes(Vec<NodeId>),
    Unknown,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Domains {
    words: Vec<Word>,
    images: Vec<Image>,
    masks: Vec<Mask>,
    tables: Tables,
    /// The first token of each domain's `Word::Within`.
    within: FxHashMap<Domain, Lit>,
    /// The same for each share of each sharing of the graph.
    of_shares: FxHashMap<(u32, u32), Lit>,
    /// The secrets of which an operation has read a share.
    pub read_secrets: Vec<u32>,
}

pub fn is_token(bit: Lit) -> bool {
    bit >= FIRST_TOKEN
}

fn word_index(token: Lit) -> usize {
    ((token - FIRST_TOKEN) / TOKENS_PER_WORD) as usize
}

/// The indices of the words and the nodes that some bits hold, each once.
fn parts_of<'a>(bits: impl Iterator<Item = &'a Lit>) -> (Vec<usize>, Vec<NodeId>) {
    let (mut words, mut nodes) = (Vec::new(), Vec::new());
    for &bit in bits.filter(|&&bit| bit > TRUE) {
        if !is_token(bit) {
            nodes.push(bit >> 1);
        } else if words.last() != Some(&word_index(bit)) {
            words.push(word_index(bit));
        }
    }
    words.sort_unstable();
    words.dedup();
    nodes.sort_unstable();
    nodes.dedup();
    (words, nodes)
}

impl Domains {
    pub fn is_full(&self) -> bool {
        self.words.len() > MOST_WORDS / 2 || self.tables.is_full()
    }

    /// Returns the token for a bit of an arithmetic share or of a mask below a modulus, and other labels as they are.
    pub fn label(&mut self, graph: &Graph, label: Lit) -> Lit {
        // The encoding of a signed word has gates, which read only that word.
        let variable = graph.cone([label]).into_iter().next().map(|node| graph.node(node));
        let Some(Node::Share { sharing, position }) = variable else { return label };
        let secret = &graph.sharings[sharing as usize].secret;
        if secret.modulus == 2 {
            return label;
        }
        let (share, bit) = (position / secret.width(), position % secret.width());
        let first_token = match self.of_shares.get(&(sharing, share)) {
            Some(&token) => token,
            None => self.add_share(secret, share),
        };
        self.of_shares.insert((sharing, share), first_token);
        let is_plain = label & 1 == 0 && matches!(graph.node(label >> 1), Node::Share { .. });
        match self.words[word_index(first_token)] {
            Word::Tabled { image, .. } if !is_plain => {
                let domain = self.escape(image, None);
                self.token_within(domain)
            }
            _ => first_token + bit,
        }
    }

    fn add_share(&mut self, secret: &Secret, share: Domain) -> Lit {
        if secret.name == NO_SECRET && secret.modulus <= LARGEST_MODULUS {
            self.masks.push(Mask { modulus: secret.modulus as usize, domains: Vec::new() });
            self.add_image(self.masks.len() - 1)
        } else if secret.shares() > 1 {
            self.add(Word::Share { secret: secret.name, domain: share })
        } else {
            self.add(Word::Unknown)
        }
    }

    fn add(&mut self, word: Word) -> Lit {
        self.words.push(word);
        FIRST_TOKEN + (self.words.len() as Lit - 1) * TOKENS_PER_WORD
    }

    fn add_image(&mut self, mask: usize) -> Lit {
        self.images.push(Image { mask, domain: None });
        let table = self.tables.identity(self.masks[mask].modulus);
        self.add(Word::Tabled { image: self.images.len() - 1, selectors: Vec::new(), table })
    }

    fn token_within(&mut self, domain: Domain) -> Lit {
        let token = self.within.get(&domain).copied().unwrap_or_else(|| self.add(Word::Within(domain)));
        *self.within.entry(domain).or_insert(token)
    }

    /// An image takes the `wanted` domain if it can. No two images of one mask get the same one.
    fn escape(&mut self, image: ImageId, wanted: Option<Domain>) -> Domain {
        let Image { mask, domain } = &mut self.images[image];
        let taken = &mut self.masks[*mask].domains;
        *domain.get_or_insert_with(|| {
            let free = wanted.into_iter().chain(0..).find(|domain| !taken.contains(domain));
            taken.extend(free);
            free.expect("the domains have no end")
        })
    }

    fn domain_of(&self, word: usize) -> Option<Domain> {
        match self.words[word] {
            Word::Share { domain, .. } | Word::Within(domain) => Some(domain),
            Word::Tabled { image, ref selectors, .. } if selectors.is_empty() => self.images[image].domain,
            Word::Tabled { .. } | Word::Unknown => None,
        }
    }

    /// Returns the one domain of some words, if they have one. All their images escape.
    fn common_domain(&mut self, words: &[usize]) -> Option<Domain> {
        let mut wanted = words.iter().find_map(|&word| self.domain_of(word));
        for &word in words {
            if let Word::Tabled { image, .. } = self.words[word] {
                let domain = self.escape(image, wanted);
                wanted.get_or_insert(domain);
            }
        }
        wanted.filter(|_| words.iter().all(|&word| self.domain_of(word) == wanted))
    }

    /// If words depend on one image alone, returns that with their selectors and the `nodes`.
    ///
    /// Once a mask has escaped, a node may depend on it. So from then on, its images take no selectors.
    fn single_image(&self, words: &[usize], mut nodes: Vec<NodeId>) -> Option<(ImageId, Vec<NodeId>)> {
        let mut only = None;
        for &word in words {
            let Word::Tabled { image, selectors, .. } = &self.words[word] else { return None };
            if *only.get_or_insert(*image) != *image {
                return None;
            }
            nodes.extend(selectors);
        }
        nodes.sort_unstable();
        nodes.dedup();
        let image = only?;
        let has_escaped = !self.masks[self.images[image].mask].domains.is_empty();
        (nodes.is_empty() || !has_escaped).then_some((image, nodes))
    }

    pub fn exposure(&mut self, bits: &[Lit]) -> Exposure {
        let (words, nodes) = parts_of(bits.iter());
        if words.is_empty() {
            return Exposure::Nodes(nodes);
        }
        let has_nodes = !nodes.is_empty();
        match self.single_image(&words, nodes) {
            Some((_, selectors)) if selectors.is_empty() => Exposure::Nothing,
            Some((_, selectors)) => Exposure::Nodes(selectors),
            None if self.common_domain(&words).is_some() && !has_nodes => Exposure::Nothing,
            None => Exposure::Unknown,
        }
    }

    /// Returns the result of an operation on tokens. If it needs gates, this puts nodes in place of the tokens.
    pub fn operate(
        &mut self,
        graph: &mut Graph,
        operation: Operation,
        inputs: &mut [Bits],
    ) -> Option<Vec<Lit>> {
        let (words, nodes) = parts_of(inputs.iter().flat_map(|input| input.iter()));
        if words.is_empty() {
            return None;
        }
        self.note_read(&words);
        let has_nodes = !nodes.is_empty();
        let tabled = self.single_image(&words, nodes).filter(|(_, nodes)| nodes.len() <= MOST_SELECTORS);
        if let Some((image, selectors)) = tabled {
            return Some(self.tabulate(graph, operation, inputs, image, selectors));
        }
        if let Some(domain) = self.common_domain(&words).filter(|_| !has_nodes) {
            return Some(vec![self.token_within(domain); operation.bits as usize]);
        }
        inputs.iter_mut().for_each(|input| *input = as_unknown(graph, input));
        None
    }

    fn note_read(&mut self, words: &[usize]) {
        for &word in words {
            if let Word::Share { secret, domain } = self.words[word] {
                self.read_secrets.push(secret);
                self.words[word] = Word::Within(domain);
            }
        }
    }

    fn tabulate(
        &mut self,
        graph: &mut Graph,
        operation: Operation,
        inputs: &[Bits],
        image: ImageId,
        selectors: Vec<NodeId>,
    ) -> Vec<Lit> {
        // An unknown word that comes of this one must rank above all the variables under its selectors.
        selectors.iter().for_each(|&selector| _ = graph.use_operand(selector));
        let mask = self.images[image].mask;
        let sources =
            inputs.iter().map(|input| input.iter().map(|&bit| self.source(bit, &selectors)).collect());
        let sources = sources.collect();
        let id = self.tables.apply(operation, sources, self.masks[mask].modulus, selectors.len());
        let is_new_image = self.tables.get(id).is_permutation && !selectors.is_empty();
        let first_token = if is_new_image {
            self.add_image(mask)
        } else {
            self.add(Word::Tabled { image, selectors, table: id })
        };
        (0..operation.bits)
            .map(|bit| self.tables.get(id).constant(bit).unwrap_or(first_token + bit))
            .collect()
    }

    fn source(&self, bit: Lit, all_selectors: &[NodeId]) -> Source {
        let position = |node: &NodeId| all_selectors.binary_search(node).expect("it is a selector");
        if bit <= TRUE {
            return Source::Constant(bit == TRUE);
        } else if !is_token(bit) {
            return Source::Selector { position: position(&(bit >> 1)) as u8, is_negated: bit & 1 == 1 };
        }
        let Word::Tabled { selectors, table, .. } = &self.words[word_index(bit)] else {
            unreachable!("all the words have one image")
        };
        let own_selectors = selectors.iter().fold(0, |set, node| set | 1 << position(node));
        Source::Table { table: *table, bit: (bit % TOKENS_PER_WORD) as u8, own_selectors }
    }
}

/// Puts a new variable in place of each token. It ranks above all that the token may depend on.
fn as_unknown(graph: &mut Graph, bits: &Bits) -> Bits {
    if !bits.iter().any(|&bit| is_token(bit)) {
        return Bits::clone(bits);
    }
    let secret = Secret { name: UNKNOWN_PAST, modulus: 1 << bits.len(), subtracted: vec![false] };
    let variables = graph.sharing(secret, UNKNOWN_FAMILY);
    graph.use_operand(variables[0] >> 1);
    bits.iter().zip(variables).map(|(&bit, variable)| if is_token(bit) { variable } else { bit }).collect()
}
