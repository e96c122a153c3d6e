//! Boolean functions of the labelled bits, as one hash-consed graph of XORs and ANDs.
//!
//! Nodes are numbered in the order of their making, so a node is newer than its operands. Masks and
//! sharings are ranked in the order of their first use, and a gate has the highest rank in its cone.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::pair_map::PairMap;

pub type NodeId = u32;

/// A node, or its complement: `node << 1 | negated`. Node 0 is false.
pub type Lit = u32;
pub const FALSE: Lit = 0;
pub const TRUE: Lit = 1;

/// The rank of a mask or a share that no gate reads. Public bits have rank 0.
pub const UNUSED: u32 = u32::MAX;

/// The name of each sharing that only supplies a mask below a modulus, as its first share.
pub const NO_SECRET: u32 = u32::MAX;

/// The name of each bare secret that may also depend on every variable of a lower rank. Only a graph of the proof
/// by domains has such secrets, and only `proves_in_order` may judge its views.
pub const UNKNOWN_PAST: u32 = u32::MAX - 1;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Node {
    False,
    /// A uniform bit.
    Mask,
    /// A bit that the attacker chooses. `name` is the caller's.
    Public {
        name: u32,
    },
    /// Bit `position % width` of share `position / width`.
    Share {
        sharing: u32,
        position: u32,
    },
    /// Its operands are never negated.
    Xor(Lit, Lit),
    And(Lit, Lit),
}

/// A secret that is the signed sum of its shares. With one share, it is the bare secret.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Secret {
    /// The caller's number for it.
    pub name: u32,
    pub modulus: u128,
    /// Per share, whether it has a minus sign.
    pub subtracted: Vec<bool>,
}

impl Secret {
    pub fn shares(&self) -> u32 {
        self.subtracted.len() as u32
    }

    pub fn width(&self) -> u32 {
        u128::BITS - (self.modulus - 1).leading_zeros()
    }

    /// Whether the bits of a share are uniform, and so may serve as masks.
    pub fn has_uniform_bits(&self) -> bool {
        self.modulus.is_power_of_two()
    }

    /// Whether these positions, in ascending order, touch every share.
    pub fn is_complete(&self, positions: impl Iterator<Item = u32>) -> bool {
        let width = self.width();
        positions.fold(0, |next, position| next + u32::from(position / width == next)) == self.shares()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sharing {
    pub secret: Secret,
    /// The node of position 0; the others follow it.
    pub first: NodeId,
}

impl Sharing {
    /// The nodes of all its bits.
    pub fn nodes(&self) -> Range<usize> {
        self.first as usize..(self.first + self.secret.shares() * self.secret.width()) as usize
    }
}

/// A node, and a summary of its cone.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    pub node: Node,
    pub rank: u32,
    /// The shares in the cone, hashed to one bit each.
    pub signature: u64,
    /// Whether the node is the mask of its rank, XOR something of a lower rank.
    pub masked: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Graph {
    nodes: Vec<Entry>,
    ranks: u32,
    /// The signature of all the shares of a secret, for every secret.
    complete: Vec<u64>,
    pub sharings: Vec<Sharing>,
    /// Each gate, under its `key`. A graph that was read back lacks them until `with_known_gates`.
    #[serde(skip)]
    known: PairMap,
}

impl Default for Graph {
    fn default() -> Self {
        Graph {
            nodes: vec![Entry { node: Node::False, rank: 0, signature: 0, masked: false }],
            ranks: 0,
            complete: Vec::new(),
            sharings: Vec::new(),
            known: PairMap::default(),
        }
    }
}

impl Graph {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id as usize].node
    }

    #[inline]
    pub fn entry(&self, id: NodeId) -> &Entry {
        &self.nodes[id as usize]
    }

    #[inline]
    pub fn signature(&self, id: NodeId) -> u64 {
        self.nodes[id as usize].signature
    }

    /// Whether nodes with this joint signature surely lack a share of every secret.
    pub fn lacks_shares(&self, signature: u64) -> bool {
        self.complete.iter().all(|&all| signature & all != all)
    }

    /// The same for some nodes.
    #[inline]
    pub fn all_lack_shares(&self, nodes: &[NodeId]) -> bool {
        self.lacks_shares(nodes.iter().fold(0, |all, &node| all | self.signature(node)))
    }

    pub fn with_known_gates(mut self) -> Self {
        for (id, Entry { node, .. }) in (0..).zip(&self.nodes) {
            if let Node::Xor(a, b) | Node::And(a, b) = *node {
                let (owner, partner) = key(a.min(b), a.max(b), matches!(node, Node::Xor(..)));
                self.known.insert(owner, partner, id);
            }
        }
        self
    }

    /// Take in the nodes that `source` has gained since this was a copy of it. No gate may be added here.
    pub fn follow(&mut self, source: &Graph) {
        let known = self.len();
        self.nodes.extend_from_slice(&source.nodes[known..]);
        if self.sharings.len() != source.sharings.len() {
            self.sharings.clone_from(&source.sharings);
            self.complete.clone_from(&source.complete);
        }
        for entry in &source.nodes[known..] {
            let (Node::Xor(a, b) | Node::And(a, b)) = entry.node else { continue };
            for operand in [a as usize >> 1, b as usize >> 1] {
                if self.nodes[operand].rank == UNUSED {
                    let ranked = match self.nodes[operand].node {
                        Node::Share { sharing, .. } => self.sharings[sharing as usize].nodes(),
                        _ => operand..operand + 1,
                    };
                    self.nodes[ranked.clone()].copy_from_slice(&source.nodes[ranked]);
                }
            }
        }
    }

    fn push(&mut self, entry: Entry) -> Lit {
        assert!(self.nodes.len() < 1 << 29, "the node graph is full");
        self.nodes.push(entry);
        (self.nodes.len() as Lit - 1) << 1
    }

    pub fn mask(&mut self) -> Lit {
        self.push(Entry { node: Node::Mask, rank: UNUSED, signature: 0, masked: true })
    }

    pub fn public(&mut self, name: u32) -> Lit {
        self.push(Entry { node: Node::Public { name }, rank: 0, signature: 0, masked: false })
    }

    /// Make the bits of every share, by position. Secrets of one `family` share their signature bits.
    pub fn sharing(&mut self, secret: Secret, family: u32) -> Vec<Lit> {
        let (shares, width, sharing) = (secret.shares(), secret.width(), self.sharings.len() as u32);
        let bit = |share: u32| 1u64 << (family.wrapping_mul(shares).wrapping_add(share) % 64);
        let all = (0..shares).fold(0, |all, share| all | bit(share));
        if !self.complete.contains(&all) {
            self.complete.push(all);
        }
        self.sharings.push(Sharing { secret, first: self.len() as NodeId });
        let entry = |position| Entry {
            node: Node::Share { sharing, position },
            rank: UNUSED,
            signature: bit(position / width),
            masked: false,
        };
        (0..shares * width).map(|position| self.push(entry(position))).collect()
    }

    /// Make a bare secret that has the signature of the value that it stands for. `rebase::stand_ins` has the rules.
    ///
    /// It gets its rank at once, so that a sweep has taken the masks before it has to judge by the signature.
    pub fn stand_in(&mut self, name: u32, signature: u64) -> Lit {
        let node = Node::Share { sharing: self.sharings.len() as u32, position: 0 };
        let secret = Secret { name, modulus: 2, subtracted: vec![false] };
        self.sharings.push(Sharing { secret, first: self.len() as NodeId });
        self.ranks += 1;
        self.push(Entry { node, rank: self.ranks, signature, masked: false })
    }

    /// Any other bare secret has a whole secret in its signature.
    pub fn is_stand_in(&self, id: NodeId) -> bool {
        let Node::Share { sharing, .. } = self.node(id) else { return false };
        self.sharings[sharing as usize].secret.shares() == 1 && self.lacks_shares(self.signature(id))
    }

    /// The entry of a gate's operand. A variable gets its rank now: a use of one share is a use of all.
    #[inline]
    pub fn use_operand(&mut self, id: NodeId) -> Entry {
        if self.entry(id).rank == UNUSED {
            self.give_rank(id);
        }
        *self.entry(id)
    }

    fn give_rank(&mut self, id: NodeId) {
        self.ranks += 1;
        let bits = match self.node(id) {
            Node::Share { sharing, .. } => self.sharings[sharing as usize].nodes(),
            _ => id as usize..id as usize + 1,
        };
        self.nodes[bits].iter_mut().for_each(|entry| entry.rank = self.ranks);
    }

    #[inline]
    fn intern(&mut self, older: Lit, newer: Lit, node: Node) -> Lit {
        let (owner, partner) = key(older, newer, matches!(node, Node::Xor(..)));
        if let Some(id) = self.known.get(owner, partner) {
            return id << 1;
        }
        self.known.insert(owner, partner, self.nodes.len() as NodeId);
        let (a, b) = (self.use_operand(older >> 1), self.use_operand(newer >> 1));
        let top = if a.rank > b.rank { a } else { b };
        let masked = top.masked && a.rank != b.rank && matches!(node, Node::Xor(..));
        self.push(Entry { node, rank: top.rank, signature: a.signature | b.signature, masked })
    }

    #[inline]
    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        if a.min(b) <= TRUE || a ^ b <= 1 {
            return a ^ b;
        }
        match self.factor(a & !1, b & !1) {
            Some(sum) => sum ^ ((a ^ b) & 1),
            None => self.plain_xor(a, b),
        }
    }

    /// An XOR in which no products are merged.
    pub fn plain_xor(&mut self, a: Lit, b: Lit) -> Lit {
        if a.min(b) <= TRUE || a ^ b <= 1 {
            return a ^ b;
        }
        let (newer, older) = (a.max(b) & !1, a.min(b) & !1);
        let sum = match self.node(newer >> 1) {
            Node::Xor(x, y) if x == older => y,
            Node::Xor(x, y) if y == older => x,
            _ => self.intern(older, newer, Node::Xor(newer, older)),
        };
        sum ^ ((a ^ b) & 1)
    }

    /// The XOR of two products over one condition, as one product, so that a mask in both cancels:
    /// `p&x ^ p&y = p&(x^y)` and `p&x ^ ~p&y = p&(x^y) ^ y`.
    fn factor(&mut self, a: Lit, b: Lit) -> Option<Lit> {
        let (Node::And(s, t), Node::And(u, v)) = (self.node(a >> 1), self.node(b >> 1)) else { return None };
        let pairings = [(s, t, u, v), (s, t, v, u), (t, s, u, v), (t, s, v, u)];
        let (p, x, q, y) = pairings.into_iter().find(|&(p, _, q, _)| p ^ q <= 1)?;
        let difference = self.plain_xor(x, y);
        let product = self.and(p, difference);
        Some(if p == q { product } else { self.plain_xor(product, y) })
    }

    #[inline]
    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (older, newer) = (a.min(b), a.max(b));
        if older <= TRUE {
            return newer * older;
        }
        self.and_nodes(older, newer)
    }

    /// Besides the trivial cases, this recognises an XOR that was built from ANDs, so
    /// that masks stay linear in a restructured netlist.
    fn and_nodes(&mut self, older: Lit, newer: Lit) -> Lit {
        if older ^ newer <= 1 {
            return if older == newer { older } else { FALSE };
        }
        if let Node::Xor(x, y) = self.node(newer >> 1) {
            // Wherever the older one is 1, it is a constant within the newer one.
            if let Some(&(_, other)) = [(x, y), (y, x)].iter().find(|&&(same, _)| same ^ older <= 1) {
                return self.and(older, other ^ ((newer ^ older ^ 1) & 1));
            }
        }
        if let Node::And(x, y) = self.node(newer >> 1) {
            let negated = newer & 1 == 1;
            for (same, other) in [(x, y), (y, x)] {
                if same == older ^ 1 {
                    return if negated { older } else { FALSE };
                } else if same == older && !negated {
                    return newer;
                } else if same == older {
                    return self.product(older, other ^ 1);
                }
            }
            if let (Node::And(v, w), true) = (self.node(older >> 1), negated && older & 1 == 1) {
                if (v ^ 1, w ^ 1) == (x, y) {
                    return self.plain_xor(x, y);
                }
            }
        }
        self.product(older, newer)
    }

    /// An AND that is simplified only if it is trivial.
    pub fn plain_and(&mut self, a: Lit, b: Lit) -> Lit {
        if a.min(b) <= TRUE || a ^ b <= 1 {
            return self.and(a, b);
        }
        self.product(a, b)
    }

    fn product(&mut self, a: Lit, b: Lit) -> Lit {
        self.intern(a.min(b), a.max(b), Node::And(a.min(b), a.max(b)))
    }

    /// `a ^ b`, if that is a constant or an operand of `b`.
    pub fn known_xor(&self, a: Lit, b: Lit) -> Option<Lit> {
        match self.node(b >> 1) {
            _ if a ^ b <= 1 => Some(a ^ b),
            Node::Xor(x, y) if a & !1 == x || a & !1 == y => Some(x ^ y ^ a ^ (b & 1)),
            _ => None,
        }
    }

    /// `a & b`, if that takes no new node.
    pub fn known_and(&self, a: Lit, b: Lit) -> Option<Lit> {
        match (a.min(b), a.max(b)) {
            (constant @ (FALSE | TRUE), other) => Some(constant * other),
            (older, newer) => {
                let (owner, partner) = key(older, newer, false);
                self.known.get(owner, partner).map(|id| id << 1)
            }
        }
    }

    #[inline]
    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        self.and(a ^ 1, b ^ 1) ^ 1
    }

    /// In this form, a mask that both inputs carry stays linear in the result.
    #[inline]
    pub fn mux(&mut self, select: Lit, when_0: Lit, when_1: Lit) -> Lit {
        match (select, when_0, when_1) {
            (FALSE, ..) => when_0,
            (TRUE, ..) => when_1,
            (_, FALSE, _) => self.and(select, when_1),
            (_, _, FALSE) => self.and(select ^ 1, when_0),
            _ => {
                let difference = self.xor(when_0, when_1);
                let change = self.and(select, difference);
                self.xor(when_0, change)
            }
        }
    }

    /// Every node that `roots` depend on, themselves included and node 0 left out, oldest first.
    pub fn cone(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<NodeId> {
        let mut seen = FxHashSet::from_iter([0]);
        let mut stack: Vec<Lit> = roots.into_iter().collect();
        let mut cone = Vec::new();
        while let Some(lit) = stack.pop() {
            if seen.insert(lit >> 1) {
                cone.push(lit >> 1);
                if let Node::Xor(a, b) | Node::And(a, b) = self.node(lit >> 1) {
                    stack.extend([a, b]);
                }
            }
        }
        cone.sort_unstable();
        cone
    }

    /// How many nodes the roots depend on, counted up to `limit`.
    pub fn cone_size(&self, roots: &[Lit], limit: usize) -> usize {
        let (mut seen, mut stack) = (FxHashSet::default(), roots.to_vec());
        while let Some(lit) = stack.pop().filter(|_| seen.len() < limit) {
            if let (true, Node::Xor(a, b) | Node::And(a, b)) = (seen.insert(lit >> 1), self.node(lit >> 1)) {
                stack.extend([a, b]);
            }
        }
        seen.len()
    }

    /// The sharings that a cone touches, each with the positions that it touches, ascending.
    pub fn shares_in(&self, cone: &[NodeId]) -> Vec<(u32, Vec<u32>)> {
        let mut touched: Vec<(u32, Vec<u32>)> = Vec::new();
        for &id in cone {
            if let Node::Share { sharing, position } = self.node(id) {
                match touched.last_mut() {
                    Some((last, positions)) if *last == sharing => positions.push(position),
                    _ => touched.push((sharing, vec![position])),
                }
            }
        }
        touched
    }

    /// The sharings of which a cone touches every share.
    pub fn complete_in(&self, cone: &[NodeId]) -> impl Iterator<Item = &Sharing> {
        self.shares_in(cone).into_iter().filter_map(|(index, positions)| {
            let sharing = &self.sharings[index as usize];
            sharing.secret.is_complete(positions.into_iter()).then_some(sharing)
        })
    }

    /// Whether the roots' cone touches every share of some sharing. In a deep cone that shows early.
    pub fn reaches_a_secret(&self, roots: &[Lit]) -> bool {
        let (mut seen, mut stack) = (FxHashSet::default(), roots.to_vec());
        let mut touched = FxHashMap::<u32, BTreeSet<u32>>::default();
        while let Some(lit) = stack.pop() {
            match self.node(lit >> 1) {
                _ if !seen.insert(lit >> 1) => {}
                Node::Xor(a, b) | Node::And(a, b) => stack.extend([a.max(b), a.min(b)]),
                Node::Share { sharing, position } => {
                    let positions = touched.entry(sharing).or_default();
                    positions.insert(position);
                    if self.sharings[sharing as usize].secret.is_complete(positions.iter().copied()) {
                        return true;
                    }
                }
                _ => {}
            }
        }
        false
    }

    /// Copy node `id` of `source` here, if it is a mask or a public bit.
    pub fn copy_loose_variable(&mut self, source: &Graph, id: NodeId, copies: &mut Copies) {
        match source.node(id) {
            Node::Mask => copies.set(id, self.mask()),
            Node::Public { name } => copies.set(id, self.public(name)),
            _ => {}
        }
    }

    /// Copy the gates of `source`'s `cone` here. `copies` holds its variables, and gains its gates.
    pub fn copy_gates(&mut self, source: &Graph, cone: &[NodeId], copies: &mut Copies) {
        for &id in cone {
            let copy = match source.node(id) {
                Node::Xor(a, b) => self.xor(copies.of(a), copies.of(b)),
                Node::And(a, b) => self.and(copies.of(a), copies.of(b)),
                _ => continue,
            };
            copies.set(id, copy);
        }
    }

    /// Evaluate every gate on 64 assignments per word. `values` holds the variables, by node.
    pub fn evaluate<const N: usize>(&self, values: &mut [[u64; N]]) {
        for (id, Entry { node, .. }) in self.nodes.iter().enumerate() {
            let (Node::Xor(a, b) | Node::And(a, b)) = *node else { continue };
            let (x, y) = (value_of(values, a), value_of(values, b));
            let is_xor = matches!(node, Node::Xor(..));
            values[id] = std::array::from_fn(|i| if is_xor { x[i] ^ y[i] } else { x[i] & y[i] });
        }
    }
}

/// A gate's newer operand as a node, and all else that tells the gate from others.
#[inline]
fn key(older: Lit, newer: Lit, is_xor: bool) -> (NodeId, u32) {
    (newer >> 1, older << 2 | (newer & 1) << 1 | u32::from(is_xor))
}

#[inline]
pub fn value_of<const N: usize>(values: &[[u64; N]], lit: Lit) -> [u64; N] {
    let mut value = values[lit as usize >> 1];
    for word in &mut value {
        *word ^= u64::from(lit & 1).wrapping_neg();
    }
    value
}

/// What the nodes of one graph have become in another.
#[derive(Default)]
pub struct Copies(FxHashMap<NodeId, Lit>);

impl Copies {
    pub fn set(&mut self, id: NodeId, copy: Lit) {
        self.0.insert(id, copy);
    }

    pub fn has(&self, id: NodeId) -> bool {
        self.0.contains_key(&id)
    }

    pub fn of(&self, lit: Lit) -> Lit {
        if lit <= TRUE {
            return lit;
        }
        self.0[&(lit >> 1)] ^ (lit & 1)
    }

    /// Map a whole sharing of the source to `bits`.
    pub fn set_sharing(&mut self, sharing: &Sharing, bits: Vec<Lit>) {
        self.0.extend((sharing.first..).zip(bits));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATTERNS: [u64; 4] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];

    #[test]
    fn simplifications_keep_every_function() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut graph = Graph::default();
            let mut made = vec![(FALSE, 0)];
            made.extend(PATTERNS.map(|pattern| (graph.mask(), pattern)));
            for _ in 0..25 {
                let [(a, x), (b, y), (c, z)] = std::array::from_fn(|_| {
                    let (lit, table) = made[rng.usize(..made.len())];
                    [(lit, table), (lit ^ 1, !table)][rng.usize(..2)]
                });
                made.push(match rng.u8(..5) {
                    0 => (graph.xor(a, b), x ^ y),
                    1 => (graph.mux(a, b, c), !x & y | x & z),
                    _ => (graph.and(a, b), x & y),
                });
            }
            let mut values = vec![[0]; graph.len()];
            values[1..5].copy_from_slice(&PATTERNS.map(|pattern| [pattern]));
            graph.evaluate(&mut values);
            assert!(made.iter().all(|&(lit, table)| value_of(&values, lit) == [table]));
        }
    }

    #[test]
    fn an_xor_of_four_nands_is_an_xor() {
        let mut graph = Graph::default();
        let (a, b) = (graph.mask(), graph.mask());
        let both = graph.and(a, b) ^ 1;
        let (left, right) = (graph.and(a, both) ^ 1, graph.and(b, both) ^ 1);
        assert_eq!(graph.and(left, right) ^ 1, graph.xor(a, b));
    }
}
