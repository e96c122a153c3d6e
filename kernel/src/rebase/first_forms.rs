//! The forms that the masks, public bits and shares of a run start with.

use super::forms::{Algebra, Deep, Form};
use super::polynomial::{Kind, Polynomial, Term, Variable};
use super::variables::LOST;
use crate::graph::{Graph, Lit, Node, NodeId, Sharing, NO_SECRET};
use crate::words::{negate_modulo, subtract_modulo};

/// An arithmetic sharing of up to this many bits in all can be written with an adder, which tables can take.
const MOST_ADDED_BITS: u32 = 16;

impl Algebra {
    /// Whether a variable of the run's graph, or another share of its secret, has been given a form.
    pub fn has_met(&self, variable: NodeId) -> bool {
        self.first_forms.contains_key(&variable)
    }

    /// The first form of a variable of the run's graph. `first_use` orders the shares of an arithmetic
    /// sharing.
    pub fn first_form(&mut self, graph: &Graph, node: NodeId, first_use: impl Fn(NodeId) -> u32) -> Form {
        if !self.has_met(node) {
            match graph.node(node) {
                Node::Share { sharing, .. } => {
                    let sharing = &graph.sharings[sharing as usize];
                    let forms = self.forms_of_shares(sharing, first_use);
                    self.first_forms.extend((sharing.first..).zip(forms));
                }
                Node::Public { name: LOST } => return Form::Lost,
                Node::Public { .. } => self.meet(node, Kind::Public),
                Node::Mask => self.meet(node, Kind::Mask),
                _ => unreachable!("a gate has no first form"),
            }
        }
        self.first_forms[&node].clone()
    }

    /// The bits of arithmetic shares that have been met, each with its node in the run's graph.
    pub fn met_shares(&self) -> impl Iterator<Item = (NodeId, Variable)> + '_ {
        self.first_forms.iter().filter_map(|(&node, form)| {
            let Form::Polynomial(polynomial) = form else { return None };
            polynomial.variables().find(|variable| variable.kind() == Kind::Share).map(|share| (node, share))
        })
    }

    fn meet(&mut self, node: NodeId, kind: Kind) {
        let form = self.new_variable(kind);
        self.first_forms.insert(node, form);
    }

    fn forms_of_shares(&mut self, sharing: &Sharing, first_use: impl Fn(NodeId) -> u32) -> Vec<Form> {
        let secret = &sharing.secret;
        let is_narrow = secret.has_uniform_bits() && secret.shares() * secret.width() <= MOST_ADDED_BITS;
        if secret.modulus == 2 {
            // The last share is the secret XOR the others, which are masks.
            let masks: Vec<Variable> =
                (1..secret.shares()).map(|_| self.variables.make(Kind::Mask)).collect();
            let last =
                masks.iter().copied().chain([self.variables.make(Kind::Secret)]).map(Term::of).collect();
            let shares = masks.into_iter().map(Polynomial::of).chain([Polynomial::sum_of(last)]);
            shares.map(Form::Polynomial).collect()
        } else if is_narrow && self.uses_adders {
            // A table is built under the share that is used first, and is cheap only if that share is a mask.
            let start_of = |share: u32| sharing.first + share * secret.width();
            let first_use_of = |&share: &u32| (start_of(share)..start_of(share + 1)).map(&first_use).min();
            let last_used = (0..secret.shares()).max_by_key(first_use_of).unwrap_or(0);
            self.forms_with_adder(sharing, last_used as usize)
        } else {
            let family = u32::from(secret.name == NO_SECRET);
            let bits = self.variables.make_sharing(secret.clone(), family);
            bits.into_iter().map(|bit| Form::Polynomial(Polynomial::of(bit))).collect()
        }
    }

    /// The bits of a sharing modulo a power of two, in which share `dependent` is the secret minus the
    /// others.
    fn forms_with_adder(&mut self, sharing: &Sharing, dependent: usize) -> Vec<Form> {
        let (secret, width) = (&sharing.secret, sharing.secret.width() as usize);
        let word_for = |share| {
            let kind = if share == dependent { Kind::Secret } else { Kind::Mask };
            (0..width).map(|_| self.variables.make(kind)).collect()
        };
        let words: Vec<Vec<Variable>> = (0..secret.shares() as usize).map(word_for).collect();
        let mut literals = |share: usize| -> Vec<Lit> {
            words[share].iter().map(|&variable| self.variables.literal(variable)).collect()
        };
        let word_literals: Vec<Vec<Lit>> = (0..words.len()).map(&mut literals).collect();
        let graph = &mut self.variables.graph;
        let signed = |graph: &mut Graph, word: &[Lit], share: usize| match secret.subtracted[share] {
            true => negate_modulo(graph, word, secret.modulus),
            false => word.to_vec(),
        };
        let mut rest = word_literals[dependent].clone();
        for share in (0..words.len()).filter(|&share| share != dependent) {
            let term = signed(graph, &word_literals[share], share);
            rest = subtract_modulo(graph, &rest, &term, secret.modulus);
        }
        let solved = signed(graph, &rest, dependent);
        let form_at = |position: usize| {
            let (share, bit) = (position / width, position % width);
            if share != dependent {
                return Form::Polynomial(Polynomial::of(words[share][bit]));
            }
            // Carries only go upwards.
            let support = self.supports.of(words.iter().flat_map(|word| word[..=bit].iter().copied()));
            support.map_or(Form::Lost, |support| Form::Deep(Deep { literal: solved[bit], support }))
        };
        (0..words.len() * width).map(form_at).collect()
    }
}
