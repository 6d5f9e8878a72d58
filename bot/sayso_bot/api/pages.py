"""Lists: newest first, a page at a time."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from pydantic import Field

from sayso.base.specs import Spec
from sayso.records.views import View

ItemT = TypeVar("ItemT")
_LAST_STAMP = 9_999_999_999


class Paging(Spec):
    limit: int = Field(50, ge=1, le=1_000)
    cursor: str | None = Field(None, pattern=r"^[\w:.-]+$")
    """The `next_cursor` of the page before."""

    def next(self, page: Sequence[ItemT], cursor: Callable[[ItemT], object]) -> str | None:
        return str(cursor(page[-1])) if len(page) == self.limit else None

    def of_names(self, stamps: Mapping[str, int]) -> tuple[list[str], str | None]:
        """A page of what is held in memory, the highest stamp first."""
        # A cursor is a place in this order, and stays one when its item is deleted.
        places = {f"{_LAST_STAMP - stamp}:{name}": name for name, stamp in stamps.items()}
        page = sorted(place for place in places if place > (self.cursor or ""))[: self.limit]
        return [places[place] for place in page], self.next(page, str)


class NumberedPaging(Paging):
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,18}$")

    @property
    def number(self) -> int:
        return int(self.cursor or 0)


class Page(View):
    next_cursor: str | None


class Deleted(View):
    id: str
    deleted: bool = True
