"""The library never prints. It tells a listener how far it is, and the command line shows that."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Advance = Callable[[float], None]


def ignore(_amount: float) -> None:
    """Progress that nobody follows."""


class Listener:
    """Hears nothing. Subclass it and assign an instance to `isotest.progress.listener`."""

    def note(self, text: str) -> None:
        """Something that the user should know now."""

    def task(self, description: str, total: float | None) -> AbstractContextManager[Advance]:
        """A stretch of work; the caller reports each finished amount to the function that it gives."""
        return nullcontext(ignore)


listener = Listener()
