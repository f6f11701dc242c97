"""`isotest hash`"""

import sys
from itertools import islice

from typer import Context

import isotest

from . import options


def hash_graphs(
    context: Context,
    sources: options.Sources,
    test: options.Tests = None,
    format: options.Format = None,
    labels: options.Labels = None,
    node_label: options.NodeLabel = None,
    edge_label: options.EdgeLabel = None,
    directed: options.Directed = None,
    header: options.Header = None,
    device: options.Device = "auto",
    memory: options.Memory = None,
    timeout: options.Timeout = 60,
) -> None:
    """Print each graph's fingerprint under one test (1wl by default), in input order."""
    from .display import working

    if test and len(test) > 1:
        raise isotest.InputError("hash takes one test")
    with working(streaming=True):
        found = isotest.fingerprints(options.as_sources(sources), test[0] if test else "1wl", **options.shared(context))
        while lines := list(islice(found, 2**16)):
            sys.stdout.write("\n".join(lines) + "\n")
