//! The sweep: removes masks from a view, highest rank first, without changing its distribution.
//!
//! The view is held as *rows*, each an XOR of *atoms*, and stored by column: every atom has the set of
//! rows that hold it. An atom is a node that is still to be expanded, a variable whose turn has come, or a
//! product of two operand rows. Atoms are taken by rank, and within a rank newest first. So a variable's
//! turn comes after that of every node above it, when all its occurrences are in sight, and a node is
//! expanded only if it holds the variable whose turn is next.
//!
//! A *coarse* sweep keeps no products. It gives the attacker both operands of each product that no mask has
//! hidden, which determine it. So it needs a row for each operand, not two for each product, and can only prove.

use rustc_hash::FxHashSet;

use super::rows::{Row, Rows};
use crate::graph::{Graph, Lit, Node, NodeId, UNKNOWN_PAST};

/// A coarse sweep gives up after so many operands. Fresh masks are then too far away to help.
const MOST_GIVEN: usize = 512;

#[derive(Clone, Copy)]
pub struct Pending<const W: usize> {
    /// The rank, and below it the node.
    key: u64,
    pub rows: Rows<W>,
}

impl<const W: usize> Pending<W> {
    fn node(&self) -> NodeId {
        self.key as NodeId
    }
}

#[derive(Clone, Copy)]
pub struct Product<const W: usize> {
    pub operands: [Row; 2],
    pub rows: Rows<W>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// A uniform bit. After a pivot, it is all that its home row holds.
    Mask { home: Option<Row> },
    /// A Boolean secret, of this sharing.
    Secret(u32),
    /// A bit of a sharing of which every share is in sight.
    Share { sharing: u32, position: u32 },
    /// A public bit, or a biased bit of a sharing that lacks a share.
    Harmless,
}

#[derive(Clone, Copy)]
pub struct Variable<const W: usize> {
    pub node: NodeId,
    pub role: Role,
    pub rows: Rows<W>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Outcome {
    Secure,
    /// Every node is expanded, and a secret is left.
    Stuck,
    /// There are too few rows, or a value of an unknown past is in sight.
    Full,
}

#[derive(Clone)]
pub struct Sweep<'g, const W: usize> {
    pub graph: &'g Graph,
    /// Ascending by key.
    pub pending: Vec<Pending<W>>,
    /// In the order of their expansion.
    pub products: Vec<Product<W>>,
    pub variables: Vec<Variable<W>>,
    /// The rows that hold the constant 1.
    pub ones: Rows<W>,
    /// Root `i` starts as row `i`.
    pub observed: Rows<W>,
    pub used: Rows<W>,
    /// Rows that are gone, though atoms still list them. They count as used until they are cleared.
    pub dropped: Rows<W>,
    /// Each time that an observed row was added to others.
    pub additions: Vec<(Row, Rows<W>)>,
    /// Whether to merge products over one condition, and whether that ever was possible.
    pub merge_pairs: bool,
    pub saw_pairs: bool,
    /// In a coarse sweep, the operands that the attacker has been given.
    pub given: Option<FxHashSet<NodeId>>,
}

impl<'g, const W: usize> Sweep<'g, W> {
    pub fn new(graph: &'g Graph, roots: &[Lit], merge_pairs: bool) -> Option<Self> {
        let sums = roots.iter().enumerate().map(|(row, &root)| (root, Rows::only(row)));
        (roots.len() <= 64 * W).then(|| Self::of_sums(graph, sums, merge_pairs))
    }

    /// The sweep of a view whose rows are sums. Each literal is given with the rows in which it stands.
    pub fn of_sums(graph: &'g Graph, sums: impl Iterator<Item = (Lit, Rows<W>)>, merge_pairs: bool) -> Self {
        let mut sweep = Sweep {
            graph,
            pending: Vec::with_capacity(32),
            products: Vec::new(),
            variables: Vec::new(),
            ones: Rows::NONE,
            observed: Rows::NONE,
            used: Rows::NONE,
            dropped: Rows::NONE,
            additions: Vec::new(),
            merge_pairs,
            saw_pairs: false,
            given: None,
        };
        for (lit, rows) in sums.filter(|(_, rows)| rows.any()) {
            sweep.observed |= rows;
            sweep.add(lit, rows);
        }
        sweep.used = sweep.observed;
        sweep
    }

    /// Finishes as a coarse sweep. Returns whether that proves the view.
    pub fn proves_coarsely(self) -> bool {
        Sweep { given: Some(FxHashSet::default()), ..self }.finish() == Outcome::Secure
    }

    /// Let the attacker observe a node, unless that is so already. `None` if there is no room for it.
    fn give(&mut self, node: NodeId) -> Option<()> {
        let given = self.given.as_mut().filter(|given| given.len() < 64 * W + MOST_GIVEN)?;
        if given.insert(node) {
            let row = self.new_row()?;
            self.observed.flip(row);
            self.add(node << 1, Rows::only(row));
        }
        Some(())
    }

    /// XOR a literal into some rows.
    #[inline]
    pub(super) fn add(&mut self, lit: Lit, rows: Rows<W>) {
        if lit & 1 == 1 {
            self.ones ^= rows;
        }
        let node = lit >> 1;
        if node == 0 {
            return;
        }
        let key = u64::from(self.graph.entry(node).rank) << 32 | u64::from(node);
        match self.pending.binary_search_by_key(&key, |atom| atom.key) {
            Ok(index) if self.pending[index].rows == rows => _ = self.pending.remove(index),
            Ok(index) => self.pending[index].rows ^= rows,
            Err(index) => self.pending.insert(index, Pending { key, rows }),
        }
    }

    pub fn finish(&mut self) -> Outcome {
        loop {
            if let Some(outcome) = self.advance() {
                return outcome;
            }
        }
    }

    /// Expand nodes up to the next variable, and give that its turn.
    pub fn advance(&mut self) -> Option<Outcome> {
        let known = self.variables.len();
        loop {
            let Some(mut atom) = self.pending.pop() else {
                self.clear_dropped();
                self.tidy(true);
                return Some(if self.is_secure() { Outcome::Secure } else { Outcome::Stuck });
            };
            atom.rows = atom.rows & !self.dropped;
            let (node, rows, entry) = (atom.node(), atom.rows, self.graph.entry(atom.node()));
            // The only node that holds a mask, and holds it linearly, is as good as that mask.
            let alone = self.pending.last().is_none_or(|next| next.key >> 32 < atom.key >> 32);
            match if entry.masked && alone { Node::Mask } else { entry.node } {
                _ if !rows.any() => {}
                Node::Xor(a, b) => [a, b].into_iter().for_each(|operand| self.add(operand, rows)),
                Node::And(a, b) if self.given.is_some() => {
                    if self.give(a >> 1).and_then(|()| self.give(b >> 1)).is_none() {
                        return Some(Outcome::Full);
                    }
                }
                Node::And(a, b) => {
                    let (Some(left), Some(right)) = (self.new_row(), self.new_row()) else {
                        return Some(Outcome::Full);
                    };
                    self.products.push(Product { operands: [left, right], rows });
                    self.add(a, Rows::only(left));
                    self.add(b, Rows::only(right));
                }
                // The common case, without a pass over the atoms: it hides one observed row.
                Node::Mask if rows.len() == 1 && (rows & self.observed).any() => {
                    self.observed ^= rows;
                    self.dropped |= rows;
                    if !self.observed.any() {
                        return Some(Outcome::Secure);
                    } else if self.dropped.len() >= self.observed.len() {
                        break;
                    }
                }
                Node::Mask => {
                    break self.variables.push(Variable { node, role: Role::Mask { home: None }, rows })
                }
                Node::Share { sharing, .. }
                    if self.graph.sharings[sharing as usize].secret.name == UNKNOWN_PAST =>
                {
                    // No mask whose turn is still to come can be trusted to hide it.
                    return Some(Outcome::Full);
                }
                // It counts as a secret once it has had its turn, so the signatures must first judge what is left.
                Node::Share { .. } if self.dropped.any() && self.graph.is_stand_in(node) => {
                    break self.pending.push(atom)
                }
                Node::Share { sharing, .. } => break self.take_sharing(sharing, atom),
                Node::Public { .. } | Node::False => {
                    break self.variables.push(Variable { node, role: Role::Harmless, rows })
                }
            }
        }
        let freed = self.clear_dropped();
        for index in known..self.variables.len() {
            self.merge_products_around(index);
            self.pivot(index);
        }
        self.tidy(freed);
        self.is_secure().then_some(Outcome::Secure)
    }

    fn clear_dropped(&mut self) -> bool {
        let dropped = std::mem::replace(&mut self.dropped, Rows::NONE);
        dropped.any().then(|| self.clear(dropped)).is_some()
    }

    /// Take rows out of every column, and free them.
    fn clear(&mut self, rows: Rows<W>) {
        (self.used, self.observed) = (self.used & !rows, self.observed & !rows);
        self.for_each_column(|column| *column = *column & !rows);
        self.evict(rows);
    }

    pub(super) fn new_row(&mut self) -> Option<Row> {
        (!self.used).first().inspect(|&row| self.used.flip(row))
    }

    /// All the bits of a sharing take their turn together. `last` is the highest of those in sight.
    fn take_sharing(&mut self, sharing: u32, last: Pending<W>) {
        let (first, secret) =
            (self.graph.sharings[sharing as usize].first, &self.graph.sharings[sharing as usize].secret);
        let start = self.pending.partition_point(|atom| atom.key < last.key >> 32 << 32 | u64::from(first));
        let known = self.variables.len();
        self.variables.extend(self.pending.drain(start..).chain([last]).map(|atom| Variable {
            node: atom.node(),
            role: Role::Share { sharing, position: atom.node() - first },
            rows: atom.rows,
        }));
        if self.release(sharing) || secret.modulus != 2 {
            return;
        }
        // The first share is the secret XOR the others, which are masks.
        let rows = self.variables[known].rows;
        self.variables[known].role = Role::Secret(sharing);
        for variable in &mut self.variables[known + 1..] {
            variable.role = Role::Mask { home: None };
            variable.rows ^= rows;
        }
    }

    /// If a share is out of sight, the others are independent of the secret: let them act so.
    fn release(&mut self, sharing: u32) -> bool {
        let secret = &self.graph.sharings[sharing as usize].secret;
        let position = |variable: &Variable<W>| match variable.role {
            Role::Share { sharing: owner, position } if owner == sharing => Some(position),
            _ => None,
        };
        if secret.is_complete(self.variables.iter().filter_map(position)) {
            return false;
        }
        for variable in self.variables.iter_mut().filter(|variable| position(variable).is_some()) {
            variable.role =
                if secret.has_uniform_bits() { Role::Mask { home: None } } else { Role::Harmless };
        }
        true
    }

    #[inline]
    pub fn for_each_column(&mut self, mut change: impl FnMut(&mut Rows<W>)) {
        self.pending.iter_mut().for_each(|atom| change(&mut atom.rows));
        self.products.iter_mut().for_each(|atom| change(&mut atom.rows));
        self.variables.iter_mut().for_each(|atom| change(&mut atom.rows));
        change(&mut self.ones);
    }

    /// XOR the atoms of row `source` into the rows `targets`.
    pub fn add_row(&mut self, source: Row, targets: Rows<W>) {
        self.for_each_column(|rows| {
            if rows.has(source) {
                *rows ^= targets;
            }
        });
    }

    /// The rows that hold a product that depends on one of `rows`.
    pub fn above(&self, rows: Rows<W>) -> Rows<W> {
        let mut above = Rows::NONE;
        while (rows & !self.observed).any() {
            let before = above;
            for product in self.products.iter().rev() {
                if product.operands.iter().any(|&row| rows.has(row) || above.has(row)) {
                    above |= product.rows;
                }
            }
            if above == before {
                break;
            }
        }
        above
    }

    /// Where a row is `mask ^ rest`, and `rest` does not depend on the mask, call that row the mask.
    fn pivot(&mut self, index: usize) -> bool {
        let Variable { role: Role::Mask { home: None }, rows, .. } = self.variables[index] else {
            return false;
        };
        let linear = rows & !self.above(rows);
        let mut operands = self.products.iter().flat_map(|product| product.operands);
        let Some(home) = (linear & self.observed).first().or_else(|| operands.find(|&row| linear.has(row)))
        else {
            return false;
        };
        // This empties the home row, and puts its rest in place of the mask everywhere else.
        self.add_row(home, rows);
        let mask = &mut self.variables[index];
        (mask.rows, mask.role) = (rows, Role::Mask { home: Some(home) });
        let others = (rows & self.observed) ^ Rows::only(home);
        if self.observed.has(home) && others.any() {
            mask.rows ^= others;
            self.additions.push((home, others));
        }
        true
    }

    /// Drop what no row holds any more. Returns whether rows were freed.
    fn prune(&mut self) -> bool {
        let mut freed = false;
        loop {
            let mut dead = Rows::NONE;
            self.products.retain(|product| {
                let alive = product.rows.any();
                if !alive {
                    product.operands.iter().for_each(|&row| dead.flip(row));
                }
                alive
            });
            for variable in &self.variables {
                match variable.role {
                    // An observed mask that nothing else reads says nothing.
                    Role::Mask { home: Some(home) }
                        if self.observed.has(home) && variable.rows == Rows::only(home) =>
                    {
                        dead.flip(home);
                    }
                    _ => {}
                }
            }
            if !dead.any() {
                break;
            }
            freed = true;
            self.clear(dead);
        }
        self.pending.retain(|atom| atom.rows.any());
        self.variables.retain(|atom| atom.rows.any());
        freed
    }

    /// Let the masks whose home is among `rows` pivot again.
    pub fn evict(&mut self, rows: Rows<W>) {
        for variable in &mut self.variables {
            if matches!(variable.role, Role::Mask { home: Some(home) } if rows.has(home)) {
                variable.role = Role::Mask { home: None };
            }
        }
    }

    /// Prune, and give masks another chance for as long as that frees rows.
    fn tidy(&mut self, mut retry: bool) {
        while self.prune() || retry {
            let mut checked = None;
            for index in 0..self.variables.len() {
                if let Role::Share { sharing, .. } = self.variables[index].role {
                    if checked.replace(sharing) != Some(sharing) {
                        self.release(sharing);
                    }
                }
            }
            retry = (0..self.variables.len()).fold(false, |any, index| self.pivot(index) | any);
        }
    }

    fn is_secure(&self) -> bool {
        !self.variables.iter().any(|variable| matches!(variable.role, Role::Secret(_) | Role::Share { .. }))
            && self.graph.lacks_shares(
                self.pending.iter().fold(0, |all, atom| all | self.graph.signature(atom.node())),
            )
    }
}
