"""Files, folders, archives and standard input."""

import lzma
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import file_digest
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np

from ..errors import InputError
from ..formats import graph6, tu
from ..formats.reading import MAX_BYTES, Parsed, Reading
from ..formats.registry import ENDINGS, UNPACKERS, format_by_ending, named_format, parse
from ..graphs.direction import Rule, settle
from .source import Shard, Source, held_in_memory

_PAST_THE_LIMIT = f"is past the limit of {MAX_BYTES >> 30} GiB, once unpacked, for this format"
_ABOUT_THE_FOLDER = re.compile(r"(readme|licen[cs]e|copying|desktop|thumbs)(\..*)?", re.IGNORECASE)


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Say which input a failure concerns."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError) as error:
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


def open_path(name: str, reading: Reading) -> Source:
    path, shown = Path(name), "standard input" if name == "-" else name
    chosen = reading.options.format and named_format(reading.options.format)
    with naming(shown):
        if name != "-" and path.is_dir():
            files = {str(file.relative_to(path)): partial(_read_whole, file) for file in _files_of(path)}
            return held_in_memory(name, _read_folder(files, reading), reading)
        copy = None
        if name == "-" or (path.stat() and not path.is_file()):  # A pipe can be read only once.
            copy = _spooled(name)
            path, chosen = Path(copy.name), chosen or format_by_ending(name) or "graph6"
        chosen = chosen or format_by_ending(name)
        if not chosen:
            raise InputError(f"the ending does not say the format; give --format ({', '.join(ENDINGS)})")
        if chosen == "graph6":
            return _streamed(shown, path, reading, copy)
        if path.suffix.lower() == ".zip" or chosen == "tu":
            return held_in_memory(shown, _read_archive(path, reading), reading)
        return held_in_memory(shown, parse(chosen, _read_whole(path), reading), reading)


def _spooled(name: str) -> Any:
    copy = tempfile.NamedTemporaryFile(prefix="isotest-")  # noqa: SIM115  # Lives as long as its source.
    with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as stream:
        shutil.copyfileobj(stream, copy)
    copy.flush()
    return copy


def _unpacked(name: object, file: IO[bytes]) -> IO[bytes]:
    unpack = UNPACKERS.get(PurePosixPath(str(name)).suffix.lower())
    return unpack(file, "rb") if unpack else file


def _read_whole(path: Path | zipfile.Path) -> bytes:
    with path.open("rb") as file, _unpacked(path.name, file) as stream:
        if stream.seek(MAX_BYTES) == MAX_BYTES and stream.read(1):  # Seeking unpacks without keeping anything.
            raise InputError(_PAST_THE_LIMIT)
        stream.seek(0)
        return stream.read()


def _streamed(name: str, path: Path, reading: Reading, _keep_alive: Any) -> Source:
    def state() -> tuple[int, int]:
        return path.stat().st_size, path.stat().st_mtime_ns

    first_state, directed = state(), reading.options.directed

    def shards(_copy: Any = _keep_alive) -> Iterator[Shard]:
        with naming(name), path.open("rb") as file, _unpacked(path.name, file) as stream:
            for block in graph6.blocks(stream, name):
                if state() != first_state:
                    raise InputError("changed while it was being read")
                if block.is_graph6 and not directed:
                    yield block
                    continue
                for edges in graph6.Block(block.data, "", block.first_line).edge_lists():
                    yield settle(edges, np.full(len(edges), Rule.STATED), directed, str)[0]

    def checksum() -> str:
        with naming(name), path.open("rb") as file:
            return (
                file_digest(file, "sha256").hexdigest()
                + " directed" * (directed is True)
                + " undirected" * (directed is False)
            )

    packed = path.suffix.lower() in UNPACKERS
    return Source(name, shards, checksum, shard_count=None if packed else first_state[0] // graph6.BLOCK_BYTES + 1)


def _files_of(folder: Path) -> list[Path]:
    for place in (folder, folder / "raw", folder / folder.resolve().name / "raw"):
        if any(place.glob("*" + tu.MARKER)):
            return [path for path in place.iterdir() if path.is_file()]
    return [path for path in folder.rglob("*") if path.is_file()]


def _read_archive(path: Path, reading: Reading) -> list[Parsed]:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise InputError(_PAST_THE_LIMIT)
        if any(member.flag_bits & 1 for member in members):
            raise InputError("is encrypted")
        return _read_folder(
            {member.filename: partial(_read_whole, zipfile.Path(archive, member.filename)) for member in members},
            reading,
        )


def _read_folder(files: tu.Files, reading: Reading) -> list[Parsed]:
    files = {name: read for name, read in files.items() if not re.search(r"(^|/)\.[^./]", name)}  # Hidden ones.
    datasets = [name.removesuffix(tu.MARKER) for name in files if name.endswith(tu.MARKER)]
    if len(datasets) > 1:
        raise InputError(f"holds several TU datasets ({', '.join(sorted(datasets))}); give one at a time")
    if datasets:
        return [tu.read(files, datasets[0], reading)]
    chosen = reading.options.format and named_format(reading.options.format)
    if chosen == "tu" or any(name.endswith(("_graph_labels.txt", "_node_labels.txt")) for name in files):
        raise InputError(f"the TU dataset's NAME{tu.MARKER} is missing")
    parts, left_out = [], []
    for name in sorted(files, key=_natural):
        kind = chosen or format_by_ending(name)
        if not kind or _ABOUT_THE_FOLDER.fullmatch(PurePosixPath(name).name):
            left_out.append(name)
            continue
        with naming(name):
            parts += parse(kind, files[name](), reading)
    if len(left_out) == len(files):
        raise InputError("holds no graph files; if their endings do not say the format, give --format")
    if left_out:
        reading.notes.append(f"left out as not graph files: {', '.join(left_out[:5])}{', ...' * (len(left_out) > 5)}")
    return parts


def _natural(name: str) -> list[Any]:
    """Puts g2 before g10."""
    return [(int(part), part) if place % 2 else part for place, part in enumerate(re.split("([0-9]+)", name))]
