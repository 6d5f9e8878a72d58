"""Checks whose cost their author chooses end at a limit, and otherwise give the usual answer."""

import pytest

from sayso.base.errors import Invalid, LimitPassed
from sayso.base.limits import MIB, Limits
from sayso.base.specs import parse
from sayso.base.values import loads
from sayso.commands.ask import NewQuestion
from sayso.kinds.dialog.expressions import Expression
from sayso.language.patterns import search
from sayso.language.schemas import conform

BRIEF = Limits(compute_seconds=0.1, regex_seconds=0.1)
UNIQUE = {"properties": {"rows": {"uniqueItems": True}}}


def test_items_are_unique_by_their_json_value():
    for rows in ("[1, true]", '[1, "1"]', "[[], {}]", "[0.1, 0.10000000000000000001]", "[0, null]"):
        assert conform({"rows": loads(rows)}, UNIQUE, BRIEF)
    for rows in ("[1, 1.0]", "[1.50, 1.5]", '[{"a": 1, "b": [2]}, {"b": [2.0], "a": 1}]'):
        with pytest.raises(Invalid, match="non-unique"):
            conform({"rows": loads(rows)}, UNIQUE, BRIEF)


def test_a_large_value_gets_the_messages_of_a_small_one():
    schema = {"properties": {"rows": {"uniqueItems": True}, "price": {"multipleOf": 0.01}}}
    rows = [{"id": n} for n in range(20_000)]
    assert conform({"rows": rows, "price": 19.99}, schema, Limits())
    with pytest.raises(Invalid, match=r"^price: 19\.990001 is not a multiple of 0\.01\.$"):
        conform({"rows": rows, "price": 19.990001}, schema, Limits())


def test_a_large_schema_gets_the_messages_of_a_small_one():
    fields = {"long": {"description": "x" * 20_000}, "odd": {"minimum": "one"}}
    with pytest.raises(Invalid, match=r"properties\.odd\.minimum: is not valid JSON Schema"):
        parse(NewQuestion, {"question": "Go?", "schema": {"properties": fields}})


def test_choices_that_multiply_are_stopped():
    levels = {f"n{n}": {"anyOf": [{"$ref": f"#/$defs/n{n + 1}"}] * 2} for n in range(40)}
    schema = {"properties": {"a": {"$ref": "#/$defs/n0"}}, "$defs": levels | {"n40": False}}
    with pytest.raises(LimitPassed, match="compute_seconds"):
        conform({"a": 1}, schema, BRIEF)


def test_a_schema_cannot_escape_the_limits_by_naming_its_draft():
    field = {"$schema": "http://json-schema.org/draft-07/schema#", "pattern": "^(a+)+$"}
    with pytest.raises(LimitPassed, match="compute_seconds"):
        conform({"a": "a" * 60 + "!"}, {"properties": {"a": field}}, BRIEF)


def test_compiling_a_pattern_is_held_to_the_memory_limit():
    limits = Limits(compute_bytes=128 * MIB, regex_seconds=60)
    with pytest.raises(LimitPassed, match="compute_bytes"):
        search("(a{1000}){4000}", "a", limits)
    assert search("^(a{100}){40}$", "a" * 4_000, limits)


def test_an_expression_that_multiplies_is_stopped():
    doubling = Expression(" | ".join(["[@, @]"] * 60) + " | to_string(@)")
    with pytest.raises(LimitPassed, match="compute_"):
        doubling.value({}, BRIEF)
