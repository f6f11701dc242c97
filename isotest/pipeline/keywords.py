"""The keywords for input, which every public function takes beside its own."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from ..errors import unknown
from ..formats.reading import ReadOptions

_FOR_INPUT = tuple(field.name for field in fields(ReadOptions) if field.repr)
_DEFAULTS = ReadOptions()


def read_options(keywords: Mapping[str, Any], function: Callable[..., Any]) -> ReadOptions:
    for name in keywords:
        if name not in _FOR_INPUT:
            own = [p.name for p in inspect.signature(function).parameters.values() if p.kind is not p.VAR_KEYWORD]
            raise unknown(f"keyword of {function.__name__}", name, [*own, *_FOR_INPUT])
    return ReadOptions(**keywords) if keywords else _DEFAULTS
