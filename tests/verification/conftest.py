"""The fixtures of the verifier's tests."""

import pytest


@pytest.fixture
def first_leak_suffices(monkeypatch):
    """Makes a run give up on more leaks once it has confirmed one. No verdict changes by that."""
    monkeypatch.setattr("coco.verification.methods.checker.MOST_EFFORT", 0)
