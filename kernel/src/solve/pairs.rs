//! The sweep's rule for a mask that hides under two products with one condition, as in HPC2.
//!
//! With `w = x ^ p&(x^y)`, which is `y` where `p` holds and `x` elsewhere, `~p&x = w ^ p&w` and
//! `p&y = p&w`. A mask in both `x` and `y` cancels in `x^y`, and is then linear in `w`.
//!
//! Where a view holds both products, `w` and `p` determine them, and are much easier to sweep.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::{Row, Rows};
use super::sweep::{Product, Role, Sweep};
use crate::graph::{Graph, Lit, Node};

/// A view that determines another: with `w` and `p` for each pair of products, and with both operands
/// for any other product over such a `p`.
pub struct Widened {
    plain: Vec<Lit>,
    /// `p`, `x` and `y`.
    choices: Vec<[Lit; 3]>,
}

impl Widened {
    /// `None` if no two roots make a pair.
    pub fn of(graph: &Graph, roots: &[Lit]) -> Option<Self> {
        let factors = |root: Lit| match graph.node(root >> 1) {
            Node::And(a, b) => Some([(a, b), (b, a)]),
            _ => None,
        };
        let mut masked = FxHashMap::default();
        for &root in roots {
            let is_mask = |&(_, x): &(Lit, Lit)| graph.node(x >> 1) == Node::Mask;
            masked.extend(
                factors(root).into_iter().flatten().filter(is_mask).map(|(p, x)| ((p, x >> 1), (x, root))),
            );
        }
        let (mut choices, mut taken) = (Vec::new(), FxHashSet::default());
        for &root in roots.iter().filter(|_| !masked.is_empty()) {
            for (p, y) in factors(root).into_iter().flatten() {
                let (a, b) = if let Node::Xor(a, b) = graph.node(y >> 1) { (a, b) } else { (y, y) };
                let partner = [a, b].into_iter().find_map(|it| masked.get(&(p ^ 1, it >> 1)));
                if let Some(&(x, other)) =
                    partner.filter(|it| !taken.contains(&root) && !taken.contains(&it.1))
                {
                    taken.extend([root, other]);
                    choices.push([p, x, y]);
                }
            }
        }
        let conditions: FxHashSet<Lit> = choices.iter().map(|[p, ..]| p & !1).collect();
        let mut plain: Vec<Lit> = conditions.iter().copied().collect();
        for &root in roots.iter().filter(|it| !conditions.is_empty() && !taken.contains(it)) {
            match factors(root) {
                Some([(a, b), _]) if conditions.contains(&(a & !1)) || conditions.contains(&(b & !1)) => {
                    plain.extend([a & !1, b & !1])
                }
                _ => plain.push(root),
            }
        }
        plain.sort_unstable();
        plain.dedup();
        (!choices.is_empty()).then_some(Widened { plain, choices })
    }

    pub fn sweep<'g, const W: usize>(&self, graph: &'g Graph) -> Option<Sweep<'g, W>> {
        let roots: Vec<Lit> =
            self.choices.iter().map(|&[_, x, _]| x).chain(self.plain.iter().copied()).collect();
        let mut sweep = Sweep::new(graph, &roots, true)?;
        for (row, &[p, x, y]) in self.choices.iter().enumerate() {
            // Other roots may hold `w` too, and cancel only against the graph's own product.
            let difference = graph.known_xor(x, y);
            let known = |p| graph.known_and(p, difference?);
            if let Some(product) = known(p) {
                sweep.add(product, Rows::only(row));
                continue;
            } else if let Some(product) = known(p ^ 1) {
                [product, x, y].into_iter().for_each(|it| sweep.add(it, Rows::only(row)));
                continue;
            }
            let operands = [sweep.new_row()?, sweep.new_row()?];
            sweep.products.push(Product { operands, rows: Rows::only(row) });
            sweep.add(p, Rows::only(operands[0]));
            [x, y].into_iter().for_each(|it| sweep.add(it, Rows::only(operands[1])));
        }
        Some(sweep)
    }
}

/// Only this many products around one mask are compared.
const MOST_PRODUCTS: usize = 12;

#[derive(Clone, Copy)]
struct Guarded {
    product: usize,
    condition: Row,
    /// The operand that holds the mask.
    value: Row,
}

impl<const W: usize> Sweep<'_, W> {
    pub(super) fn merge_products_around(&mut self, index: usize) {
        if self.variables[index].role != (Role::Mask { home: None }) || self.saw_pairs && !self.merge_pairs {
            return;
        }
        for _ in 0..MOST_PRODUCTS {
            let Some((first, second)) = self.find_pair(self.variables[index].rows) else { return };
            if !self.merge_pairs {
                self.saw_pairs = true;
                return;
            }
            self.merge(first, second);
        }
    }

    /// Two products over one condition whose other operands are among the rows of a mask.
    fn find_pair(&self, mask: Rows<W>) -> Option<(Guarded, Guarded)> {
        let mut guarded: Vec<Guarded> = Vec::new();
        for (product, &Product { operands: [left, right], rows }) in self.products.iter().enumerate() {
            if mask.has(left) == mask.has(right) || !rows.any() {
                continue;
            }
            let (condition, value) = if mask.has(left) { (right, left) } else { (left, right) };
            let this = Guarded { product, condition, value };
            if let Some(&partner) = guarded.iter().find(|&&other| self.can_merge(other, this)) {
                return Some((partner, this));
            } else if guarded.len() == MOST_PRODUCTS {
                break;
            }
            guarded.push(this);
        }
        None
    }

    fn can_merge(&self, first: Guarded, second: Guarded) -> bool {
        let agree = |rows: &Rows<W>| rows.has(first.condition) == rows.has(second.condition);
        let feeds = |lower: Guarded, upper: Guarded| {
            let rows = self.products[lower.product].rows;
            let reached = rows | self.above(rows);
            reached.has(upper.condition) || reached.has(upper.value)
        };
        (!agree(&self.ones) || self.products[first.product].rows == self.products[second.product].rows)
            && self.pending.iter().rev().all(|atom| agree(&atom.rows))
            && self.products.iter().all(|atom| agree(&atom.rows))
            && self.variables.iter().all(|atom| agree(&atom.rows))
            && !feeds(first, second)
            && !feeds(second, first)
    }

    /// `first` is `q&x` and `second` is `p&y`, where `q` is `p` or its complement.
    fn merge(&mut self, first: Guarded, second: Guarded) {
        let (first_rows, second_rows) =
            (self.products[first.product].rows, self.products[second.product].rows);
        self.add_row(first.value, Rows::only(second.value));
        self.products[first.product].rows ^= second_rows;
        if self.ones.has(first.condition) != self.ones.has(second.condition) {
            // The second becomes p&(x^y), the first's value w, and the first p&w.
            self.products[second.product].rows = Rows::only(first.value);
            self.add_row(first.value, first_rows);
            self.ones.flip(first.condition);
        }
        self.evict(Rows::only(first.value) | Rows::only(first.condition) | Rows::only(second.value));
    }
}
