"""How long work tells whoever waits for it how far it has come."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[int], None]
"""Is told how many more things are done."""


def unwatched(_: int) -> None:
    """For work that nobody waits for."""
