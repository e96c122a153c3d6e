# Copy this to .github/workflows/. It expects coco's source as a submodule in tools/coco.
name: masking

on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      COCO_CACHE: ${{ github.workspace }}/.coco-cache
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: tools/coco/pyproject.toml
      - uses: actions/cache@v4
        with:
          path: .coco-cache
          key: coco-${{ github.sha }}
          restore-keys: coco-
      - run: pip install ./tools/coco
      - run: >
          coco check masking/suite.toml --junit out/junit.xml --sarif out/coco.sarif
          --markdown "$GITHUB_STEP_SUMMARY" --pages out/pages
      - uses: github/codeql-action/upload-sarif@v3
        if: ${{ !cancelled() }}
        with:
          sarif_file: out/coco.sarif
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: masking-reports
          path: out
