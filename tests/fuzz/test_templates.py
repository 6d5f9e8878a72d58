from contextlib import suppress
from urllib.parse import parse_qs

from hypothesis import reject
from hypothesis import strategies as st

from sayso.base.errors import SaysoError
from sayso.base.values import dumps, loads
from sayso.language.request_bodies import RequestTemplate
from sayso.language.templates import Reference, Template
from tests.fuzz.kit import fuzz, json_of, text_of

PATHS = text_of(*".[]'\"-0 ", "input", ".a", ".b", ".length", "[0]", "[-1]", '["a"]', "['x y']")
SOURCES = text_of(*'{}@"<>&=:', "{{", "}}", "@@", "input", ".a", "[0]", "{{input.a}}", "orgconfig:")


@fuzz(PATHS)
def test_a_reference_reads_back_as_it_is_printed(text):
    try:
        reference = Reference.parse(f"@input{text}")
    except ValueError:
        return
    assert Reference.parse(str(reference)) == reference


@fuzz(json_of(SOURCES), json_of(SOURCES), st.sampled_from([Template, RequestTemplate]))
def test_a_template_gives_json_or_a_message(source, value, kind):
    try:
        template = kind({"body": source})
    except ValueError:
        reject()
    with suppress(SaysoError):
        filled = template.render({"input": {"a": value}})
        assert list(loads(dumps(filled))) == ["body"]


@fuzz(SOURCES)
def test_a_value_is_never_expanded_and_never_leaves_its_place(value):
    def body(written):
        return RequestTemplate({"body": written}).render({"input": {"a": value}})["body"]

    assert body("({{input.a}})") == f"({value})"
    assert loads(body('{"a": "{{input.a}}", "b": {{input.a}}}')) == {"a": value, "b": value}
    assert parse_qs(body("a={{input.a}}&b=1"), keep_blank_values=True) == {"a": [value], "b": ["1"]}
    assert body("<a>{{input.a}}</a>").count("<") == 2
