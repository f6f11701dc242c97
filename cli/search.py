"""`isotest search`"""

from typing import Annotated

from typer import Context, Exit, Option

import isotest

from . import options


def search(
    context: Context,
    misses: Annotated[str, Option(metavar="SPEC", help="The test that must confuse the pair.")],
    separates: Annotated[str, Option(metavar="SPEC", help="The test that must tell it apart.")] = "nauty",
    connected: Annotated[bool, Option("--connected", help="Only connected graphs.")] = False,
    regular: Annotated[bool, Option("--regular", help="Only regular graphs.")] = False,
    max_vertices: Annotated[int, Option(metavar="N", help="Give up beyond this size.")] = 10,
    device: options.Device = "auto",
    memory: options.Memory = None,
    timeout: options.Timeout = 60,
    json: options.Json = False,
    report: options.Reports = None,
) -> None:
    """Find the smallest pair that one test misses and another separates."""
    from .display import deliver, working

    with working(report):
        result = isotest.search(
            misses,
            separates,
            connected=connected,
            regular=regular,
            max_vertices=max_vertices,
            **options.shared(context),
        )
    deliver(result, json, report)
    raise Exit(130 if result.interrupted else 0)
