"""Marks the cases of a family that `make bench` runs in place of CI."""

import pytest


def long(*values, id=None):
    """Returns a long case, for `pytest.mark.parametrize`."""
    return pytest.param(*values, id=id, marks=pytest.mark.long)


def long_but_for(quick_values, values):
    """Returns a case for each of the `values`. All but the `quick_values` are long."""
    values = list(values)
    assert quick_values
    assert all(value in values for value in quick_values)
    return [value if value in quick_values else long(value) for value in values]
