"""The ways to prove a subject.

- checker.py is the direct method. Above order 1 it hands over to joint.py.
- domains.py takes a model's run before it does, for as long as that needs no gates for words modulo q.
- history.py gives the direct method back the history that it forgot.
- checkpoints.py saves the proof so far, and resumes from it.
- decision.py has quicker variants of the direct method, which say less.
- simulatability.py and uniformity.py judge a gadget by the other notions.
- `composition/` proves a large design from its gadgets.
"""
