//! What a node is in terms of the variables, and how gates combine such forms.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::normal_form::normal_form;
use super::polynomial::{Kind, Polynomial, Term, Variable};
use super::tabulation::{Tabulator, MOST_VARIABLES};
use super::variables::{Moment, Variables};
use crate::graph::{Graph, Lit, NodeId};

/// A deep form has at most this many variables.
const MOST_SUPPORT: usize = 96;
/// After this many deep forms over the same variables that were no short polynomials, no further one is
/// tried.
const MOST_FAILURES: u32 = 16;

/// An interned, ascending list of variables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Support(u32);

/// A node of the variables' graph, with a list that holds all its variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Deep {
    pub literal: Lit,
    pub support: Support,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Form {
    Polynomial(Polynomial),
    Deep(Deep),
    /// The node seemed to be of no more use, and a mask of its form was spent.
    Dropped,
    /// The form would be too large, or is not known.
    #[default]
    Lost,
}

impl Form {
    pub fn is_known(&self) -> bool {
        matches!(self, Form::Polynomial(_) | Form::Deep(_))
    }

    /// Whether no mask in it can pivot while it is needed.
    pub fn blocks_masks(&self) -> bool {
        match self {
            Form::Polynomial(polynomial) => polynomial.has_random_product(),
            Form::Deep(_) => true,
            Form::Dropped | Form::Lost => false,
        }
    }
}

#[derive(Default)]
pub struct Supports {
    lists: Vec<Arc<[Variable]>>,
    numbers: FxHashMap<Arc<[Variable]>, Support>,
    unions: FxHashMap<(Support, Support), Option<Support>>,
}

impl Supports {
    pub fn list(&self, support: Support) -> &[Variable] {
        &self.lists[support.0 as usize]
    }

    /// `None` if there are too many variables.
    pub fn of(&mut self, variables: impl Iterator<Item = Variable>) -> Option<Support> {
        let mut list: Vec<Variable> = variables.collect();
        list.sort_unstable();
        list.dedup();
        if list.len() > MOST_SUPPORT {
            return None;
        }
        if let Some(&support) = self.numbers.get(&list[..]) {
            return Some(support);
        }
        let (list, support) = (Arc::<[Variable]>::from(list), Support(self.lists.len() as u32));
        self.lists.push(Arc::clone(&list));
        self.numbers.insert(list, support);
        Some(support)
    }

    pub fn union(&mut self, first: Support, second: Support) -> Option<Support> {
        if first == second {
            return Some(first);
        }
        let key = (first.min(second), first.max(second));
        if let Some(&union) = self.unions.get(&key) {
            return union;
        }
        let both = [self.list(first), self.list(second)].concat();
        let union = self.of(both.into_iter());
        self.unions.insert(key, union);
        union
    }
}

#[derive(Default)]
pub struct Algebra {
    pub variables: Variables,
    pub supports: Supports,
    pub tabulator: Tabulator,
    /// Whether narrow arithmetic sharings are written as masks and secrets.
    pub(super) uses_adders: bool,
    /// The form that each variable of the run's graph starts with.
    pub(super) first_forms: FxHashMap<NodeId, Form>,
    /// The polynomials that have lately been operands of deep forms.
    deepened: FxHashMap<Polynomial, Option<Deep>>,
    failures: FxHashMap<Support, u32>,
}

impl Algebra {
    pub fn with_adders() -> Self {
        Algebra { uses_adders: true, ..Algebra::default() }
    }

    pub(super) fn new_variable(&mut self, kind: Kind) -> Form {
        Form::Polynomial(Polynomial::of(self.variables.make(kind)))
    }

    pub fn xor(&mut self, first: &Form, second: &Form) -> Form {
        if let (Form::Polynomial(left), Form::Polynomial(right)) = (first, second) {
            return left.plus(right).map_or(Form::Lost, Form::Polynomial);
        }
        self.deep_gate(first, second, Graph::xor)
    }

    /// The AND, with each operand negated where its flag says so.
    pub fn and(&mut self, first: &Form, second: &Form, negated: [bool; 2]) -> Form {
        if let (Form::Polynomial(left), Form::Polynomial(right)) = (first, second) {
            if let Some(product) = left.times(right, negated) {
                return Form::Polynomial(product);
            }
            if !left.is_random() && !right.is_random() {
                return self.new_variable(kind_for(left.variables().chain(right.variables())));
            }
        }
        let [negate_first, negate_second] = negated.map(Lit::from);
        self.deep_gate(first, second, |graph, left, right| {
            graph.and(left ^ negate_first, right ^ negate_second)
        })
    }

    fn deep_gate(&mut self, first: &Form, second: &Form, gate: impl Fn(&mut Graph, Lit, Lit) -> Lit) -> Form {
        let (Some(left), Some(right)) = (self.deepen(first), self.deepen(second)) else { return Form::Lost };
        let Some(support) = self.supports.union(left.support, right.support) else { return Form::Lost };
        Form::Deep(Deep { literal: gate(&mut self.variables.graph, left.literal, right.literal), support })
    }

    fn deepen(&mut self, form: &Form) -> Option<Deep> {
        match form {
            Form::Deep(deep) => Some(*deep),
            Form::Polynomial(polynomial) => *self.deepened.entry(polynomial.clone()).or_insert_with(|| {
                let support = self.supports.of(polynomial.variables())?;
                Some(Deep { literal: self.variables.build(polynomial), support })
            }),
            Form::Dropped | Form::Lost => None,
        }
    }

    pub fn end_level(&mut self) {
        self.deepened.clear();
    }

    /// A deep form as a polynomial, if its truth table shows that it is a short one.
    pub fn simplify(&mut self, deep: Deep) -> Option<Form> {
        if self.failures.get(&deep.support).is_some_and(|&count| count >= MOST_FAILURES) {
            return None;
        }
        let support = self.supports.list(deep.support);
        let polynomial =
            normal_form(&mut self.variables, deep.literal, support).or_else(|| self.as_masked_secret(deep));
        if polynomial.is_none() {
            *self.failures.entry(deep.support).or_default() += 1;
        }
        polynomial.map(Form::Polynomial)
    }

    /// A deep form as a sum of masks and one new secret, if it is one.
    ///
    /// A look-up in a recomputed table is: the mask of the index cancels against that of the table.
    fn as_masked_secret(&mut self, deep: Deep) -> Option<Polynomial> {
        let support = self.supports.list(deep.support);
        support.iter().find(|variable| variable.kind() == Kind::Secret)?;
        let masks = self.tabulator.linear_masks(&mut self.variables, deep.literal, support)?;
        let terms = masks.into_iter().chain([self.variables.make(Kind::Secret)]).map(Term::of);
        Some(Polynomial::sum_of(terms.collect()))
    }

    /// Whether a form is a polynomial, or has few enough variables to lead to one.
    pub fn may_be_short(&self, form: &Form) -> bool {
        match form {
            Form::Polynomial(_) => true,
            Form::Deep(deep) => self.supports.list(deep.support).len() <= MOST_VARIABLES,
            Form::Dropped | Form::Lost => false,
        }
    }

    /// Calls `visit` with each variable of a form, maybe several times.
    pub fn for_each_variable(&self, form: &Form, visit: impl FnMut(Variable)) {
        match form {
            Form::Polynomial(polynomial) => polynomial.variables().for_each(visit),
            Form::Deep(deep) => self.supports.list(deep.support).iter().copied().for_each(visit),
            Form::Dropped | Form::Lost => {}
        }
    }

    /// Whether a proof at this moment may use the form.
    pub fn is_usable(&self, form: &Form, moment: Moment) -> bool {
        let mut is_usable = form.is_known();
        self.for_each_variable(form, |variable| is_usable &= self.variables.is_alive(variable, moment));
        is_usable
    }

    /// A form as a node of the variables' graph, if a proof at this moment may use it.
    pub fn literal_of(&mut self, form: &Form, moment: Moment) -> Option<Lit> {
        match form {
            _ if !self.is_usable(form, moment) => None,
            Form::Polynomial(polynomial) => Some(self.variables.build(polynomial)),
            Form::Deep(deep) => Some(deep.literal),
            Form::Dropped | Form::Lost => None,
        }
    }
}

/// The kind of a new variable that stands for a function of these secrets and public bits.
fn kind_for(mut variables: impl Iterator<Item = Variable>) -> Kind {
    if variables.all(|variable| variable.kind() == Kind::Public) {
        Kind::Public
    } else {
        Kind::Secret
    }
}
