import random

from jsonschema import Draft202012Validator, FormatChecker

from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.language.validation import validate

VALUES = [None, True, 1, 1.0, 1.5, "x", "2030-01-31", [], [1], {}]
FIELDS = [{}, True, False, {"format": "date"}, {"type": ["string", "null"]}, {"minimum": 2}]
FIELDS += [{"type": name} for name in ("string", "integer", "number", "boolean", "object")]


def test_the_quick_check_of_plain_objects_agrees_with_jsonschema():
    chance, limits, verdicts = random.Random(1), Limits(), set()

    def some():
        return chance.sample("ab", chance.randint(0, 2))

    def pair(depth):
        if depth == 2 or (depth and chance.random() < 0.8):
            return chance.choice(FIELDS), chance.choice(VALUES)
        pairs = {name: pair(depth + 1) for name in "ab"}
        schema = {"type": "object", "properties": {name: pairs[name][0] for name in some()}}
        schema |= {"required": some(), "additionalProperties": chance.choice(FIELDS)}
        return schema, {name: pairs[name][1] for name in some()}

    for _ in range(1_000):
        schema, data = pair(0)
        fits = Draft202012Validator(schema, format_checker=FormatChecker()).is_valid(data)
        try:
            validate(data, schema, limits, formats=True)
        except Invalid:
            assert not fits, (schema, data)
        else:
            assert fits, (schema, data)
        verdicts.add(fits)
    assert verdicts == {True, False}
