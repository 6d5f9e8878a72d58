from contextlib import suppress

from hypothesis import strategies as st

from sayso.base.errors import SaysoError
from sayso.base.limits import Limits
from sayso.language.conditions import Condition
from tests.fuzz.kit import fuzz, json_of, text_of

LIMITS = Limits()
TEXTS = text_of(*"@{}.-:TZ+019$(*", "input", "2030-01-31", "T10:00", "+14:00", "0001-01-01", "3d")
VALUES = json_of(TEXTS)
OPERANDS = st.sampled_from(["@input.a", "@input.b", "{{input.a}}", {"length": "@input.a"}]) | VALUES
COMPARISONS = ["equal", "notEqual", "greaterThan", "lessOrEqual", "in", "matches"]
CONDITIONS = st.recursive(
    st.builds(lambda op, *two: {op: [*two]}, st.sampled_from(COMPARISONS), OPERANDS, OPERANDS)
    | st.builds(lambda op, it: {op: it}, st.sampled_from(["hasKey", "and", "not"]), OPERANDS),
    lambda inner: st.builds(
        lambda op, it: {op: it}, st.sampled_from(["and", "or"]), st.lists(inner, max_size=2)
    ),
    max_leaves=3,
)


def verdict(condition, a, b):
    """None if it cannot be judged."""
    with suppress(SaysoError):
        return condition.holds({"input": {"a": a, "b": b}}, LIMITS)
    return None


@fuzz(CONDITIONS, VALUES, VALUES)
def test_what_cannot_be_judged_never_counts_as_false(source, a, b):
    try:
        plain, negated = Condition(source), Condition({"not": source})
    except ValueError:
        return
    assert (verdict(plain, a, b), verdict(negated, a, b)) in [
        (True, False),
        (False, True),
        (None, None),
    ]


@fuzz(VALUES, VALUES)
def test_no_value_falls_between_two_tiers(a, b):
    for names in (("greaterThan", "lessOrEqual"), ("equal", "notEqual")):
        found = {verdict(Condition({name: ["@input.a", "@input.b"]}), a, b) for name in names}
        assert found in ({True, False}, {None})
