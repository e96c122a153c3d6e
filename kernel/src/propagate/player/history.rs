//! What forgetting needs of a player: the values that outlive a cycle, and a way to replace them.

use super::Player;
use crate::graph::{Graph, Lit, NodeId, FALSE, TRUE};
use crate::netlist::NetId;
use crate::propagate::gate::Tables;
use crate::propagate::views::EMPTY;
use crate::propagate::Fault;
use crate::rebase::record::Record;

impl Player {
    /// The value of each input, flop and latch in the step just played.
    pub fn source_values(&self) -> impl Iterator<Item = Lit> + '_ {
        self.evaluator.netlist.sources().map(|net| self.value(net))
    }

    /// The nodes from which the rest of the run is computed, apart from labels to come. They ascend.
    pub fn live_nodes(&self) -> Vec<NodeId> {
        let given = self.evaluator.netlist.sources().map(|net| self.given(net));
        let values = self.source_values().chain(given).chain(self.sram.iter().flat_map(|sram| sram.values()));
        let values = values.chain(self.processor.iter().flat_map(|processor| processor.values()));
        let mut nodes: Vec<NodeId> = values.filter(|&value| value > TRUE).map(|value| value >> 1).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    pub fn coming_labels(&self) -> Vec<Lit> {
        self.schedule.coming(&self.script.labels).iter().filter_map(|label| label.value).collect()
    }

    /// Note what the flops and latches have taken in the step just played.
    pub fn note_stored(&self, record: &mut Record, graph: &Graph) {
        let netlist = &self.evaluator.netlist;
        for &(net, _) in self.evaluator.changed.iter().filter(|(net, _)| netlist.kind(*net).is_state()) {
            record.note_stored(self.evaluator.nets[net as usize].value);
        }
        if let Some(processor) = &self.processor {
            processor.written_values().for_each(|value| record.note_stored(value));
        }
        record.end_cycle(graph.len());
    }

    /// Move the live values to a new graph, which `tables` holds, and work out the gates again.
    pub fn replace_values(&mut self, replace: impl Fn(Lit) -> Lit, tables: &mut Tables) -> Result<(), Fault> {
        let evaluator = &mut self.evaluator;
        for net in 0..evaluator.netlist.len() {
            let value = &mut evaluator.nets[net].value;
            if evaluator.netlist.kind(net as NetId).is_source() {
                *value = replace(*value);
                evaluator.given[net] = replace(evaluator.given[net]);
            } else if *value > TRUE {
                *value = FALSE;
            }
        }
        self.sram.iter_mut().for_each(|sram| sram.replace_values(&replace));
        self.processor.iter_mut().for_each(|processor| processor.replace_values(&replace));
        self.drawn = 0;
        self.forget_views();
        self.restate(tables)
    }

    /// The table of views is gone, so the next step makes all its views anew.
    pub fn forget_views(&mut self) {
        assert!(!self.script.model.classic, "a classic probe keeps all that it has seen");
        self.held_views().for_each(|view| *view = EMPTY);
        self.widened.clear();
        self.lacks_views = true;
    }

    /// Note the SRAM macro's access in a cycle that no probe watched. A later probe may see it as the one
    /// before.
    pub fn follow_sram(&mut self, tables: &mut Tables) {
        self.watch_sram(tables, self.step - 1);
    }
}
