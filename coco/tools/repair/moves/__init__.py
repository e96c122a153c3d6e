"""What a repair can write, and how it goes into a listing.

`base` names the moves, which `rv32` and `thumb` spell out. `remedies` offers them for each kind of place in
which shares meet, and `changes` writes the chosen ones into the entries.
"""
