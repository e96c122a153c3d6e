"""Plans the remedies for the findings on an instruction-level model. Nothing here proves anything.

A listing is a sequence of `entries`. `layout` builds it and decodes it into sites, with the registers that
`liveness` finds free. `remedies` chooses a change for each finding, from the `moves` of `rv32` or `thumb`,
and `mending` writes the changes into the listing.
"""
