//! Forgetting history: restates the values of a long run over a few fresh variables.
//!
//! A sweep walks back from a view until fresh masks hide it. Without fresh masks it would walk back to the
//! start. So this goes forward instead, one *level* of products at a time. Each value has a *form*, which is
//! most often a short polynomial. After each level, the values that are still needed become the masks of the
//! next one.
//!
//! Two facts always hold, and every proof here rests on them alone:
//!
//! 1. A form equals its node in every run.
//! 2. The masks that are alive at one *moment* are uniform, and independent of each other and of all other
//!    variables.
//!
//! `docs/reference/solver.md` has the argument.

mod abstraction;
mod circuit;
mod elimination;
mod export;
mod first_forms;
mod forms;
mod hiding;
mod judge;
mod ledger;
mod matrix;
mod normal_form;
mod pass;
mod plan;
mod polynomial;
pub mod prover;
pub mod record;
mod rows;
pub mod stand_ins;
mod tabulation;
mod uniformity;
mod variables;

#[cfg(test)]
mod tests;

pub use export::{forget, Base, Forgotten};
pub use variables::LOST;
