"""Proves masked software free of power side-channel leaks on a CPU's gate netlist."""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use, to keep start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
