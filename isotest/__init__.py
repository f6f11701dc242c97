"""Which graph-isomorphism tests tell which graphs apart."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, TooLarge

if TYPE_CHECKING:
    from .explanations.vertices import colours, compare_vertices
    from .pipeline.audit import audit
    from .pipeline.compare import compare
    from .pipeline.fingerprint import fingerprint, fingerprints
    from .pipeline.generate import generate
    from .pipeline.probe import probe
    from .pipeline.rpc import probe_rpc
    from .pipeline.search import search
    from .pipeline.train import train
    from .runs.folder import load_run

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "TooLarge",
    "audit",
    "colours",
    "compare",
    "compare_vertices",
    "fingerprint",
    "fingerprints",
    "generate",
    "load_run",
    "probe",
    "probe_rpc",
    "search",
    "train",
]

# Imported on first use, so that `isotest --help` pays for neither Numba nor torch.
_HOMES = {
    "audit": "pipeline.audit",
    "colours": "explanations.vertices",
    "compare": "pipeline.compare",
    "compare_vertices": "explanations.vertices",
    "fingerprint": "pipeline.fingerprint",
    "fingerprints": "pipeline.fingerprint",
    "generate": "pipeline.generate",
    "load_run": "runs.folder",
    "probe": "pipeline.probe",
    "probe_rpc": "pipeline.rpc",
    "search": "pipeline.search",
    "train": "pipeline.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'isotest' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
