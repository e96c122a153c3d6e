site_name: coco
# This folder holds only links to the pages at the top and to docs/. So the site has the repository's layout,
# and each relative link works both there and in the plain files.
docs_dir: .manual
watch: [README.md, ARCHITECTURE.md, CONTRIBUTING.md, docs]
exclude_docs: |
  *.py
  __pycache__/
use_directory_urls: false  # The site then works from disk, without a server.

theme:
  name: readthedocs
  highlightjs: false  # It would be loaded from the network.

# With --strict, each of these warnings fails the build.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Overview: README.md
  - Tutorial: docs/tutorial.md
  - Glossary: docs/glossary.md
  - Guides:
      - docs/guides/firmware.md
      - docs/guides/library.md
      - docs/guides/browser.md
      - docs/guides/repair.md
      - docs/guides/ci.md
      - docs/guides/long_proofs.md
      - docs/guides/own_core.md
      - docs/guides/circuits.md
      - docs/guides/other_tools.md
      - docs/guides/composition.md
      - docs/guides/masking.md
      - docs/guides/gadgets.md
      - docs/guides/hpc2.md
      - docs/guides/tvla.md
  - Reference:
      - docs/reference/commands.md
      - docs/reference/api.md
      - docs/reference/model.md
      - docs/reference/instruction_models.md
      - docs/reference/instructions.md
      - docs/reference/programs.md
      - docs/reference/assumptions.md
      - docs/reference/shipped_programs.md
      - docs/reference/simulation.md
      - docs/reference/ram_macro.md
      - docs/reference/repairs.md
      - docs/reference/reports.md
      - docs/reference/suites.md
      - docs/reference/cores.md
      - docs/reference/swerv.md
      - docs/reference/ise.md
      - docs/reference/core_description.md
      - docs/reference/designs.md
      - docs/reference/labels.md
      - docs/reference/traces.md
      - docs/reference/solver.md
      - docs/reference/cache.md
  - Studies:
      - docs/studies/benchmarks.md
      - docs/studies/instruction_models.md
      - docs/studies/swerv_programs.md
      - docs/studies/ise_ciphers.md
      - docs/studies/repair_costs.md
      - docs/studies/masking_costs.md
      - docs/studies/bitsliced.md
      - docs/studies/ml_kem.md
      - docs/studies/hpc2_aes.md
      - docs/studies/power.md
  - Development:
      - ARCHITECTURE.md
      - CONTRIBUTING.md
