"""The ways to prove a subject: directly, by composition, or as a gadget."""
