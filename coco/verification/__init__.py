"""One verification, from a netlist, a trace and labels to a report."""
