//! The search over pairs of views, in a time that grows with the run and not with its square.
//!
//! Each view gets a *trail*: the masks that it uses up, each with the *shift* under which it sees that mask.
//! Two views need a joint check only if they see one mask under different shifts, and that check starts from
//! the difference. `docs/reference/solver.md` has the proofs.

mod covers;
mod forest;
mod levels;
mod needs;
mod pairing;
pub mod search;
mod stage;
mod step;
mod terms;
mod trails;

#[cfg(test)]
mod tests;
