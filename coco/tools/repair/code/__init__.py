"""A listing as a program: built, decoded, and analysed on its control-flow graph.

A listing under repair is a sequence of `entries`. `layout` has `building` assemble it, and decodes each line
into a site, with the registers and `flags` that `liveness` finds free within the program's `boundary`.
`blocks` says which lines may change places, and `devices` which of them reach a device. `quick_runs` runs a
program without its netlist.
"""
