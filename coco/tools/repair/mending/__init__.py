"""Changes a draft by what the verifier finds in it.

`on_model` and `on_netlist` mend what the plan has missed, the second with the help of `data`. `trimming`
takes out of a short program what the plan has added in vain.
"""
