"""Tests a core's description, and measures the rules that masked code must follow on that core."""
