"""Runs small programs on a core to learn about it. These are two jobs of `coco cores`.

`--check` tests a core's description. `self_test_programs.py` holds the checks, and `self_tests.py` runs them
and records the outcome.

`--rules` measures what masked code must obey on a core. `rule_search.py` verifies the programs of
`rule_probes.py` with more or less between two shares. It returns the `Rules` of `rule_model.py`, which
`rule_wording.py` puts into words.
"""
