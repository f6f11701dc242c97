"""Rows of cells, as people and spreadsheets write them: what edge lists and matrices share."""

import csv
import re
from itertools import islice
from typing import Any

from ..errors import InputError
from ..graphs.labels import token_value
from .reading import numbered_lines, shown

Rows = list[tuple[int, list[str]]]  # Each with its line number.
_QUOTED = re.compile(r'"[^"]*"|\{.*\}')
_COMMENT = re.compile(r'("[^"]*"|\{.*\})|\s#\s.*')
_WORD = re.compile(r'"((?:[^"]|"")*)"|(\{.*\}|\S+)')
_GROUPED_NUMBER = re.compile(r"[+-]?[0-9][0-9.]*[,\s'][0-9][0-9.,\s']*(e[+-]?[0-9]+)?", re.IGNORECASE)
_SAMPLE = 1000


def read_rows(data: bytes) -> Rows:
    """The rows that are neither empty nor comments, without the empty cells at their ends."""
    every = list(numbered_lines(data))
    if every and every[0][1].lower().startswith("%%matrixmarket"):
        raise InputError("Matrix Market is not supported; in Python, pass the matrix from scipy.io.mmread")
    lines = [
        (number, _COMMENT.sub(r"\1", line) if "#" in line else line)
        for number, line in every
        if not line.lstrip().startswith(("#", "%", "//", "```"))
    ]
    if lines and (hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0][1])):
        separator: str | None = hint[1]
        del lines[0]
    else:
        separator = _separator([_QUOTED.sub("x", line).strip(" ") for _, line in islice(lines, _SAMPLE)])
    rows = [(number, _cells(number, line, separator)) for number, line in lines]
    if b"#" in data and lines:
        _refuse_doubtful_comments(every, lines, separator)
    if not (rows := [row for row in rows if row[1]]):
        raise InputError("holds no rows")
    return rows


def _refuse_doubtful_comments(every: list[tuple[int, str]], kept: list[tuple[int, str]], separator: str | None) -> None:
    """`#word` may be a name as well as a comment."""
    dropped = [(number, line) for number, line in every if re.match(r"#[^\s#]", line)]
    doubtful = [number for number, line in dropped if separator and separator in line and number > kept[0][0]]
    if dropped or separator is None:
        doubtful += [number for number, line in kept if re.search(r"[\s,;]#", _QUOTED.sub("", line))]
    if doubtful:
        advice = "put names in quotes, and a space after the '#' of a comment"
        raise InputError(f"line {min(doubtful)}: '#' may start a name or a comment; {advice}")


def _separator(lines: list[str]) -> str | None:
    """The one that most rows use, or None for white space. Commas come last, as they can also be decimal marks."""
    several_cells = [line for line in lines if re.search(r"[\s,;]", line)]
    for separator in ";\t,":
        if 2 * sum(separator in (line.strip() if separator == "\t" else line) for line in lines) > len(several_cells):
            if separator == "\t" and all(re.search(r",\t", line) for line in several_cells):
                continue
            if separator == "," and all(re.fullmatch(r"[^,\s]+\s+[^,\s]+\s+[^,\s]+(,\S+)?", x) for x in several_cells):
                continue
            return separator
    return None


def _cells(number: int, line: str, separator: str | None) -> list[str]:
    if separator is None:
        if '"' not in line and "{" not in line:
            return line.split()
        return [quoted.replace('""', '"') or bare for quoted, bare in _WORD.findall(line)]
    if '"' in line:
        if line.count('"') % 2:
            raise InputError(f"line {number}: a quotation mark is not closed, or a cell holds a line break")
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"line {number}: {error}") from None
    else:
        before, brace, attributes = line.partition(separator + "{")
        cells = before.split(separator) + ["{" + attributes] * bool(brace)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def cell_value(number: int, cell: str) -> Any:
    """A label or an entry. A decimal comma is read as such unless it could also be grouping thousands."""
    if _GROUPED_NUMBER.fullmatch(cell):
        if not re.fullmatch(r"[^.,\s']+,[^.,\s']+", cell) or re.fullmatch(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}", cell):
            raise InputError(f"line {number}: {shown(cell)} is ambiguous; write numbers with a point and no grouping")
        cell = cell.replace(",", ".")
    return token_value(cell)


def is_number(cell: str) -> bool:
    return isinstance(token_value(cell.replace(",", ".")), int | float)
