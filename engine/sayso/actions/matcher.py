"""`kind: matcher`: pairs the records of two lists, one to one."""

import asyncio
import itertools
import math
from collections import OrderedDict, defaultdict, deque
from collections.abc import Hashable, Iterator
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, NonNegativeFloat, WithJsonSchema
from rapidfuzz import fuzz, utils

from sayso.actions.base import Call
from sayso.actions.built_in import BuiltInAction
from sayso.actions.context import ActionContext
from sayso.base import offload
from sayso.base.errors import ActionFailed
from sayso.base.limits import Limits
from sayso.base.specs import ContextKey, Spec
from sayso.base.values import Json, JsonObject, as_text, encode, fingerprint, shorten

# Among this many records that fit, the closest is taken. Looking at all would be quadratic.
_COMPARED = 20
_INLINE_BYTES = 4_000


# With `items: true`, checking the schema costs almost nothing a row.
Rows = Annotated[list[Any], WithJsonSchema({"type": "array", "items": True})]


class Matching(Spec):
    left: Rows
    right: Rows
    match_on: list[str] = Field(alias="matchOn")
    tolerance: NonNegativeFloat | None = None
    days: NonNegativeFloat | None = Field(None, alias="dateWindowDays")
    threshold: float | None = Field(None, alias="fuzzyThreshold", ge=0, le=100)
    text_key: str = Field("description", alias="descriptionKey")
    matched: ContextKey = Field("matched", alias="outputMatched")
    unmatched_left: ContextKey = Field("unmatchedLeft", alias="outputUnmatchedLeft")
    unmatched_right: ContextKey = Field("unmatchedRight", alias="outputUnmatchedRight")


class MatcherAction(BuiltInAction[Matching]):
    takes = Matching

    kind: Literal["matcher"]

    def harmless(self, approved: bool) -> bool:
        return True

    def accept(self, arguments: JsonObject, limits: Limits) -> JsonObject:
        arguments = super().accept(arguments, limits)
        matching = self.fields(arguments)
        most = max(len(matching.left), len(matching.right))
        limits.check("matcher_rows", most, f"One side has {most:,} rows")
        return arguments

    async def perform(self, call: Call, context: ActionContext) -> Json:
        matching, limits = self.fields(call.arguments), context.limits
        given, seconds = dict(matching), self.seconds(limits)
        if len(encode(given)) <= _INLINE_BYTES:
            return _Matcher(matching).result()
        try:
            # Before the action's own time is up, so that the message can name the fix.
            async with asyncio.timeout(seconds * 0.95):
                return await offload.run(
                    _match, given, what="Matching", limits=limits, seconds=seconds
                )
        except TimeoutError:
            raise ActionFailed(
                "Matching took too long (its `timeout`, or limits.action_seconds). "
                "Add a field to matchOn, so that fewer rows have to be compared."
            ) from None


def _match(given: JsonObject) -> JsonObject:
    return _Matcher(Matching.model_construct(**given)).result()


class _Point(NamedTuple):
    """What is compared of one record."""

    exact: Hashable
    measures: tuple[Decimal, ...]
    text: str


class _Matcher:
    def __init__(self, matching: Matching) -> None:
        self.matching = matching
        slack = {"amount": matching.tolerance, "date": matching.days}
        self.slack = {key: Decimal(str(each)) for key, each in slack.items() if each is not None}
        self.loose = [*self.slack, *([] if matching.threshold is None else [matching.text_key])]

    def result(self) -> JsonObject:
        matching = self.matching
        left, right = self.points("left"), self.points("right")
        pairs = self.pair_equals(left, right)
        if self.loose:
            pairs |= self.pair_near(left, right)
        taken = set(pairs.values())
        return {
            matching.matched: [
                {"a": matching.left[a], "b": matching.right[pairs[a]]} for a in sorted(pairs)
            ],
            matching.unmatched_left: [x for n, x in enumerate(matching.left) if n not in pairs],
            matching.unmatched_right: [x for n, x in enumerate(matching.right) if n not in taken],
        }

    def points(self, side: str) -> dict[int, _Point]:
        """A record that lacks a compared field has no point, and so matches nothing."""
        exact, points = [key for key in self.matching.match_on if key not in self.loose], {}
        for index, record in enumerate(getattr(self.matching, side)):
            if not isinstance(record, dict):
                raise ActionFailed(f"{side}[{index}] is not an object.")
            if all(record.get(key) is not None for key in (*exact, *self.loose)):
                fuzzy = self.matching.threshold is not None
                points[index] = _Point(
                    tuple(_comparable(record[key]) for key in exact),
                    tuple(_measure(key, record[key], f"{side}[{index}]") for key in self.slack),
                    utils.default_process(as_text(record[self.matching.text_key])) if fuzzy else "",
                )
        return points

    @staticmethod
    def pair_equals(left: dict[int, _Point], right: dict[int, _Point]) -> dict[int, int]:
        """These go first, so that a near match never takes an exact one's partner."""
        waiting: defaultdict[_Point, deque[int]] = defaultdict(deque)
        for index, point in right.items():
            waiting[point].append(index)
        pairs = {a: waiting[point].popleft() for a, point in left.items() if waiting.get(point)}
        for a, b in pairs.items():
            del left[a], right[b]
        return pairs

    def pair_near(self, left: dict[int, _Point], right: dict[int, _Point]) -> dict[int, int]:
        grid: defaultdict[Hashable, OrderedDict[int, _Point]] = defaultdict(OrderedDict)
        for index, point in right.items():
            grid[next(self.cells(point))][index] = point
        pairs = {}
        for a, point in left.items():
            near = (each for cell in self.cells(point) for each in grid.get(cell, {}).items())
            fitting = ((gap, b) for b, other in near if (gap := self.gap(point, other)))
            if best := min(itertools.islice(fitting, _COMPARED), default=None):
                pairs[a] = best[1]
                del grid[next(self.cells(right[best[1]]))][best[1]]
        return pairs

    def cells(self, point: _Point) -> Iterator[Hashable]:
        """Its own cell of the grid, and then the neighbours that could hold a match."""
        axes = []
        for measure, slack in zip(point.measures, self.slack.values(), strict=True):
            own = math.floor(measure / slack) if slack else measure
            axes.append((own, own - 1, own + 1) if slack else (own,))
        return ((point.exact, cell) for cell in itertools.product(*axes))

    def gap(self, one: _Point, other: _Point) -> tuple[Decimal | float, ...] | None:
        """How far apart two records are, or None if too far."""
        gaps = [abs(a - b) for a, b in zip(one.measures, other.measures, strict=True)]
        if any(gap > slack for gap, slack in zip(gaps, self.slack.values(), strict=True)):
            return None
        likeness = fuzz.token_sort_ratio(one.text, other.text) if one.text != other.text else 100
        return (*gaps, -likeness) if likeness >= (self.matching.threshold or 0) else None


def _comparable(value: Json) -> Hashable:
    if isinstance(value, dict | list):
        return (fingerprint(value),)
    return (isinstance(value, bool), value)


def _measure(key: str, value: Json, record: str) -> Decimal:
    try:
        if key == "date":
            moment = datetime.fromisoformat(value)
            return Decimal(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) / 86_400
        if (amount := Decimal(str(value))).is_finite() and abs(amount.adjusted()) < 100:
            return amount
    except (ValueError, TypeError, InvalidOperation):
        pass
    wanted = "an ISO date, like 2030-01-31" if key == "date" else "a number"
    raise ActionFailed(f"{record}.{key} is {shorten(repr(value), 60)}, which is not {wanted}.")
