//! Binary decision diagrams, with a budget of work.

use rustc_hash::FxHashMap;

use crate::graph::{FALSE, TRUE};

/// A function: `vertex << 1 | negated`. Vertex 0 is false. Equal functions have equal edges.
pub type Edge = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Vertex {
    level: u32,
    /// The function where the level's variable is 0, which is never negated, and where it is 1.
    branches: [Edge; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    And,
    Xor,
}

pub struct Diagram {
    vertices: Vec<Vertex>,
    numbers: FxHashMap<Vertex, u32>,
    results: FxHashMap<(Operation, Edge, Edge), Edge>,
    steps_left: u64,
}

impl Diagram {
    pub fn new(steps: u64) -> Self {
        Diagram {
            vertices: vec![Vertex { level: u32::MAX, branches: [FALSE; 2] }],
            numbers: FxHashMap::default(),
            results: FxHashMap::default(),
            steps_left: steps,
        }
    }

    /// The variable of a level. Lower levels are tested first.
    pub fn variable(&mut self, level: u32) -> Edge {
        self.decide(level, FALSE, TRUE)
    }

    fn decide(&mut self, level: u32, when_0: Edge, when_1: Edge) -> Edge {
        if when_0 == when_1 {
            return when_0;
        }
        let negated = when_0 & 1;
        let vertex = Vertex { level, branches: [when_0 ^ negated, when_1 ^ negated] };
        let number = *self.numbers.entry(vertex).or_insert_with(|| {
            self.vertices.push(vertex);
            self.vertices.len() as u32 - 1
        });
        number << 1 | negated
    }

    fn level(&self, edge: Edge) -> u32 {
        self.vertices[edge as usize >> 1].level
    }

    fn branches(&self, edge: Edge, level: u32) -> [Edge; 2] {
        let vertex = self.vertices[edge as usize >> 1];
        match vertex.level == level {
            true => vertex.branches.map(|branch| branch ^ (edge & 1)),
            false => [edge; 2],
        }
    }

    /// `None` once the budget is spent.
    pub fn apply(&mut self, operation: Operation, a: Edge, b: Edge) -> Option<Edge> {
        let (a, b) = (a.min(b), a.max(b));
        match operation {
            Operation::And if a == FALSE || a ^ b == 1 => Some(FALSE),
            Operation::And if a == TRUE || a == b => Some(b),
            Operation::And => self.expand(operation, a, b),
            Operation::Xor if a <= TRUE || a ^ b <= 1 => Some(a ^ b),
            Operation::Xor => Some(self.expand(operation, a & !1, b & !1)? ^ ((a ^ b) & 1)),
        }
    }

    fn expand(&mut self, operation: Operation, a: Edge, b: Edge) -> Option<Edge> {
        if let Some(&result) = self.results.get(&(operation, a, b)) {
            return Some(result);
        }
        self.steps_left = self.steps_left.checked_sub(1)?;
        let level = self.level(a).min(self.level(b));
        let (left, right) = (self.branches(a, level), self.branches(b, level));
        let when_0 = self.apply(operation, left[0], right[0])?;
        let when_1 = self.apply(operation, left[1], right[1])?;
        let result = self.decide(level, when_0, when_1);
        self.results.insert((operation, a, b), result);
        Some(result)
    }
}
