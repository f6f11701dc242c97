import doctest
from importlib import import_module

import pytest

import isotest

PUBLIC = {getattr(isotest, name).__module__ for name in isotest.__all__}


@pytest.mark.parametrize("module", sorted({*PUBLIC, "isotest.testing", "isotest.strategies", "isotest.neural.network"}))
def test_the_examples_in_docstrings_run(module):
    assert doctest.testmod(import_module(module)).failed == 0
