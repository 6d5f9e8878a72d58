"""Numbers keep their digits, identifiers stay text, and dates and times can be ordered."""

import copy
from decimal import Decimal

import pytest

from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.base.values import as_text, decode, dumps, encode, fingerprint, loads, plain
from sayso.config.documents import Document
from sayso.kinds.dialog.expressions import Expression, fill
from sayso.language.conditions import Condition
from sayso.language.schemas import conform, from_typed
from sayso.records.effects import Wait
from sayso.records.tables import Column

LIMITS = Limits()
LONG = "12345678901234567.89"
NUMBERS = ["0", "-7", "19.90", "2.10", "-0.50", "40.0", "0.00001", "0.0000001", LONG, "9" * 30]
IDENTIFIERS = [
    *("004455667788", "007", "089", "00", "-0", "-007", "01.10", "+15550100", "+1.5", "5."),
    *("7301e42", "1E5", "0e12", "1e999", "1.2e3", "12e-345", "0x1F", "0o17", "0b11", "1_000"),
    *("1_0.5", "12:30", "1:30:15.5", "1.2.3", "2031-03-01", "2031-03-01 09:00:00", "NO", ".inf"),
]


def read(path, text):
    path.write_text(text)
    return Document(path).read(LIMITS)["v"]


def checked(value, **field):
    return conform({"v": value}, {"properties": {"v": field}}, LIMITS)["v"]


@pytest.mark.parametrize("text", IDENTIFIERS)
def test_unquoted_yaml_that_a_number_would_change_stays_text(tmp_path, text):
    assert read(tmp_path / "a.yaml", f"v: {text}") == text


@pytest.mark.parametrize(
    ("text", "sent"), [(".5", "0.5"), ("1e-6", "0.000001"), ("1.5e+3", "1500")]
)
def test_yaml_that_can_only_be_a_number_is_one(tmp_path, text, sent):
    assert as_text(read(tmp_path / "a.yaml", f"v: {text}")) == sent


@pytest.mark.parametrize("text", NUMBERS)
def test_a_number_keeps_its_digits_however_it_comes_in(tmp_path, text):
    ways = [
        read(tmp_path / "a.yaml", f"v: {text}"),
        read(tmp_path / "a.json", f'{{"v": {text}}}'),
        loads(text),
        from_typed({"v": f"${text}"}, {"properties": {"v": {"type": "number"}}})["v"],
        plain(Decimal(text), "The result", LIMITS),
        Column(name="v", type="numeric").read(text),
    ]
    stored = decode(encode(copy.deepcopy(ways)))
    assert [dumps(each) for each in stored] == [text] * len(ways)
    assert as_text({"a": stored[:1]}) == f'{{"a": [{text}]}}'


@pytest.mark.parametrize("number", [0.00001, 1e-7, 1e16, 1e22, 5e-324, 0.1 + 0.2, -0.0])
def test_a_float_of_a_record_is_read_back(number):
    assert Wait.from_json(decode(encode(Wait(until=number)))).until == number


@pytest.mark.parametrize("value", [Decimal("NaN"), loads("1e999"), loads("0." + "1" * 500)])
def test_a_number_that_cannot_be_kept_is_refused(value):
    with pytest.raises(Invalid, match="number"):
        plain(value, "The result", LIMITS)


def test_equal_numbers_are_equal_to_the_last_digit():
    price, near = loads("149.90"), loads("12345678901234567.88")
    assert price == 149.9
    assert near < loads(LONG)
    assert fingerprint(price) == fingerprint(149.9)
    assert fingerprint(near) != fingerprint(loads(LONG))
    assert fingerprint(price, as_written=True) != fingerprint(149.9, as_written=True)


@pytest.mark.parametrize(
    ("text", "field"),
    [
        *((text, {"multipleOf": 0.01}) for text in ("19.99", "0.07", "149.90", "-4.35", "5", LONG)),
        ("0.3", {"multipleOf": 0.1}),
        ("5.00", {"type": "integer"}),
        ("19.90", {"type": "number", "enum": [19.9], "maximum": 19.9}),
    ],
)
def test_a_schema_accepts(text, field):
    assert as_text(checked(loads(text), **field)) == text


@pytest.mark.parametrize(
    ("text", "field", "message"),
    [
        ("19.990001", {"multipleOf": 0.01}, "19.990001 is not a multiple of 0.01"),
        ("100.000000000000000001", {"maximum": 100}, "greater than the maximum"),
        ("5.000000000000000001", {"type": "integer"}, "not of type 'integer'"),
        ("19.90", {"type": "string"}, "19.90 is not of type 'string'. Put it in quotes"),
    ],
)
def test_a_schema_refuses(text, field, message):
    with pytest.raises(Invalid, match=message):
        checked(loads(text), **field)


def test_a_dialog_computes_with_a_price_and_says_it_as_written():
    scope = loads('{"price": 149.90, "all": [0.50, 2]}')
    assert (
        Expression("price > `100` && sum(all) == `2.5` && abs(price)").value(scope, Limits())
        == 149.9
    )
    assert Expression({"type": "cel", "expression": "price > 100.0"}).holds(scope, Limits())
    assert (
        fill("{{price}}", {"price": Expression("max([price, `1`])").value(scope, Limits())})
        == "149.90"
    )


def holds(operator, left, right):
    return Condition({operator: ["@a", "@b"]}).holds({"a": left, "b": right}, LIMITS)


@pytest.mark.parametrize(
    ("less", "more"),
    [
        (loads("19.90"), "19.91"),
        (loads("12345678901234567.88"), loads(LONG)),
        ("007", "1000"),
        ("2031-02-28", "2031-03-01"),
        ("2031-03-01T10:00:00+02:00", "2031-03-01T09:00:00.000Z"),
        ("2031-03-01 09:00", "2031-03-01T09:00:01"),
        ("2031-03-01T23:59:00Z", "2031-03-02"),
        ("2031-02-28", "2031-03-01T00:00:00"),
        ("9:00", "17:30:00"),
    ],
)
def test_ordering(less, more):
    assert holds("lessThan", less, more)
    assert holds("greaterThan", more, less)
    assert not holds("greaterOrEqual", less, more)


def test_a_date_lasts_all_day():
    assert holds("lessOrEqual", "2031-03-01T23:59:00Z", "2031-03-01")
    assert holds("greaterOrEqual", "2031-03-01T00:00:00Z", "2031-03-01")


@pytest.mark.parametrize(
    ("left", "right", "message"),
    [
        ("2031-03-01", 20310301, "Cannot compare"),
        ("2031-03-01T09:00:00", "2031-03-01T09:00:00Z", "if one time has a zone"),
        ("09:00", "2031-03-01T09:00:00Z", "Cannot compare"),
        ("2031-02-30", "2031-03-01", "Expected a number, a date"),
        ("01/03/2031", "2031-03-01", "Expected a number, a date"),
    ],
)
def test_what_has_no_order_fails(left, right, message):
    with pytest.raises(Invalid, match=message):
        holds("lessThan", left, right)


def test_a_bound_that_has_no_order_is_found_before_a_run():
    (fault,) = Condition({"lessThan": ["@input.due", "1 March"]}).faults({})
    assert "lessThan takes a number, a date" in fault


@pytest.mark.parametrize("text", ["1_000", "1e6"])
def test_only_a_definition_may_write_a_number_in_a_form_that_servers_misread(text):
    assert Condition({"lessThan": ["@a", text]}).holds({"a": 999}, LIMITS)
    with pytest.raises(Invalid, match="Expected a number"):
        holds("lessThan", 999, text)
