//! What coco runs per gate or per view. Strategy and everything that a user sees are in Python.
//!
//! `propagate` turns a netlist, a trace and labels into views over the nodes of a `graph`. `solve`
//! decides whether a view depends on a secret, and `rebase` proves deep views by forgetting their history.
//! `power` simulates power traces. `ram` is data memory without gates, and `processor` a whole core without
//! them, whose words modulo q `domains` follows. `estimate` guides a repair. Only `python` knows about PyO3.

mod bulk;
mod clocking;
mod compact;
mod cuts;
mod domains;
mod estimate;
mod graph;
mod layers;
mod netlist;
mod pair_map;
mod power;
mod processor;
mod propagate;
mod python;
mod ram;
mod ranges;
mod rebase;
mod regions;
mod solve;
mod words;
