//! Builds a new graph that holds the live values and little else, so that the old one can be freed.

use super::forms::{Algebra, Form};
use super::pass::Pass;
use super::plan::{steps_under, Checkpoint, Plan};
use super::record::Record;
use super::stand_ins::StandIns;
use super::uniformity::Uniformity;
use super::variables::{FIRST_NEW_NAME, LOST, NEW_FAMILY};
use crate::graph::{Copies, Graph, Lit, Node, NodeId, Secret, TRUE, UNUSED};

pub struct Forgotten {
    pub graph: Graph,
    pub record: Record,
    /// What has become of each live node. None has become a constant.
    pub copies: Copies,
    /// The same for every node that the new graph has taken over. Some of those may be constants.
    pub moved: Vec<(NodeId, Lit)>,
    /// Whether nothing is known any more of some node. Each such has become a public bit named `LOST`.
    pub has_lost: bool,
}

/// What stands for a node that the new graph does not build from its operands.
#[derive(Clone, Copy)]
enum Start {
    /// A variable of the labels keeps its node.
    Same,
    /// A node in the graph of the variables.
    Form(Lit),
    /// A stand-in in the new graph.
    StandIn(Lit),
    Lost,
}

/// The old part of a run, restated over new variables. The default restates nothing, and so loses nothing.
#[derive(Default)]
pub struct Base {
    algebra: Algebra,
    checkpoint: Checkpoint,
}

/// Build the `live` nodes of `source` on a base, in a copy of `labels`, which is the graph that the run began
/// with.
///
/// `coming` are the values of the labels that are still to be given. They keep their nodes, so the answer is
/// `None` if the base has replaced one of their variables.
pub fn forget(
    source: &Graph,
    record: &Record,
    live: &[NodeId],
    labels: &Graph,
    coming: &[Lit],
    base: Base,
) -> Option<Forgotten> {
    let Base { mut algebra, checkpoint: base } = base;
    let (steps, slots) = steps_under(source, &base, live.iter().copied());
    // Re-basing has not touched a label that no gate has read, and never touches an arithmetic share.
    let is_intact = |node: NodeId| match labels.node(node) {
        _ if base.moment == 0 || source.entry(node).rank == UNUSED => true,
        Node::Share { sharing, .. } => labels.sharings[sharing as usize].secret.modulus != 2,
        _ => false,
    };
    let mut graph = labels.clone();
    let mut start_of = |node: NodeId| {
        if base.replaced.contains(node) || source.is_stand_in(node) {
            let name = FIRST_NEW_NAME + graph.sharings.len() as u32;
            return Start::StandIn(graph.stand_in(name, source.signature(node)));
        }
        let is_variable = !matches!(source.node(node), Node::Xor(..) | Node::And(..));
        let form = match base.forms.get(&node) {
            _ if is_variable && (node as usize) < labels.len() && is_intact(node) => return Start::Same,
            Some(form) => form.clone(),
            None if is_variable => algebra.first_form(source, node, |_| 0),
            None => Form::Lost,
        };
        algebra.literal_of(&form, base.moment).map_or(Start::Lost, Start::Form)
    };
    let starts: Vec<Start> =
        steps.iter().filter(|step| step.gate.is_none()).map(|step| start_of(step.node)).collect();
    if labels.cone(coming.iter().copied()).into_iter().any(|node| algebra.has_met(node) && !is_intact(node)) {
        return None;
    }

    let copies_of_forms = copy_forms(&mut algebra, &starts, &mut graph);
    let has_lost = starts.iter().any(|start| matches!(start, Start::Lost));
    let literal_of = |node: NodeId, start: Start| match start {
        Start::Same => Some(node << 1),
        Start::Form(literal) => Some(copies_of_forms.of(literal)),
        Start::StandIn(literal) => Some(literal),
        Start::Lost => None,
    };
    let start_nodes = steps.iter().filter(|step| step.gate.is_none()).map(|step| step.node);
    let pairs = start_nodes.zip(&starts).filter_map(|(node, &start)| Some((node, literal_of(node, start)?)));
    keep_ranks(source, pairs, &mut graph);
    let (mut literals, mut starts) = (Vec::<Lit>::with_capacity(steps.len()), starts.into_iter());
    let (mut new_record, mut end_of_cycle) = (Record::default(), 0);
    for step in &steps {
        if step.node >= end_of_cycle {
            end_of_cycle = record.end_of_cycle(step.node);
            new_record.end_cycle(graph.len());
        }
        let literal = match step.gate {
            Some(gate) => gate.build(&mut graph, gate.operands.map(|operand| literals[operand as usize])),
            None => {
                let start = starts.next().expect("each step without a gate has a start");
                literal_of(step.node, start).unwrap_or_else(|| graph.public(LOST))
            }
        };
        if record.stored.contains(step.node) {
            new_record.note_stored(literal);
        }
        literals.push(literal);
    }

    let mut copies = Copies::default();
    for &node in live {
        let literal = literals[slots[node as usize] as usize];
        // A constant would be steady, and block glitches that the labelled value let through.
        copies.set(node, if literal > TRUE { literal } else { new_public(&mut graph) });
    }
    new_record.end_cycle(graph.len());
    let moved = steps.iter().map(|step| step.node).zip(literals).collect();
    Some(Forgotten { graph, record: new_record, copies, moved, has_lost })
}

impl Base {
    /// This base restates nothing else, since a form could hold a share that a stand-in depends on.
    pub fn of_stand_ins(stand_ins: StandIns) -> Self {
        Base {
            checkpoint: Checkpoint { replaced: stand_ins.nodes, ..Checkpoint::default() },
            ..Base::default()
        }
    }

    /// Re-base as `Prover` does, for as long as that loses nothing that may be read again.
    pub fn under(source: &Graph, record: &Record, live: &[NodeId], window: usize) -> Self {
        let mut base = Base::default();
        let plan = Plan::new(source, record, &base.checkpoint, live, &[]);
        let mut pass = Pass::new(plan, source, &base.checkpoint, &mut base.algebra, window);
        let (mut uniformity, mut between_gadgets) = (Uniformity::default(), None);
        let latest = loop {
            if pass.is_near_the_top(pass.level) || pass.is_too_costly(base.algebra.tabulator.work) {
                break pass.forms_now();
            }
            let losses = pass.climb(record, &mut base.algebra, &mut uniformity);
            if losses.is_premature || losses.is_too_deep {
                break pass.forms_before();
            }
            if pass.is_between_gadgets() {
                between_gadgets = Some(pass.forms_now());
            }
        };
        // The gates of an unfinished look-up or product serve the later steps better than its polynomials.
        let forms = between_gadgets.filter(|forms| 2 * forms.level > latest.level).unwrap_or(latest);
        if forms.level == 0 {
            return Base::default();
        }
        Base { checkpoint: pass.checkpoint(forms), ..base }
    }
}

fn new_public(graph: &mut Graph) -> Lit {
    graph.public(FIRST_NEW_NAME + graph.len() as u32)
}

/// Rank the variables as their first uses did, though some of those gates are gone. Sweeps then go as before.
fn keep_ranks(source: &Graph, copies: impl Iterator<Item = (NodeId, Lit)>, graph: &mut Graph) {
    let mut ranked: Vec<(u32, Lit)> = copies.map(|(node, copy)| (source.entry(node).rank, copy)).collect();
    ranked.retain(|&(rank, _)| rank != UNUSED);
    ranked.sort_unstable();
    for (_, copy) in ranked {
        graph.use_operand(copy >> 1);
    }
}

/// Copy the forms into the new graph. Arithmetic shares keep their nodes, and all other variables get new
/// ones.
fn copy_forms(algebra: &mut Algebra, starts: &[Start], graph: &mut Graph) -> Copies {
    let mut copies = Copies::default();
    for (node, share) in algebra.met_shares().collect::<Vec<_>>() {
        assert!((node as usize) < graph.len(), "every arithmetic sharing is a label");
        copies.set(algebra.variables.literal(share) >> 1, node << 1);
    }
    let forms = &algebra.variables.graph;
    let cone = forms.cone(starts.iter().filter_map(|start| match start {
        Start::Form(literal) => Some(*literal),
        Start::Same | Start::StandIn(_) | Start::Lost => None,
    }));
    for &node in &cone {
        match forms.node(node) {
            _ if copies.has(node) => {}
            Node::Share { .. } => {
                let name = FIRST_NEW_NAME + graph.sharings.len() as u32;
                copies.set(
                    node,
                    graph.sharing(Secret { name, modulus: 2, subtracted: vec![false] }, NEW_FAMILY)[0],
                );
            }
            Node::Public { .. } => copies.set(node, new_public(graph)),
            _ => graph.copy_loose_variable(forms, node, &mut copies),
        }
    }
    graph.copy_gates(forms, &cone, &mut copies);
    copies
}
