"""Output files: checked before the work starts, and never left half written."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .errors import InputError

PARTIAL = ".partial"


def check_writable(path: Path, inputs: Iterable[object] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the `inputs`."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    for source in inputs:
        if isinstance(source, str | Path) and path.is_file() and os.path.isfile(source) and path.samefile(source):
            raise InputError(f"cannot write {path}: it is also an input")
    if _is_stream(path):
        return
    try:
        trial = _partial(path)
        trial.touch()
        trial.unlink()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def atomic(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    if _is_stream(path):
        with path.open("wb") as stream:
            yield stream
        return
    partial = _partial(path)
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path.resolve())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    with atomic(path) as file:
        file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)


def _partial(path: Path) -> Path:
    return path.resolve().with_name(f".{uuid.uuid4().hex}{PARTIAL}")


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which must be written to and not replaced."""
    return path.exists() and not path.is_file()
