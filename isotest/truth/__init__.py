"""Canonical forms: the only place that knows pynauty and BLISS."""
