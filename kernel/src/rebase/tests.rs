//! Holds the prover and the new graphs against enumeration, on random runs of a few shared bits.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::prover::Prover;
use super::record::Record;
use super::{forget, Base};
use crate::graph::{value_of, Graph, Lit, NodeId, Secret, FALSE, TRUE};
use crate::solve::table::{Table, LANE_BITS};

/// A few secret bits in shares, which go through one random step in each cycle.
struct Machine {
    labels: Graph,
    graph: Graph,
    record: Record,
    /// By bit, its shares.
    state: Vec<Vec<Lit>>,
    masks: Vec<Lit>,
    parked: Vec<Lit>,
    rng: fastrand::Rng,
}

impl Machine {
    fn new(seed: u64) -> Self {
        let (mut rng, mut graph) = (fastrand::Rng::with_seed(seed), Graph::default());
        let shares = rng.usize(2..=3);
        let secret = |name| Secret { name, modulus: 2, subtracted: vec![false; shares] };
        let state = (0..6 - shares as u32).map(|name| graph.sharing(secret(name), name)).collect();
        let masks = (0..rng.usize(..3)).map(|_| graph.mask()).collect();
        Machine {
            labels: graph.clone(),
            graph,
            record: Record::default(),
            state,
            masks,
            parked: Vec::new(),
            rng,
        }
    }

    fn any_share(&mut self) -> Lit {
        let shares = &self.state[self.rng.usize(..self.state.len())];
        shares[self.rng.usize(..shares.len())]
    }

    fn step(&mut self) {
        self.rng.shuffle(&mut self.state);
        let shares = self.state[0].len();
        match self.rng.u8(..12) {
            0..6 => self.add_product(),
            6 => {
                self.state[0].fill(FALSE);
                self.add_product();
            }
            7..9 => (0..shares).for_each(|share| self.add(share, self.state[1][share])),
            9 if !self.masks.is_empty() => {
                let mask = self.masks[self.rng.usize(..self.masks.len())];
                (0..2).for_each(|share| self.add(share, mask));
            }
            9 | 10 => {
                let (first, second) = (self.any_share(), self.any_share());
                let product = self.graph.and(first, second);
                self.parked.push([first, product][self.rng.usize(..2)]);
            }
            _ => self.parked.pop().into_iter().for_each(|old| (0..2).for_each(|share| self.add(share, old))),
        }
        self.state.iter().flatten().chain(&self.parked).for_each(|&value| self.record.note_stored(value));
        self.record.end_cycle(self.graph.len());
    }

    /// Add a value to a share of the first bit.
    fn add(&mut self, share: usize, value: Lit) {
        self.state[0][share] = self.graph.xor(self.state[0][share], value);
    }

    /// A Toffoli gate on the first three bits.
    fn add_product(&mut self) {
        let shares = self.state[0].len();
        for own in 0..shares {
            let next = (own + 1) % shares;
            for (left, right) in [(own, own), (own, next), (next, own)].into_iter().take(shares) {
                let product = self.graph.and(self.state[1][left], self.state[2][right]);
                self.add(own, product);
            }
        }
    }

    fn live(&self) -> Vec<NodeId> {
        nodes_of(self.state.iter().flatten().chain(&self.parked).chain(&self.masks).copied())
    }

    fn any_view(&mut self) -> Vec<NodeId> {
        let mut live = self.live();
        self.rng.shuffle(&mut live);
        live.truncate(self.rng.usize(1..5));
        live.sort_unstable();
        live
    }

    fn leaks(&self, view: &[NodeId]) -> bool {
        let variables = self.labels.len() - 1;
        let mut values = vec![[0]; self.graph.len()];
        let mut histograms = BTreeMap::<Vec<bool>, BTreeMap<Vec<bool>, u32>>::new();
        for word in 0..1u64 << (variables - 6) {
            for (variable, value) in values[1..=variables].iter_mut().enumerate() {
                *value = [LANE_BITS
                    .get(variable)
                    .copied()
                    .unwrap_or_else(|| (word >> (variable - 6) & 1).wrapping_neg())];
            }
            self.graph.evaluate(&mut values);
            for lane in 0..64 {
                let bit = |node: usize| value_of(&values, (node as Lit) << 1)[0] >> lane & 1 == 1;
                let secrets = self
                    .labels
                    .sharings
                    .iter()
                    .map(|sharing| sharing.nodes().filter(|&node| bit(node)).count() % 2 == 1);
                let outcome = view.iter().map(|&node| bit(node as usize)).collect();
                *histograms.entry(secrets.collect()).or_default().entry(outcome).or_default() += 1;
            }
        }
        histograms.values().any(|histogram| Some(histogram) != histograms.values().next())
    }
}

fn nodes_of(values: impl Iterator<Item = Lit>) -> Vec<NodeId> {
    let mut nodes: Vec<NodeId> = values.filter(|&value| value > TRUE).map(|value| value >> 1).collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

#[test]
fn no_view_that_leaks_is_proved_and_most_others_are() {
    let (mut proved, mut secure, mut leaking) = (0, 0, 0);
    for seed in 0..150 {
        let mut machine = Machine::new(seed);
        let mut prover = Prover::new([0, 40, 1000][seed as usize % 3]);
        for _ in 0..4 {
            let mut views = Vec::new();
            for _ in 0..machine.rng.usize(1..7) {
                machine.step();
                views.extend([machine.any_view(), machine.any_view()]);
            }
            let nodes: Vec<&[NodeId]> = views.iter().map(Vec::as_slice).collect();
            prover.move_on();
            let mut attempt = prover.attempt(&machine.graph, &machine.record, &machine.live(), &nodes);
            while !prover.advance(&mut attempt, &machine.record, Instant::now() + Duration::from_secs(1)) {}
            for (view, &is_proved) in views.iter().zip(&attempt.is_proved) {
                let leaks = machine.leaks(view);
                assert!(!(leaks && is_proved), "seed {seed}: {view:?} leaks");
                *(if leaks { &mut leaking } else { &mut secure }) += 1;
                proved += usize::from(is_proved);
            }
        }
    }
    assert!(leaking > 500 && 10 * proved > 7 * secure, "{proved} of {secure} are proved, and {leaking} leak");
}

#[test]
fn a_view_that_leaks_still_does_in_the_new_graph() {
    let (mut leaking, mut shortened) = (0, 0);
    for seed in 0..200 {
        let mut machine = Machine::new(seed);
        (0..12).for_each(|_| machine.step());
        let Machine { graph, record, labels, .. } = &machine;
        let live = machine.live();
        let forgotten = forget(graph, record, &live, labels, &[], Base::under(graph, record, &live, 0))
            .expect("no label is to come");
        shortened += usize::from(2 * forgotten.graph.len() < graph.len());
        for _ in 0..10 {
            let view = machine.any_view();
            let roots: Vec<Lit> = view.iter().map(|node| forgotten.copies.of(node << 1)).collect();
            let table = Table::build(&forgotten.graph, &roots, 1 << 26).filter(|_| !forgotten.has_lost);
            if let (Some(table), true) = (table, machine.leaks(&view)) {
                assert!(table.leaks(), "seed {seed}: {view:?} leaks");
                leaking += 1;
            }
        }
    }
    assert!(leaking > 200 && shortened > 50, "{leaking} leaks were compared, and {shortened} graphs shrank");
}
