//! A graph's gates as a straight program over a few reused registers, for long bit-parallel evaluation.

use crate::graph::{Graph, Lit, Node, NodeId};

/// How many words of 64 lanes a register holds.
pub const BLOCK: usize = 32;
pub type Block = [u64; BLOCK];

/// Its operands are `register << 1 | negated`.
struct Step {
    is_xor: bool,
    operands: [u32; 2],
    target: u32,
}

pub struct Tape {
    steps: Vec<Step>,
    /// The steps from here on read a late variable.
    first_late: usize,
    register_of: Vec<u32>,
    registers: Vec<Block>,
}

impl Tape {
    /// Compiles the gates under `outputs`. Those that read a `late` variable can be run again alone.
    pub fn new(graph: &Graph, outputs: &[Lit], late: impl Fn(Node) -> bool) -> Self {
        let operands_of = |id: NodeId| match graph.node(id) {
            Node::Xor(a, b) | Node::And(a, b) => Some([a, b]),
            _ => None,
        };
        let mut gates = graph.cone(outputs.iter().copied());
        let mut is_late = vec![false; graph.len()];
        // A kept node's register is never reused. Any other is free after its last reader.
        let mut is_kept: Vec<bool> = (0..graph.len() as NodeId).map(|id| operands_of(id).is_none()).collect();
        let mut register_of = vec![0; graph.len()];
        let mut registers = 0;
        for id in (0..graph.len()).filter(|&id| is_kept[id]) {
            (register_of[id], is_late[id]) = (registers, late(graph.node(id as NodeId)));
            registers += 1;
        }
        outputs.iter().for_each(|&output| is_kept[output as usize >> 1] = true);
        gates.retain(|&id| operands_of(id).is_some());
        let read_by = |id: NodeId| operands_of(id).into_iter().flatten().map(|lit| lit as usize >> 1);
        let mut readers = vec![0u32; graph.len()];
        for &id in &gates {
            is_late[id as usize] = read_by(id).any(|operand| is_late[operand]);
            for operand in read_by(id) {
                readers[operand] += 1;
                is_kept[operand] |= is_late[id as usize] && !is_late[operand];
            }
        }
        gates.sort_by_key(|&id| is_late[id as usize]);

        let (mut steps, mut free) = (Vec::new(), Vec::new());
        for &id in &gates {
            let Some(operands) = operands_of(id) else { continue };
            let operands = operands.map(|lit| register_of[lit as usize >> 1] << 1 | lit & 1);
            let target = free.pop().unwrap_or_else(|| {
                registers += 1;
                registers - 1
            });
            register_of[id as usize] = target;
            steps.push(Step { is_xor: matches!(graph.node(id), Node::Xor(..)), operands, target });
            for operand in read_by(id) {
                readers[operand] -= 1;
                if readers[operand] == 0 && !is_kept[operand] {
                    free.push(register_of[operand]);
                }
            }
        }
        let first_late = gates.partition_point(|&id| !is_late[id as usize]);
        Tape { steps, first_late, register_of, registers: vec![[0; BLOCK]; registers as usize] }
    }

    /// How many gates read no late variable, and how many read one.
    pub fn lengths(&self) -> (usize, usize) {
        (self.first_late, self.steps.len() - self.first_late)
    }

    /// The register of a variable.
    pub fn input(&mut self, variable: Lit) -> &mut Block {
        &mut self.registers[self.register_of[variable as usize >> 1] as usize]
    }

    /// The lanes of an output.
    pub fn output(&self, lit: Lit) -> Block {
        let flip = u64::from(lit & 1).wrapping_neg();
        let mut block = self.registers[self.register_of[lit as usize >> 1] as usize];
        block.iter_mut().for_each(|word| *word ^= flip);
        block
    }

    pub fn run_early(&mut self) {
        run(&self.steps[..self.first_late], &mut self.registers);
    }

    /// Needs `run_early` before it, once for any number of runs.
    pub fn run_late(&mut self) {
        run(&self.steps[self.first_late..], &mut self.registers);
    }
}

fn run(steps: &[Step], registers: &mut [Block]) {
    for step in steps {
        // A step's target is none of its operands, so it can be borrowed apart from them.
        let (below, rest) = registers.split_at_mut(step.target as usize);
        let (target, above) = rest.split_first_mut().expect("the target is a register");
        let read = |operand: u32| {
            let register = operand as usize >> 1;
            let block = below.get(register).unwrap_or_else(|| &above[register - below.len() - 1]);
            (block, u64::from(operand & 1).wrapping_neg())
        };
        let ((x, flip_x), (y, flip_y)) = (read(step.operands[0]), read(step.operands[1]));
        if step.is_xor {
            for word in 0..BLOCK {
                target[word] = x[word] ^ y[word] ^ flip_x ^ flip_y;
            }
        } else {
            for word in 0..BLOCK {
                target[word] = (x[word] ^ flip_x) & (y[word] ^ flip_y);
            }
        }
    }
}
