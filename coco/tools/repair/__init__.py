"""Repairs a masked program's leaks on a netlist or on a model, guided by the verifier's findings.

`expansion` turns the user's files into a `listing`, `trial` builds and verifies a `draft` of it, and
`equivalence` compares the result with the original. The searches are in `flows`. The one on a netlist uses
`schedule`, `growing` and `trimming`, and the one on a model uses `planning`.
"""
