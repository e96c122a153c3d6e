//! Joins the array of an SRAM macro to the evaluator, and works out what a probe on it sees.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::evaluator::Evaluator;
use super::gate::Tables;
use super::views::ViewId;
use super::{Fault, Model};
use crate::graph::{Lit, FALSE, TRUE};
use crate::netlist::{NetId, Netlist};
use crate::ram::array::Array;
use crate::ram::port::Port;
use crate::ram::selection::Selection;
use crate::ram::words::Words;
use crate::ram::{Request, WORD_BITS};

/// The values of one access, each with the net of the port that has it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Access {
    pub step: usize,
    pub values: Vec<(NetId, Lit)>,
}

/// What the probe on the array sees in one cycle.
#[derive(Clone)]
pub struct Glimpse {
    pub access: Access,
    /// Under transitions, the access before, however long ago that was.
    pub before: Option<Access>,
}

#[derive(Clone)]
pub struct Sram {
    pub port: Arc<Port>,
    pub array: Array,
    /// The values of the cells in the trace.
    pub traced: Words<Lit>,
    /// The latest access that a probe could see.
    latest: Option<Access>,
    /// What the probe sees in the cycle just played. A classic probe also keeps all earlier cycles.
    pub glimpses: Vec<Arc<Glimpse>>,
}

/// What a checkpoint holds of it.
#[derive(Serialize, Deserialize)]
pub struct SavedSram {
    words: Words<Lit>,
    traced: Words<Lit>,
    latest: Option<Access>,
}

impl From<Sram> for SavedSram {
    fn from(Sram { array, traced, latest, port: _, glimpses: _ }: Sram) -> Self {
        SavedSram { words: array.words, traced, latest }
    }
}

impl Sram {
    pub fn restore(&mut self, SavedSram { words, traced, latest }: SavedSram) {
        (self.array.words, self.traced, self.latest) = (words, traced, latest);
    }

    pub fn of(netlist: &Netlist) -> Option<Self> {
        let port = Arc::clone(netlist.ram.as_ref()?);
        let array = Array::new(port.map.clone());
        Some(Sram { traced: array.words.clone(), array, port, latest: None, glimpses: Vec::new() })
    }

    /// The values in the array, and those of the latest access. Some are constants.
    pub fn values(&self) -> impl Iterator<Item = Lit> + '_ {
        let latest = self.latest.iter().flat_map(|access| &access.values).map(|&(_, value)| value);
        self.array.words.labelled().flat_map(|index| self.array.words.get(index)).chain(latest)
    }

    pub fn replace_values(&mut self, replace: impl Fn(Lit) -> Lit) {
        let words = &mut self.array.words;
        for index in words.labelled().collect::<Vec<_>>() {
            words.set(index, words.get(index).map(&replace));
        }
        for (_, value) in self.latest.iter_mut().flat_map(|access| &mut access.values) {
            *value = replace(*value);
        }
        self.glimpses.clear();
    }

    /// End one access and begin the next. The evaluator's flops have just taken a rising edge.
    pub fn edge(&mut self, evaluator: &mut Evaluator, tables: &mut Tables) -> Result<(), Fault> {
        let Tables { graph, regions, compactor, substitutions, .. } = tables;
        let port = &*self.port;
        let settled = |net: NetId| evaluator.nets[net as usize].value;
        let too_wide = || Fault::WideAddress(port.probe);
        if settled(port.probe) != FALSE && settled(port.is_read()) != TRUE {
            let selection = Selection::of(graph, port.request.map(settled)).ok_or_else(too_wide)?;
            self.array.write(graph, &selection, &port.write_data.map(settled));
        }

        let captured = |net: NetId| substitutions.apply(evaluator.given[net as usize]);
        let mut words = [[FALSE; WORD_BITS]; 2];
        if captured(port.probe) != FALSE {
            let selection = Selection::of(graph, port.request.map(captured)).ok_or_else(too_wide)?;
            let restate = |bit| substitutions.apply(bit);
            words = [
                self.array.read(graph, &selection, |request| request.is_read, restate),
                self.array.read(graph, &selection, Request::is_write, restate),
            ];
            if selection.requests.len() > 1 {
                compactor.compact(graph, regions, words.as_flattened_mut().iter_mut());
            }
        }
        for (&flop, &value) in port.read_data.iter().chain(&port.replaced).zip(words.as_flattened()) {
            if evaluator.given[flop as usize] != value {
                evaluator.give(flop, value);
            }
        }
        Ok(())
    }

    /// The view of the probe on the array, if there is an access in the cycle that ends with this step.
    pub fn watch(
        &mut self,
        evaluator: &Evaluator,
        tables: &mut Tables,
        model: Model,
        step: usize,
    ) -> Option<ViewId> {
        if !model.classic {
            self.glimpses.clear();
        }
        let Tables { graph, views, substitutions, .. } = tables;
        let settled = |net: NetId| evaluator.nets[net as usize].value;
        let (port, happens) = (&*self.port, settled(self.port.probe));
        if happens == FALSE {
            return None;
        }
        let is_write = graph.and(happens, settled(port.is_read()) ^ 1);
        let mut values: Vec<_> = port.flops().map(|net| (net, settled(net))).collect();
        values.extend(port.write_data.map(|net| (net, graph.and(is_write, settled(net)))));
        let access = Access { step, values };

        // Where a label decides whether there is an access, it also decides which one is the latest.
        let (mut latest, mut before) = (access.clone(), self.latest.take());
        if let Some(before) = &mut before {
            for ((_, old), (_, new)) in before.values.iter_mut().zip(&mut latest.values) {
                let restated = substitutions.apply(*old);
                *new = graph.mux(happens, restated, *new);
                *old = graph.and(happens, restated);
            }
        }
        self.latest = model.transition.then_some(latest);

        let seen = access.values.iter().chain(before.iter().flat_map(|before| &before.values));
        views.probe.net = port.probe;
        let view = views.of(seen.map(|&(_, value)| value));
        self.glimpses.push(Arc::new(Glimpse { access, before }));
        Some(view)
    }
}
