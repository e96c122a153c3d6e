"""Holds the instruction-level models against Unicorn, which shares no code with them.

`sequences` draws instructions from all `encodings`, and `agreement` compares what they compute. `programs`
draws `lines` of assembly with few labelled bits, `probes` enumerates what leaks in them, and `verdicts`
compares that with coco's reports. `machines` runs both under Unicorn. For a long run, from tests/:

    python -m emulated --sequences 100000
    python -m emulated --programs 1000
"""
