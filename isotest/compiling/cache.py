"""Compiled kernels on disk, a file for each. One that is damaged, or cannot be read or written, is compiled again.

Numba's own cache checks nothing that it loads, needs a folder that it can write to, misses a change to a callee in
another file, and imports the whole compiler before it loads anything.
"""

import os
import pickle
import re
import sys
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys

from ..errors import InputError
from ..files import write_atomically

_PACKAGE = Path(__file__).parents[1]
_KERNELS = _PACKAGE / "kernels"
_IN_EVERY_KERNEL = (_PACKAGE / "compiling" / "jit.py", _PACKAGE / "graphs" / "hashing.py")
_CHECKSUM_BYTES = 16


def cache_folder() -> Path:
    return Path(os.environ.get("ISOTEST_CACHE") or platformdirs.user_cache_path("isotest"))


def _checksum(data: bytes) -> bytes:
    return blake2b(data, digest_size=_CHECKSUM_BYTES).digest()


@cache
def _sources(path: Path) -> frozenset[Path]:
    """A kernel's file, and what it imports from beside it or from the kernels."""
    found = {path}
    for dots, module in re.findall(r"^from (\.+)([\w.]+) import", path.read_text("utf-8"), re.MULTILINE):
        imported = path.parents[len(dots) - 1] / f"{module.replace('.', '/')}.py"
        if imported.parent in (path.parent, _KERNELS) and imported.is_file():
            found |= _sources(imported)
    return frozenset(found)


@cache
def _version(file: str) -> str:
    sources = [*sorted(_sources(Path(file))), *_IN_EVERY_KERNEL]
    return _checksum(b"".join(path.read_bytes() for path in sources)).hex()[:16]


class KernelCache(caching.NullCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            content = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != _checksum(payload):
            return None
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # It holds addresses of this process.
            return
        path, payload = self._path(signature, compiled.codegen), serialize.dumps(compiled._reduce())
        with suppress(OSError, InputError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, _checksum(payload) + payload)

    def _path(self, signature: Any, codegen: Any) -> Path:
        function, code = self.function, self.function.__code__
        enclosed = serialize.dumps([cell.cell_contents for cell in function.__closure__ or ()])
        versions = sys.version_info[:2], numba.__version__, np.__version__, codegen.magic_tuple()
        key = _checksum(repr((function.__module__, code.co_firstlineno, str(signature), enclosed, versions)).encode())
        return cache_folder() / "kernels" / _version(code.co_filename) / f"{function.__name__}-{key.hex()}"
