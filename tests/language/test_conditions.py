import pytest

from sayso.base.errors import SaysoError
from sayso.base.limits import Limits
from sayso.language.conditions import Condition
from sayso.language.templates import Template

SCOPE = {"input": {"n": 5, "text": "12.5", "all": [{"id": "a"}], "no": False, "none": None}}
SCOPE["long"] = "a" * 60 + "!"
QUICK = Limits(regex_seconds=0.02)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ({"eq": ["@input.n", 5.0]}, True),
        ({"notEqual": ["@input.all.0.id", "a"]}, False),
        ({"greaterThan": ["@input.text", "@input.n"]}, True),
        ({"lessThan": [{"length": "@input.all"}, 1]}, False),
        ({"greaterOrEqual": ["@input.all.length", 1]}, True),
        ({"lessOrEqual": ["@input.n", 4]}, False),
        ({"in": ["@input.n", [1, 5]]}, True),
        ({"matches": ["@input.text", r"^\d+\."]}, True),
        ({"equal": ["@input.none", None]}, True),
        ({"and": [{"hasKey": "input.absent"}, {"equal": ["@input.absent", 1]}]}, False),
        ({"or": [{"not": {"equal": ["@input.no", True]}}]}, True),
    ],
    ids=str,
)
def test_each_operator(condition, expected):
    assert Condition(condition).holds(SCOPE, QUICK) is expected


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ({"greaterThan": ["@input.m", 1]}, "@input.m has no value"),
        ({"greaterThan": ["@input.no", 1]}, "Expected a number"),
        ({"equal": ["@input.text", 12.5]}, "Cannot compare @input.text"),
        ({"equal": ["@input.no", 0]}, "Cannot compare"),
        ({"equal": ["@input.none", "prod"]}, "Cannot compare"),
        ({"in": ["@input.n", ["5"]]}, "Cannot compare"),
        ({"matches": ["@long", "^(a|aa)+$"]}, "limits.regex_seconds"),
    ],
    ids=str,
)
def test_what_cannot_be_evaluated_is_never_false(condition, cause):
    with pytest.raises(SaysoError, match=cause):
        Condition(condition).holds(SCOPE, QUICK)


def test_a_whole_reference_keeps_its_type_and_a_template_makes_text():
    written = {"a": ["@input.n"], "b": "${{input.n}} for {{ input.all }}", "c": "@@team"}
    expected = {"a": [5], "b": '$5 for [{"id": "a"}]', "c": "@team"}
    assert Template(written).render(SCOPE) == expected
