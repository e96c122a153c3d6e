"""Reads Liberty libraries, and turns their cells into gates, flops and latches."""
