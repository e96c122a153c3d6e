"""Runs many verifications with their expected verdicts, as CI does.

docs/reference/suites.md describes the files. `model` holds the jobs and their results, and the data flows so:

1. `file` reads a suite and expands its entries into jobs, with `values` for each key and `naming` for names.
2. `checking` hands the jobs to `local` or `cluster`, and holds each report against the job's waivers.
3. Both run each job in a process of its own: `process` starts it, `child` is its main program, and `attempt`
   verifies the job or takes its report from the cache. `inputs` makes the cache's key.
4. `junit`, `markdown`, `report_files` and `sarif` write the results, in the words of `text`. SARIF also
   needs `sarif_rules` and `source_lines`.
"""
