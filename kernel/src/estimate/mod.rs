//! A quick estimate of which words may not meet, for planning a repair. It proves nothing.
//!
//! A `form` gives each bit of a word as an XOR of masks, secrets and *terms*. A term stands for any function
//! that is not linear, and remembers only the forms that it was computed from. An `observer` cancels the masks
//! among the words that it sees. If a secret is left, the words reveal it. If a term is left, the observer is
//! given that term's operands too, and goes on.

pub mod form;
pub mod observer;
#[cfg(test)]
mod tests;
