import html
import math
from contextlib import suppress

from hypothesis import strategies as st

from sayso.base.errors import Invalid
from sayso.base.values import dumps
from sayso.language.schemas import from_typed
from sayso_bot.slack.incoming import dates, parsing
from tests.fuzz.kit import fuzz, json_of, text_of

TYPED = text_of(*"a=\"'`*.,{}[]<>|@#!$- 1", " b=", "a=", "--", "&amp;", "<@U1|x>", "1,000.5", "…")
TYPES = st.sampled_from([None, "string", "number", "integer", "boolean", "array", "object"])
DAYS = text_of(*"0123456789-, dhw", "jan", "feb 29", "friday", "st", "9999-12-31", "0001-01-01")


@fuzz(TYPED, TYPES)
def test_a_command_gives_json_or_a_message(text, type):
    _, rest = parsing.first_word(parsing.clean(f"run {text}"))
    assert all(parsing.mentions(text))
    with suppress(Invalid):
        pairs = parsing.assignments(rest)
        assert parsing.ends_in_a_stop(rest, pairs) in (None, *pairs)
        schema = type and {"properties": {"a": {"type": type}}}
        assert len(from_typed(pairs, schema)) == len(pairs)


@fuzz(TYPED)
def test_slacks_escaping_is_undone_exactly(text):
    assert parsing.unlinked(html.escape(text, quote=False)) == text


@fuzz(TYPED.filter(lambda text: '"' not in text), json_of(TYPED))
def test_quoted_text_and_json_arrive_as_typed(text, value):
    written = dumps([value])
    assert parsing.assignments(f'a="{text}" b={written} c=1') == {"a": text, "b": written, "c": "1"}


@fuzz(DAYS, st.sampled_from(["UTC", "Pacific/Kiritimati", "America/Sao_Paulo"]))
def test_a_date_gives_a_moment_or_a_message(text, zone):
    with suppress(Invalid):
        assert math.isfinite(dates.end_of(text, 1.9e9, zone))


def test_a_long_row_of_backticks_loses_only_one_fence():
    assert parsing.clean("`" * 40_000 + "x") == "`" * 40_000 + "x"
    assert parsing.clean("`" * 40_000) == "`" * 39_994
