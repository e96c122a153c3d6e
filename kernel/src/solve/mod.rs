//! Deciding whether a set of nodes, seen together, depends on a secret.
//! `docs/reference/solver.md` has the proofs.

pub mod components;
pub mod conjunctions;
pub mod constant;
pub mod cut;
pub mod joint;
pub mod ladder;
mod linear;
pub mod outcomes;
mod pairs;
pub mod problem;
mod remainder;
pub mod residues;
mod rows;
pub mod sample;
mod sweep;
pub mod table;
pub mod tally;
pub mod tape;
pub mod unshare;

#[cfg(test)]
mod tests;
