//! Proves views secure from the forms that their nodes have at one moment. It never finds a leak.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::forms::{Algebra, Form, Support};
use super::hiding::is_hidden;
use super::pass::Pass;
use super::plan::{Level, Slot, LOOK_BACK};
use super::tabulation::{Parity, MOST_WORK};
use crate::graph::{Graph, Lit, TRUE};
use crate::solve::cut::prove_by_cuts;
use crate::solve::ladder::{is_plainly_secure, reduce};
use crate::solve::problem::Problem;
use crate::solve::table::Table;

/// The quick proof looks through at most this many gates that have no form, for each node of a view.
const MOST_SKIPPED_GATES: usize = 16;
/// A view with a larger cone than this is not reduced.
const MOST_NODES: usize = 3000;
const TABLE_BUDGET: u64 = 1 << 25;
const CUT_TABLES: usize = 40;
/// A view of deep forms is tabulated if it has at most this many nodes, since every XOR of them is counted.
const MOST_TABULATED_ROOTS: usize = 3;
/// Fewer views over the same variables than this get only a small table before sweeps are tried.
const MANY_VIEWS: usize = 16;
/// For each view.
const TABULATION: u64 = 1 << 20;
const SMALL_TABULATION: u64 = 1 << 16;
/// What a view counts as if no step proves it, in nodes, besides its cone.
const FAILURE_EFFORT: u64 = 50;

/// A node in the graph of the variables.
#[derive(Clone, Copy)]
struct Expression {
    literal: Lit,
    support: Option<Support>,
    is_deep: bool,
}

/// A view in the graph of the variables.
struct Restated {
    view: usize,
    roots: Vec<Lit>,
    /// Its variables, if it has deep forms and can be tabulated.
    deep_support: Option<Support>,
}

#[derive(Default)]
pub struct Judge {
    /// Whether each shape is secure.
    shapes: FxHashMap<Vec<u32>, bool>,
    /// For the moment before each recent level's re-basing, the steps that have been restated.
    expressions: BTreeMap<Level, FxHashMap<Slot, Option<Expression>>>,
    /// The nodes of all the attempts that failed in this pass.
    pub wasted: u64,
}

impl Judge {
    pub fn begin_pass(&mut self) {
        self.expressions.clear();
        self.wasted = 0;
    }

    /// Try views of the level that the pass has just climbed. Returns those that stay unproved.
    pub fn unproved(&mut self, mut views: Vec<usize>, pass: &Pass, algebra: &mut Algebra) -> Vec<usize> {
        let level = pass.level - 1;
        let earliest = level.saturating_sub(LOOK_BACK - 1);
        self.expressions = self.expressions.split_off(&earliest);
        let is_open = |&view: &usize| {
            let is_hidden_before = |moment| is_plainly_hidden(&pass.plan.views[view], pass, algebra, moment);
            !is_hidden_before(level) && !is_hidden_before(level + 1)
        };
        views = views.into_par_iter().with_min_len(64).filter(is_open).collect();
        for moment in (earliest..=level).rev() {
            let mut restated = Vec::new();
            views.retain(|&view| {
                self.restate(view, pass, algebra, moment).map(|new| restated.push(new)).is_none()
            });
            let mut rest = tabulate(restated, algebra, true);
            rest = self.sweep_and_solve(rest, &algebra.variables.graph);
            views.extend(tabulate(rest, algebra, false).into_iter().map(|restated| restated.view));
        }
        views
    }

    /// The view at the moment before a level's re-basing, unless a node has no form that holds then.
    fn restate(&mut self, view: usize, pass: &Pass, algebra: &mut Algebra, level: Level) -> Option<Restated> {
        let express = |&slot: &Slot| self.express(slot, pass, algebra, level);
        let parts: Vec<Expression> = pass.plan.views[view].iter().map(express).collect::<Option<_>>()?;
        let mut roots: Vec<Lit> =
            parts.iter().map(|part| part.literal & !1).filter(|&root| root > TRUE).collect();
        roots.sort_unstable();
        roots.dedup();
        let mut deep_support = None;
        if roots.len() <= MOST_TABULATED_ROOTS && parts.iter().any(|part| part.is_deep) {
            let supports = parts.iter().map(|part| part.support);
            deep_support = supports.reduce(|all, next| algebra.supports.union(all?, next?)).flatten();
        }
        Some(Restated { view, roots, deep_support })
    }

    fn express(
        &mut self,
        root: Slot,
        pass: &Pass,
        algebra: &mut Algebra,
        level: Level,
    ) -> Option<Expression> {
        let known = self.expressions.entry(level).or_default();
        let mut stack = vec![root];
        while let Some(&slot) = stack.last() {
            let step = pass.plan.step(slot);
            let expression = match step.gate.filter(|_| !step.has_form || step.level > level) {
                _ if known.contains_key(&slot) => known[&slot],
                None => express_form(pass.ledger.form_before(slot, level), pass, algebra, level),
                Some(gate) => {
                    if let Some(&missing) = gate.operands.iter().find(|operand| !known.contains_key(operand))
                    {
                        stack.push(missing);
                        continue;
                    }
                    known[&gate.operands[0]].zip(known[&gate.operands[1]]).map(|(first, second)| {
                        let supports = first.support.zip(second.support);
                        Expression {
                            literal: gate
                                .build(&mut algebra.variables.graph, [first.literal, second.literal]),
                            support: supports.and_then(|(one, other)| algebra.supports.union(one, other)),
                            is_deep: first.is_deep || second.is_deep,
                        }
                    })
                }
            };
            known.insert(slot, expression);
            stack.pop();
        }
        known[&root]
    }

    /// The ladder's own steps, with smaller budgets. Returns the views that they leave.
    fn sweep_and_solve(&mut self, views: Vec<Restated>, graph: &Graph) -> Vec<Restated> {
        let attempt = |view: Restated| {
            if is_plainly_secure(graph, &view.roots) {
                return None;
            }
            let size = graph.cone_size(&view.roots, MOST_NODES);
            let roots = view.roots.iter().map(|&root| (root, Vec::new())).collect();
            let parts = (size < MOST_NODES).then(|| reduce(graph, roots));
            Some((view, size, parts))
        };
        let attempts: Vec<_> = views.into_par_iter().filter_map(attempt).collect();
        let mut unproved = Vec::new();
        for (view, size, parts) in attempts {
            if !parts.is_some_and(|parts| parts.into_iter().all(|part| self.is_secure(part))) {
                self.wasted += FAILURE_EFFORT + size as u64;
                unproved.push(view);
            }
        }
        unproved
    }

    fn is_secure(&mut self, Problem { graph, roots, key, .. }: Problem) -> bool {
        *self.shapes.entry(key).or_insert_with(|| {
            let is_secure = match Table::build(&graph, &roots, TABLE_BUDGET) {
                Some(table) => !table.leaks(),
                None => prove_by_cuts(&graph, &roots, CUT_TABLES),
            };
            if !is_secure {
                self.wasted += MOST_NODES as u64;
            }
            is_secure
        })
    }
}

fn express_form(form: &Form, pass: &Pass, algebra: &mut Algebra, level: Level) -> Option<Expression> {
    let literal = algebra.literal_of(form, pass.ledger.moment(level))?;
    Some(match form {
        Form::Deep(deep) => Expression { literal, support: Some(deep.support), is_deep: true },
        Form::Polynomial(polynomial) => {
            Expression { literal, support: algebra.supports.of(polynomial.variables()), is_deep: false }
        }
        Form::Dropped | Form::Lost => return None,
    })
}

/// The quick proof, at the moment before a level's re-basing. A gate without a form gives way to its
/// operands.
fn is_plainly_hidden(view: &[Slot], pass: &Pass, algebra: &Algebra, level: Level) -> bool {
    let is_seen = |slot: &Slot| view.binary_search(slot).is_ok();
    let is_determined =
        |slot: Slot| pass.plan.step(slot).gate.is_some_and(|gate| gate.operands.iter().all(is_seen));
    let mut stack: Vec<Slot> = view.iter().copied().filter(|&slot| !is_determined(slot)).collect();
    let (mut rows, mut gates_left) = (Vec::with_capacity(stack.len()), MOST_SKIPPED_GATES * view.len());
    while let Some(slot) = stack.pop() {
        let step = pass.plan.step(slot);
        if let Some(gate) = step.gate.filter(|_| !step.has_form && gates_left > 0) {
            stack.extend(gate.operands);
            gates_left -= 1;
            continue;
        }
        match pass.ledger.form_before(slot, level) {
            form @ Form::Polynomial(polynomial) if algebra.is_usable(form, pass.ledger.moment(level)) => {
                rows.push(Cow::Borrowed(polynomial.terms()));
            }
            _ => return false,
        }
    }
    is_hidden(rows)
}

/// Judge the views of deep forms by truth tables, all those with the same variables at once.
///
/// The means of all XORs of a view's nodes determine its distribution. Returns the views that stay unproved.
fn tabulate(views: Vec<Restated>, algebra: &mut Algebra, is_first_try: bool) -> Vec<Restated> {
    let (mut groups, mut unproved) = (BTreeMap::<Support, Vec<Restated>>::new(), Vec::new());
    for view in views {
        let graph = &algebra.variables.graph;
        let signature = view.roots.iter().fold(0, |all, root| all | graph.signature(root >> 1));
        match view.deep_support {
            _ if graph.lacks_shares(signature) => {}
            Some(support) => groups.entry(support).or_default().push(view),
            None => unproved.push(view),
        }
    }
    for (support, mut group) in groups {
        let parities: Vec<Parity> = group.iter().flat_map(|view| parities_of(&view.roots)).collect();
        let for_a_view = if is_first_try && group.len() < MANY_VIEWS { SMALL_TABULATION } else { TABULATION };
        let budget = MOST_WORK.min(for_a_view * group.len() as u64);
        let Algebra { tabulator, variables, supports, .. } = algebra;
        if let Some(answers) =
            tabulator.are_balanced_alike(variables, &parities, supports.list(support), budget)
        {
            let mut rest = &answers[..];
            group.retain_mut(|view| {
                let own;
                (own, rest) = rest.split_at((1 << view.roots.len()) - 1);
                view.deep_support = None;
                own.contains(&false)
            });
        }
        unproved.extend(group);
    }
    unproved
}

fn parities_of(roots: &[Lit]) -> impl Iterator<Item = Parity> + '_ {
    let chosen = |choice: usize| (0..roots.len()).filter(move |index| choice >> index & 1 == 1);
    (1..1 << roots.len()).map(move |choice| chosen(choice).map(|index| roots[index]).collect())
}
