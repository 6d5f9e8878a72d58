"""Conditions, for filters and gates.

One that cannot be evaluated raises. It never counts as false, because a false filter can skip
an approval.
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from pydantic_core import core_schema

from sayso.base.errors import Invalid, Place
from sayso.base.limits import Limits
from sayso.base.sharing import pause
from sayso.base.specs import Mistake, unknown
from sayso.base.values import Json, dumps, is_number, shorten
from sayso.language import lookalikes, ordering, patterns
from sayso.language.templates import Missing, Reference, Scope, Template, strings

_ORDERINGS: dict[str, Callable[[Json, Json], bool]] = {
    "greaterThan": operator.gt,
    "lessThan": operator.lt,
    "greaterOrEqual": operator.ge,
    "lessOrEqual": operator.le,
}
_COMPARISONS = ["equal", "eq", "notEqual", *_ORDERINGS, "in", "matches"]
_OPERATORS = [*_COMPARISONS, "hasKey", "and", "or", "not"]
_TYPES = {bool: "true or false", str: "text", list: "a list"}


class Condition:
    def __init__(self, source: Json, at: Place = ()) -> None:
        if not isinstance(source, dict) or len(source) != 1:
            example = '{greaterThan: ["@input.amount", 100]}'
            raise Mistake(f"A condition has exactly one operator, like {example}.", *at)
        ((self.operator, given),) = source.items()
        at = (*at, self.operator)
        self.parts: list[Condition] = []
        self.operands: list[Template] = []
        self.key: Reference | None = None
        if self.operator in _COMPARISONS:
            self._read_operands(given, at)
        elif self.operator == "hasKey":
            self.key = Reference.parse(given)
        elif self.operator == "not":
            self.parts = [Condition(given, at)]
        elif self.operator not in _OPERATORS:
            raise Mistake(unknown("operator", self.operator, _OPERATORS), *at)
        elif isinstance(given, list) and given:
            self.parts = [Condition(part, (*at, index)) for index, part in enumerate(given)]
        else:
            raise Mistake("takes a list of conditions.", *at)

    def _read_operands(self, given: Json, at: Place) -> None:
        if not isinstance(given, list) or len(given) != 2:
            raise Mistake("takes a list of two operands.", *at)
        self.operands = [Template(_spell_length(operand)) for operand in given]
        if isinstance(given[0], str) and not self.references:
            example = '"@input.name", with the @ and straight quotes'
            raise Mistake(
                f"compares only fixed text, so it never varies. Write a reference like {example}.",
                *at,
            )
        if self.operator == "matches" and not self.operands[1].references:
            fault = patterns.fault(given[1]) if isinstance(given[1], str) else "it is not text"
            if fault:
                raise Mistake(f"is not a regular expression: {fault}.", *at, 1)

    @property
    def references(self) -> list[Reference]:
        own = [self.key] if self.key else []
        own += [each for part in self.parts for each in part.references]
        return own + [each for operand in self.operands for each in operand.references]

    def faults(self, names: lookalikes.Names) -> Iterator[str]:
        """Text that was meant as a reference, and that would make a comparison false."""
        yield from filter(None, map(lookalikes.reference_fault, self.references))
        yield from self._text_faults(names)

    def _text_faults(self, names: lookalikes.Names) -> Iterator[str]:
        for part in self.parts:
            yield from part._text_faults(names)
        for _, text, is_key in strings([each.source for each in self.operands]):
            if is_key and (found := lookalikes.find(text, names)):
                yield f"{found} is not filled in as a key. Write the key itself."
            elif not is_key and (fault := lookalikes.operand_fault(text, names)):
                yield fault
        for each in self.operands if self.operator in _ORDERINGS else []:
            if not each.references and ordering.read(each.source, fixed=True) is None:
                given = shorten(dumps(each.source), 60)
                yield f"{self.operator} takes {ordering.WANTED}, not {given}."

    def covers(self, other: "Condition") -> bool:
        """Whether both are thresholds on one value, and the other never holds without this."""
        if not {self.operator, other.operator} <= _ORDERINGS.keys():
            return False
        (mine, bound), (theirs, limit) = (
            [x.source for x in each.operands] for each in (self, other)
        )
        numbers = all(map(is_number, (bound, limit)))
        if mine != theirs or not numbers or self.operator[0] != other.operator[0]:
            return False
        same = (self.operator, bound) == (other.operator, limit)
        return same or _ORDERINGS[self.operator](limit, bound)

    def holds(self, scope: Scope, limits: Limits) -> bool:
        # Saving refuses these, but a run may have pinned a definition that was saved unchecked.
        if fault := next(self.faults(self._names(scope)), None):
            raise Invalid(f"The condition cannot be judged. {fault}")
        return self._holds(scope, limits)

    @staticmethod
    def _names(scope: Scope) -> lookalikes.Names:
        given = scope.get("input")
        inputs = {name: f"input.{name}" for name in given} if isinstance(given, Mapping) else {}
        return inputs | {name: name for name in scope if name != "input"}

    def _holds(self, scope: Scope, limits: Limits) -> bool:
        pause()
        if self.key:
            try:
                self.key.resolve(scope)
            except Missing:
                return False
            return True
        if self.operands:
            left, right = (_Operand(each, each.exactly(scope)) for each in self.operands)
            return self._compare(left, right, limits)
        results = (part._holds(scope, limits) for part in self.parts)
        if self.operator == "not":
            return not next(results)
        return all(results) if self.operator == "and" else any(results)

    def _compare(self, left: "_Operand", right: "_Operand", limits: Limits) -> bool:
        if self.operator in _ORDERINGS:
            if not (pair := ordering.alike(left.ordered(), right.ordered())):
                raise Invalid(f"Cannot compare {left} with {right}. {ordering.RULE}")
            return _ORDERINGS[self.operator](*pair)
        if self.operator == "matches":
            return patterns.search(right.expect("text"), left.expect("text"), limits)
        if self.operator == "in":
            items = [_Operand(right.template, item) for item in right.expect("a list")]
            alike = [item for item in items if left.comparable(item)]
            return any(left.equals(item) for item in alike or items)
        return not left.equals(right) if self.operator == "notEqual" else left.equals(right)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.dict_schema())

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> Json:
        operators: Json = {name: {} for name in _OPERATORS}
        return {"type": "object", "properties": operators, "additionalProperties": False}


def _spell_length(operand: Json) -> Json:
    if isinstance(operand, dict) and list(operand) == ["length"]:
        return f"{Reference.parse(operand['length'])}.length"
    return operand


@dataclass(frozen=True)
class _Operand:
    template: Template
    value: Json

    def __str__(self) -> str:
        shown = f"{self.type}: {shorten(dumps(self.value), 60)}"
        return f"{self.template.source} ({shown})" if self.template.references else shown

    @property
    def type(self) -> str:
        if is_number(self.value):
            return "a number"
        return "null" if self.value is None else _TYPES.get(type(self.value), "an object")

    @property
    def expected_null(self) -> bool:
        """A written null, or one of the engine's own (`@__approved` after a skipped approval)."""
        ours = all(each.path[0].startswith("__") for each in self.template.references)
        return self.value is None and ours

    def comparable(self, other: "_Operand") -> bool:
        pause()
        return self.type == other.type or self.expected_null or other.expected_null

    def equals(self, other: "_Operand") -> bool:
        if not self.comparable(other):
            raise Invalid(f"Cannot compare {self} with {other}.")
        return bool(self.value == other.value)

    def expect(self, wanted: str) -> Json:
        if self.type != wanted:
            raise Invalid(f"Expected {wanted}, but found {self}.")
        return self.value

    def ordered(self) -> ordering.Ordered:
        if (found := ordering.read(self.value, fixed=not self.template.references)) is None:
            raise Invalid(f"Expected {ordering.WANTED}, but found {self}.")
        return found
