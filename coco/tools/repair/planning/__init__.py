"""Plans a repair for the whole program at once. It asks no verifier, and so proves nothing.

`measuring` finds the `rules` of a core, by which a `pipeline` says what must stand before each instruction,
with the help of `timing` and `buffers`. `arranging` has `scheduling` order each block and choose its
registers, within the limits of its `dataflow`. `padding` then finds the `pads` that are still needed, and
writes them out. `plan` takes these steps in order.
"""
