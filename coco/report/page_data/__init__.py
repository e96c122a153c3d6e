"""The data that the page's script reads.

content.py makes it, with secret_names.py for a circuit's secrets and packing.py for all that is long.
"""
