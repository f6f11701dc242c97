"""`isotest generate`"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from . import options


def generate(
    context: Context,
    sources: options.Sources,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    format: options.Format = None,
    labels: options.Labels = None,
    node_label: options.NodeLabel = None,
    edge_label: options.EdgeLabel = None,
    directed: options.Directed = None,
    header: options.Header = None,
) -> None:
    """Write a built-in corpus, or any source without labels, as graph6."""
    from isotest.files import atomic, check_writable
    from isotest.formats.reading import ReadOptions
    from isotest.pipeline.generate import graph6_blocks

    from .display import working

    if output:
        check_writable(output, sources)
    with working(streaming=not output), atomic(output) if output else nullcontext(sys.stdout.buffer) as file:
        file.writelines(graph6_blocks(options.as_sources(sources), ReadOptions(**options.shared(context))))
