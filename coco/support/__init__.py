"""Plumbing that knows nothing of masking. Every other package may use it.

- Input: `files` reads a user's file, and `reads` keeps the ledger of what a run has read. `toml_table` and
  `toml_entries` read TOML with its types checked.
- Output: `overwriting` refuses an output that would destroy a file, and `writing` writes it whole.
- Building: `cache` keeps what was built, `installed` finds the tools, and `processes` runs them. `watching`
  logs the files that a tool looks for.
- Ending: `errors` is for bad input, `shortages` for a lack of memory or disk space, `panics` for a fault in
  Rust code, and `signals` for a request to end. `monitor` shows the progress of long work, and can stop it.
- `bitsets`, `ranges`, `resources` and `version` are small helpers and constants.
"""
