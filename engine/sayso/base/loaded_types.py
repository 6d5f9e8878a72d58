"""Knows the types of libraries that sayso does not depend on."""

import sys
from collections.abc import Iterable


def loaded_types(paths: Iterable[str]) -> tuple[type, ...]:
    """Imports nothing: a library that nobody has imported has no instances."""
    split = (path.rpartition(".") for path in paths)
    found = (getattr(sys.modules.get(module), name, None) for module, _, name in split)
    return tuple(each for each in found if isinstance(each, type))
