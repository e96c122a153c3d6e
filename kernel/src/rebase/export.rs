//! Builds a new graph that holds the live values and little else, so that the old one can be freed.

use super::forms::{Algebra, Form};
use super::pass::Pass;
use super::plan::{steps_under, Checkpoint, Plan};
use super::record::Record;
use super::uniformity::Uniformity;
use super::variables::{FIRST_NEW_SECRET, LOST, NEW_FAMILY};
use crate::graph::{Copies, Graph, Lit, Node, NodeId, Secret, TRUE, UNUSED};

/// Re-basing stops once it has done this much work for each node of its plan.
const MOST_WORK_FOR_A_NODE: u64 = 2000;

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
    Lost,
}

/// Restate the `live` nodes of `source` in a copy of `labels`, which is the graph that the run began with.
///
/// With a `window`, history is re-based as `Prover` does; without one, only what nothing reaches is left out.
/// `coming` are the values of the labels that are still to be given. They keep their nodes, so the answer is `None`
/// if a live value shares a variable with them, other than an arithmetic share.
pub fn forget(
    source: &Graph,
    record: &Record,
    live: &[NodeId],
    labels: &Graph,
    coming: &[Lit],
    window: Option<usize>,
) -> Option<Forgotten> {
    let mut algebra = Algebra::default();
    let base = window.map(|window| rebase(source, record, live, &mut algebra, window)).unwrap_or_default();
    let (steps, slots) = steps_under(source, &base, live.iter().copied());
    // Re-basing has not touched a label that no gate has read, and never touches an arithmetic share.
    let is_intact = |node: NodeId| match labels.node(node) {
        _ if base.moment == 0 || source.entry(node).rank == UNUSED => true,
        Node::Share { sharing, .. } => labels.sharings[sharing as usize].secret.modulus != 2,
        _ => false,
    };
    let mut start_of = |node: NodeId| {
        let is_variable = !matches!(source.node(node), Node::Xor(..) | Node::And(..));
        let form = match base.forms.get(&node) {
            _ if is_variable && (node as usize) < labels.len() && is_intact(node) => return Start::Same,
            Some(form) => form.clone(),
            None if is_variable => algebra.first_form(source, node, |_| 0),
            None => Form::Lost,
        };
        algebra.literal_of(&form, base.moment).map_or(Start::Lost, Start::Form)
    };
    let starts: Vec<Start> = steps.iter().filter(|step| step.gate.is_none()).map(|step| start_of(step.node)).collect();
    if labels.cone(coming.iter().copied()).into_iter().any(|node| algebra.has_met(node) && !is_intact(node)) {
        return None;
    }

    let mut graph = labels.clone();
    let copies_of_forms = copy_forms(&mut algebra, &starts, &mut graph);
    let has_lost = starts.iter().any(|start| matches!(start, Start::Lost));
    let (mut literals, mut starts) = (Vec::<Lit>::with_capacity(steps.len()), starts.into_iter());
    let (mut new_record, mut end_of_cycle) = (Record::default(), 0);
    for step in &steps {
        if step.node >= end_of_cycle {
            end_of_cycle = record.end_of_cycle(step.node);
            new_record.end_cycle(graph.len());
        }
        let literal = match step.gate {
            Some(gate) => gate.build(&mut graph, gate.operands.map(|operand| literals[operand as usize])),
            None => match starts.next().expect("each step without a gate has a start") {
                Start::Same => step.node << 1,
                Start::Form(literal) => copies_of_forms.of(literal),
                Start::Lost => graph.public(LOST),
            },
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
        copies.set(node, if literal > TRUE { literal } else { graph.public(0) });
    }
    new_record.end_cycle(graph.len());
    let moved = steps.iter().map(|step| step.node).zip(literals).collect();
    Some(Forgotten { graph, record: new_record, copies, moved, has_lost })
}

/// Re-base for as long as that loses nothing that may be read again.
fn rebase(source: &Graph, record: &Record, live: &[NodeId], algebra: &mut Algebra, window: usize) -> Checkpoint {
    let start = Checkpoint::default();
    let plan = Plan::new(source, record, &start, live, &[]);
    let most_work = MOST_WORK_FOR_A_NODE * plan.steps.len() as u64;
    let mut pass = Pass::new(plan, source, &start, algebra, window);
    let (mut uniformity, mut clean_levels) = (Uniformity::default(), 0);
    while !pass.is_over() && !pass.is_near_the_top(pass.level) && pass.work() + algebra.tabulator.work <= most_work {
        let losses = pass.climb(record, algebra, &mut uniformity);
        if losses.is_premature || losses.is_too_deep {
            break;
        }
        clean_levels = pass.level;
    }
    if clean_levels == 0 {
        return start;
    }
    pass.checkpoint_before(clean_levels)
}

/// Copy the forms into the new graph. Arithmetic shares keep their nodes, and all other variables get new ones.
fn copy_forms(algebra: &mut Algebra, starts: &[Start], graph: &mut Graph) -> Copies {
    let mut copies = Copies::default();
    for (node, share) in algebra.met_shares().collect::<Vec<_>>() {
        assert!((node as usize) < graph.len(), "every arithmetic sharing is a label");
        copies.set(algebra.variables.literal(share) >> 1, node << 1);
    }
    let forms = &algebra.variables.graph;
    let cone = forms.cone(starts.iter().filter_map(|start| match start {
        Start::Form(literal) => Some(*literal),
        Start::Same | Start::Lost => None,
    }));
    for &node in &cone {
        match forms.node(node) {
            _ if copies.has(node) => {}
            Node::Share { .. } => {
                let name = FIRST_NEW_SECRET + graph.sharings.len() as u32;
                copies.set(node, graph.sharing(Secret { name, modulus: 2, subtracted: vec![false] }, NEW_FAMILY)[0]);
            }
            _ => graph.copy_loose_variable(forms, node, &mut copies),
        }
    }
    graph.copy_gates(forms, &cone, &mut copies);
    copies
}
