//! Truth tables of deep forms over a few variables, such as the logic around a recomputed table.
//!
//! The entries of such a table depend on masks alone, and are the bulk of every look-up's cone. So their
//! tables are kept, and only the gates above a secret are evaluated for each value of the secrets.

use rustc_hash::FxHashMap;

use super::circuit::{pattern, spread, Chunk, Circuit, CHUNK_BITS, ZEROS};
use super::polynomial::{Kind, Variable};
use super::variables::Variables;
use crate::bulk::count_ones;
use crate::graph::{Graph, Lit, NodeId};

pub const MOST_VARIABLES: usize = 26;
/// The kept tables, and the counts of one question, have at most this many chunks or entries.
const MOST_KEPT: usize = 1 << 22;
/// In chunks times gates.
pub const MOST_WORK: u64 = 1 << 29;

/// The XOR of some nodes.
pub type Parity = Vec<Lit>;

type Tables = FxHashMap<NodeId, Vec<Chunk>>;

#[derive(Default)]
pub struct Tabulator {
    /// For some masks and public bits, the tables of nodes that depend on no others.
    kept: FxHashMap<(Vec<NodeId>, Vec<NodeId>), Tables>,
    kept_chunks: usize,
    pub work: u64,
}

/// The nodes of the variables that a table ranges over.
struct Inputs {
    masks: Vec<NodeId>,
    publics: Vec<NodeId>,
    secrets: Vec<NodeId>,
}

/// How often a parity is 1 over the masks, by the value of the public bits and then of the secrets.
struct Counts {
    by_parity: Vec<Vec<u32>>,
    assignments_of_masks: u32,
}

impl Tabulator {
    /// For each parity, whether its mean is the same for all secrets. `None` if that takes more work than
    /// `budget`.
    pub fn are_balanced_alike(
        &mut self,
        variables: &mut Variables,
        parities: &[Parity],
        support: &[Variable],
        budget: u64,
    ) -> Option<Vec<bool>> {
        let inputs = Inputs::of(variables, support)?;
        let counts = self.count(&variables.graph, parities, &inputs, budget)?;
        let is_alike = |by_secret: &[u32]| by_secret.iter().all(|&count| count == by_secret[0]);
        Some(
            counts
                .by_parity
                .iter()
                .map(|counts| counts.chunks(1 << inputs.secrets.len()).all(is_alike))
                .collect(),
        )
    }

    /// The masks whose sum, added to the node, leaves a function of the secrets and public bits alone.
    pub fn linear_masks(
        &mut self,
        variables: &mut Variables,
        node: Lit,
        support: &[Variable],
    ) -> Option<Vec<Variable>> {
        let inputs = Inputs::of(variables, support)?;
        let graph = &variables.graph;
        // With every other variable at 0, the table of the masks shows which sum it would have to be.
        let circuit = Circuit::between(graph, &[node], |id| graph.signature(id) == 0);
        let tables = self.tables(graph, &circuit.inputs, &inputs, MOST_WORK)?;
        let mut values = circuit.blank_values();
        let mut value_at = |assignment: usize, secret: usize| {
            for ((value, table), id) in values[1..].iter_mut().zip(&tables).zip(&circuit.inputs) {
                let secret_bit = || inputs.secrets.iter().position(|other| other == id).unwrap_or(0);
                *value = table
                    .map_or_else(|| spread(secret, secret_bit()), |table| table[assignment >> CHUNK_BITS]);
            }
            circuit.evaluate(&mut values);
            let lane = assignment % (1 << CHUNK_BITS);
            circuit.value(&values, node)[lane / 64] >> (lane % 64) & 1 == 1
        };
        let at_zero = value_at(0, 0);
        let chosen: Vec<usize> =
            (0..inputs.masks.len()).filter(|&mask| value_at(1 << mask, 0) != at_zero).collect();
        let mut rng = fastrand::Rng::with_seed(0);
        let passes_spot_check = |_| {
            let (assignment, secret) =
                (rng.usize(..1 << inputs.masks.len()), rng.usize(..1 << inputs.secrets.len()));
            let is_odd = chosen.iter().filter(|&&mask| assignment >> mask & 1 == 1).count() % 2 == 1;
            value_at(assignment, secret) == (value_at(0, secret) ^ is_odd)
        };
        if !(0..32).all(passes_spot_check) {
            return None;
        }

        let parity = chosen.iter().map(|&mask| inputs.masks[mask] << 1).chain([node]).collect();
        let counts = self.count(graph, &[parity], &inputs, MOST_WORK >> 2)?;
        let is_constant = |&count: &u32| count == 0 || count == counts.assignments_of_masks;
        let masks: Vec<Variable> = support.iter().copied().filter(|variable| variable.is_mask()).collect();
        counts.by_parity[0].iter().all(is_constant).then(|| chosen.iter().map(|&mask| masks[mask]).collect())
    }

    fn count(&mut self, graph: &Graph, parities: &[Parity], inputs: &Inputs, budget: u64) -> Option<Counts> {
        let circuit = Circuit::between(graph, &parities.concat(), |id| graph.signature(id) == 0);
        let settings = 1 << (inputs.publics.len() + inputs.secrets.len());
        let steps = circuit.gates.len() + 2 * parities.len();
        let work = ((steps * inputs.chunks()) as u64) << inputs.secrets.len();
        if work > budget || settings * parities.len() > MOST_KEPT {
            return None;
        }
        self.work += work;
        let tables = self.tables(graph, &circuit.inputs, inputs, budget)?;
        let mut secret_slots = Vec::new();
        for (slot, id) in (1..).zip(&circuit.inputs).filter(|&(_, &id)| graph.signature(id) != 0) {
            secret_slots.push((slot, inputs.secrets.iter().position(|secret| secret == id)?));
        }
        let local = |parity: &Parity| parity.iter().map(|&root| circuit.local(root)).collect();
        let parities: Vec<Parity> = parities.iter().map(local).collect();

        let (mut values, mut by_parity) = (circuit.blank_values(), vec![vec![0; settings]; parities.len()]);
        for chunk in 0..inputs.chunks() {
            for (value, table) in values[1..].iter_mut().zip(&tables) {
                *value = table.map_or(ZEROS, |table| table[chunk]);
            }
            let public = chunk >> (inputs.mask_bits() - CHUNK_BITS);
            for secret in 0..1 << inputs.secrets.len() {
                secret_slots.iter().for_each(|&(slot, bit)| values[slot] = spread(secret, bit));
                circuit.evaluate(&mut values);
                let setting = public << inputs.secrets.len() | secret;
                count_ones(&parities, &values, |parity, ones| by_parity[parity][setting] += ones);
            }
        }
        Some(Counts { by_parity, assignments_of_masks: 1 << inputs.mask_bits() })
    }

    /// The table over the masks and public bits of each of the nodes, or `None` for a secret.
    fn tables(
        &mut self,
        graph: &Graph,
        nodes: &[NodeId],
        inputs: &Inputs,
        budget: u64,
    ) -> Option<Vec<Option<&[Chunk]>>> {
        let needed = nodes.len() * inputs.chunks();
        if needed > MOST_KEPT {
            return None;
        } else if self.kept_chunks + needed > MOST_KEPT {
            (self.kept, self.kept_chunks) = Default::default();
        }
        let kept = self.kept.entry((inputs.masks.clone(), inputs.publics.clone())).or_default();
        let is_missing = |id: &&NodeId| graph.signature(**id) == 0 && !kept.contains_key(id);
        let missing: Vec<Lit> = nodes.iter().filter(is_missing).map(|id| id << 1).collect();
        if !missing.is_empty() {
            let circuit = Circuit::between(graph, &missing, |_| false);
            let work = (circuit.gates.len() * inputs.chunks()) as u64;
            self.work += work.min(budget) + 8 * circuit.gates.len() as u64;
            if work > budget {
                return None;
            }
            let positions: Vec<usize> =
                circuit.inputs.iter().map(|&id| inputs.position(id)).collect::<Option<_>>()?;
            let mut values = circuit.blank_values();
            for chunk in 0..inputs.chunks() {
                for (value, &position) in values[1..].iter_mut().zip(&positions) {
                    *value = pattern(position, chunk);
                }
                circuit.evaluate(&mut values);
                missing
                    .iter()
                    .for_each(|&root| kept.entry(root >> 1).or_default().push(circuit.value(&values, root)));
            }
            self.kept_chunks += missing.len() * inputs.chunks();
        }
        Some(nodes.iter().map(|id| kept.get(id).map(Vec::as_slice)).collect())
    }
}

impl Inputs {
    /// `None` if there are too many variables, or arithmetic shares.
    fn of(variables: &mut Variables, support: &[Variable]) -> Option<Self> {
        if support.len() > MOST_VARIABLES || support.iter().any(|variable| variable.kind() == Kind::Share) {
            return None;
        }
        let [masks, publics, secrets] = [Kind::Mask, Kind::Public, Kind::Secret].map(|kind| {
            let of_kind = support.iter().filter(|variable| variable.kind() == kind);
            of_kind.map(|&variable| variables.literal(variable) >> 1).collect()
        });
        Some(Inputs { masks, publics, secrets })
    }

    /// The masks fill whole chunks. If there are too few, their assignments repeat.
    fn mask_bits(&self) -> usize {
        self.masks.len().max(CHUNK_BITS)
    }

    fn chunks(&self) -> usize {
        1 << (self.mask_bits() - CHUNK_BITS + self.publics.len())
    }

    /// Which bit of an assignment's number a mask or a public bit is.
    fn position(&self, id: NodeId) -> Option<usize> {
        let among = |nodes: &[NodeId]| nodes.iter().position(|&node| node == id);
        among(&self.masks).or_else(|| Some(self.mask_bits() + among(&self.publics)?))
    }
}
