"""Many verifications with their expected verdicts, as CI runs them. docs/ci.md describes the files."""
