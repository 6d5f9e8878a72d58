"""The bounds of a grant."""

from sayso.base.records import Record


class Terms(Record, kw_only=True, omit_defaults=True):
    seconds: float
    uses: int
    """Calls after the one that was approved."""
    free: list[str] = []
    """The arguments that may differ."""
    each: dict[str, str] = {}
    """The most that an argument may be in one call, as a decimal."""
    total: dict[str, str] = {}
    """The most that an argument may add up to, as a decimal."""
