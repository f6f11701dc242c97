import os

import pytest

from isotest.compiling.jit import kernel


def doubled(x):
    return 2 * x


def compiles():
    """Whether a new process would compile the kernel."""
    fresh = kernel(doubled)
    assert fresh(21) == 42
    return bool(fresh.stats.cache_misses)


@pytest.fixture
def cached(tmp_path, monkeypatch):
    monkeypatch.setenv("ISOTEST_CACHE", str(tmp_path))
    assert compiles()
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file())
    return file


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:]]
)
def test_a_damaged_kernel_is_compiled_again_once(cached, damage):
    cached.write_bytes(damage(cached.read_bytes()))
    assert (compiles(), compiles()) == (True, False)


def test_a_cache_that_cannot_be_written_is_used_and_stops_nothing(cached, monkeypatch):
    def refuse(*arguments, **keywords):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(os, "access", lambda *arguments: False)
    monkeypatch.setattr(os, "fsync", refuse)
    assert not compiles()
    cached.unlink()
    assert (compiles(), compiles()) == (True, True)


def test_a_folder_in_a_kernels_place_stops_nothing(cached):
    cached.unlink()
    cached.mkdir()
    assert compiles()
