"""Asks the verifier about a draft. Only the verifier's proof on the core makes a repair secure.

The `judge` verifies short runs whole. On a long one, `scouting` looks for the next doubts, and ends there.
`refusals` words what no remedy reaches.
"""
