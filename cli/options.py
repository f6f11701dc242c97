"""Options that several commands share. Nothing here imports the library, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

_SOURCE = "a file, a folder, - for standard input, or a built-in corpus such as @sr25"

Sources = Annotated[list[str], Argument(metavar="SOURCE...", help=f"Each {_SOURCE}.", show_default=False)]
Tests = Annotated[
    list[str] | None,
    Option(
        "--test",
        "-t",
        metavar="SPEC",
        help="A test, as NAME[:key=value,...]; repeat it for several. See `isotest list`.",
    ),
]
Pairs = Annotated[bool, Option("--pairs", help="Graphs 1-2, 3-4, ... are pairs.")]
Format = Annotated[
    str | None,
    Option(
        "--format",
        metavar="NAME",
        help="graph6, dimacs, edgelist, matrix, graphml, gml, json, npy or tu; by default the ending says.",
    ),
]
Labels = Annotated[str | None, Option("--labels", metavar="all|nodes|none", help="Which labels count.  [default: all]")]
NodeLabel = Annotated[str | None, Option(metavar="ATTR", help="The attribute that is a vertex's label.")]
EdgeLabel = Annotated[str | None, Option(metavar="ATTR", help="The attribute or column that is an edge's label.")]
Directed = Annotated[
    bool | None, Option("--directed/--undirected", help="Settle the direction of edges.", show_default=False)
]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether a table's first row is a header.", show_default=False)
]
Device = Annotated[str, Option(metavar="auto|cpu|cuda[:N]", help="auto takes a GPU for large jobs only.")]
Memory = Annotated[
    str | None, Option(metavar="SIZE", help="The budget, such as 4GB.  [default: half of the machine's]")
]
Timeout = Annotated[float, Option(metavar="SECONDS", help="For the ground truth of one graph.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Reports = Annotated[
    list[Path] | None, Option("--report", metavar="FILE", help="Also write .html, .md, .tex, .csv or .json.")
]

_SHARED = ("format", "labels", "node_label", "edge_label", "directed", "header", "device", "memory", "timeout")


def shared(context: Context, *without: str) -> dict[str, Any]:
    """The options for input and resources that this command has, which the library takes under the same names."""
    return {name: context.params[name] for name in _SHARED if name in context.params and name not in without}


def as_sources(names: list[str]) -> list[str | Path]:
    """On the command line a word is a path, and never a graph6 string."""
    return [name if name.startswith("@") and name != "@" else Path(name) for name in names]
