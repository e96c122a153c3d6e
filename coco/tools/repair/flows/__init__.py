"""Repairs from start to end.

`fixing` and `masking` are the ways in. They hand the listing to the `search`, which checks long runs in
`windows` and shows its `progress`. `comparing` holds the result against the original, and `costs` sums it up.
"""
