"""Every JSON type in every place of a request, and every type of reply."""

import base64
import email
import email.policy

import httpx
import pytest
from aiohttp import web

from sayso.actions.base import Call
from sayso.actions.http import HttpAction
from sayso.actions.http_reply import read_reply
from sayso.base.errors import Invalid
from sayso.base.files import File
from sayso.base.limits import Limits
from sayso.base.masking import Masker, for_display, unmasked
from sayso.base.values import dumps, loads
from sayso.language.templates import TextTemplate
from tests.kit.definitions import agent, step, workflow
from tests.kit.servers import call, complete, turn

PDF = b"%PDF-1.7\r\n" + bytes(range(256))
FILE = File("a.pdf", "application/pdf", PDF).to_json()
FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
NO = object()
"""Refused by `accept`."""

VALUES = ["é &/", "", loads("19.90"), True, None, ["a", 2], {"k": "v"}, FILE]
ESCAPED = "%C3%A9%20%26%2F"


class Sent(Exception):
    pass


class Recorder:
    """In place of an action's context: it hands back the request."""

    network = property(lambda self: self)
    sending = None

    async def send(self, request, harmless):
        raise Sent(request)


async def request(arguments, path="/x", secrets=None, **settings):
    url = path if "://" in path or "orgconfig" in path else f"https://api.test{path}"
    written = {"name": "api", "kind": "http", "url": url, "method": "POST", **settings}
    action = HttpAction.model_validate(written)
    try:
        accepted = action.accept(arguments, Limits())
    except Invalid:
        return NO
    with pytest.raises(Sent) as sent:
        await action.perform(Call(accepted, "key", "run", "org", secrets or {}, False), Recorder())
    return sent.value.args[0]


def cells(table):
    return [(row, *cell) for row, each in table.items() for cell in zip(VALUES, each, strict=True)]


AS_JSON = ['"é &/"', '""', "19.90", "true", "null", '["a",2]', '{"k":"v"}', dumps(FILE)]
BODIES = {
    None: [*AS_JSON[:-1], PDF],
    "application/json": AS_JSON,
    "Application/Merge-Patch+JSON; charset=UTF-8": AS_JSON,
    "application/x-ndjson": ["é &/", "", "19.90\n", "true\n", "", '"a"\n2\n', '{"k":"v"}\n', PDF],
    FORM: ["é &/", "", NO, NO, "", NO, "k=v", NO],
    "text/plain": ["é &/", "", "19.90", "true", "", '["a", 2]', '{"k": "v"}', PDF],
    "text/csv; charset=ISO-8859-1": [b"\xe9 &/", "", "19.90", "true", "", NO, NO, PDF],
    "text/csv; charset=ascii": [NO, "", "19.90", "true", "", NO, NO, PDF],
    "application/xml": ["é &/", "", "19.90", "true", "", NO, NO, PDF],
    "application/octet-stream": ["é &/", "", "19.90", "true", "", NO, NO, PDF],
}


@pytest.mark.parametrize(("type", "value", "expected"), cells(BODIES))
async def test_a_body_is_encoded_as_its_type_says_however_that_is_given(type, value, expected):
    for settings in ({"content_type": type}, {"headers": {"content-type": type}}):
        sent = await request({"body": value}, **settings)
        if expected is NO:
            assert sent is NO
            continue
        assert sent.content == (expected.encode() if isinstance(expected, str) else expected)
        usual = "application/pdf" if value is FILE else "application/json"
        assert sent.headers.get_list("Content-Type") == [type or usual]


JSON_TEXT = ["%5B%22a%22%2C%202%5D", "%7B%22k%22%3A%20%22v%22%7D"]
PAIRS = ["v=", "v=19.90", "v=true", "", "v=a&v=2", "v%5Bk%5D=v", NO]
PLACES = {
    "path": [ESCAPED, NO, "19.90", "true", NO, NO, NO, NO],
    "placeholder": [f"v={ESCAPED}", *PAIRS[:4], *(f"v={each}" for each in JSON_TEXT), NO],
    "query": [f"v={ESCAPED}", *PAIRS],
    "flat": [f"v={ESCAPED}", *PAIRS],
    "form": ["v=%C3%A9+%26%2F", *PAIRS],
    "header": ["é &/", "", "19.90", "true", None, "a, 2", '{"k": "v"}', NO],
    "part of a header": ["<é &/>", "<>", "<19.90>", "<true>", NO, '<["a", 2]>', '<{"k": "v"}>', NO],
}


@pytest.mark.parametrize(("place", "value", "expected"), cells(PLACES))
async def test_a_value_is_written_as_its_place_requires(place, value, expected):
    settings = {
        "path": {"path": "/{{v}}"},
        "placeholder": {"path": "/x?v={{v}}"},
        "flat": {"method": "GET"},
        "form": {"content_type": FORM},
        "header": {"headers": {"V": "{{v}}"}},
        "part of a header": {"headers": {"V": "<{{v}}>"}},
    }.get(place, {})
    sent = await request({"query": {"v": value}} if place == "query" else {"v": value}, **settings)
    if NO in (sent, expected):
        assert sent is expected
    elif "header" in place:
        assert sent.headers.get("V") == expected
    else:
        found = {"path": sent.url.raw_path[1:], "form": sent.content}.get(place, sent.url.query)
        assert found.decode() == expected


def parts(content_type, body):
    head = f"Content-Type: {content_type}\r\n\r\n".encode()
    whole = email.message_from_bytes(head + body, policy=email.policy.HTTP)
    return [
        (x["Content-Disposition"].params["name"], x.get_filename(), x.get_payload(decode=True))
        for x in whole.iter_parts()
    ]


async def test_multipart_holds_every_type():
    sent = await request(dict(zip("abcdefgh", VALUES, strict=True)), content_type=MULTIPART)
    texts = [("a", "é &/"), ("b", ""), ("c", "19.90"), ("d", "true"), ("f", "a"), ("f", "2")]
    expected = [(name, None, text.encode()) for name, text in [*texts, ("g[k]", "v")]]
    assert parts(sent.headers["Content-Type"], sent.content) == [*expected, ("h", "a.pdf", PDF)]
    for value in ("text", 1, True, ["a"], FILE):
        assert await request({"body": value}, content_type=MULTIPART) is NO


async def test_deeper_fields_are_named_with_brackets():
    given = {"lines": [{"sku": "A", "tags": ["x"], "note": None}], "none": []}
    sent = await request(given, method="GET")
    assert sent.url.params.multi_items() == [("lines[0][sku]", "A"), ("lines[0][tags][0]", "x")]


@pytest.mark.parametrize(
    ("arguments", "settings"),
    [
        ({"v": [1, None]}, {"method": "GET"}),
        ({"v": {"a][b": 1}}, {"content_type": FORM}),
        ({"v": ["a,b"]}, {"headers": {"V": "{{v}}"}}),
        ({"v": "a\nb"}, {"headers": {"V": "{{v}}"}}),
        ({"a": ".", "b": "."}, {"path": "/x/{{a}}{{b}}/y"}),
        ({"v": None}, {"path": "/x?q=owner:{{v}}"}),
        ({"body": '{"a": 1,}'}, {}),
        ({"body": '{"a": 1, "a": 2}'}, {}),
        ({"body": FILE}, {"method": "GET"}),
        ({"body": for_display(FILE)}, {}),
        ({"body": "x"}, {"content_type": "text/plain; charset=none"}),
    ],
)
async def test_what_cannot_arrive_as_meant_is_refused(arguments, settings):
    assert await request(arguments, **settings) is NO


async def test_the_written_query_is_kept_and_an_optional_value_may_be_left_out():
    parameters = {"properties": {"q": {}, "page": {}}}
    path = "/x?flag&sig=a%20b+c&q={{q}}"
    sent = await request({"page": 2}, path, method="GET", parameters=parameters)
    assert sent.url.query == b"flag&sig=a%20b+c&page=2"


async def test_a_secret_is_a_value_or_a_piece_of_the_url():
    secrets = {"pw": "a/b#c+d", "base": "https://api.test/x?k=1"}
    sent = await request({}, "https://me:orgconfig:pw@api.test/?k=orgconfig:pw", secrets)
    assert (sent.url.password, sent.url.params["k"]) == ("a/b#c+d", "a/b#c+d")
    sent = await request({"q": ""}, "orgconfig:base&q={{q}}", secrets)
    assert sent.url == "https://api.test/x?k=1&q="


def file(content, type, name):
    return File(name, type, content).to_json()


@pytest.mark.parametrize(
    ("type", "content", "expected"),
    [
        *(("application/json", dumps(each).encode(), each) for each in VALUES),
        ("application/problem+json", b'\xef\xbb\xbf{"a": 1}', {"a": 1}),
        ("application/json; charset=ISO-8859-1", b'{"a": "\xe9"}', {"a": "é"}),
        ("application/json; charset=utf-16", '["é"]'.encode("utf-16"), ["é"]),
        ("application/json", b"OK", "OK"),
        ("application/json", b"", None),
        ("application/json", b'"\xe9"', file(b'"\xe9"', "application/json", "file.json")),
        *(("text/plain", dumps(each).encode(), dumps(each)) for each in VALUES),
        ("text/csv; charset=windows-1252", b"\x805\r\n", "€5\r\n"),
        ("application/atom+xml", b"<a/>", "<a/>"),
        ("application/x-ndjson", b'{"a":1}\n', '{"a":1}\n'),
        (FORM, b"a=1", "a=1"),
        ("application/pdf", PDF, file(PDF, "application/pdf", "file.pdf")),
        ("image/png; charset=utf-8", b"12", file(b"12", "image/png; charset=utf-8", "file.png")),
        ("", b"007", "007"),
        ("", b'{"a": 1}', {"a": 1}),
        ("", PDF, file(PDF, "application/octet-stream", "file")),
    ],
)
def test_a_reply_is_read_as_its_type_says(type, content, expected):
    reply = httpx.Response(200, headers={"Content-Type": type}, content=content)
    assert dumps(read_reply(reply, "api.test", Masker())) == dumps(expected)


def test_reply_type_overrules_the_server():
    reply = httpx.Response(200, text='{"a": 1}')
    assert read_reply(reply, "api.test", Masker(), "application/json") == {"a": 1}


def test_a_file_is_described_to_readers_and_survives_an_edit():
    shown = for_display(FILE)
    assert shown["content_base64"].startswith("[266 bytes, SHA-256 ")
    assert unmasked(shown | {"filename": "b.pdf"}, shown, FILE) == FILE | {"filename": "b.pdf"}
    for prose in ("{{f}}", "See {{f}}", "@f"):
        assert shown["content_base64"] in TextTemplate(prose).text({"f": FILE})


def test_secrets_are_masked_in_a_files_bytes_and_not_by_chance_in_its_base64():
    assert Masker([FILE["content_base64"][20:24]]).mask(FILE) == FILE
    masked = Masker(["hunter22"]).mask(file(b"\xff hunter22", "a/b", "hunter22"))
    assert masked == file(b"\xff [secret]", "a/b", "[secret]")
    assert "hunter22" not in dumps(Masker(["hunter22"]).mask(FILE | {"content_base64": "hunter22"}))


def pdf(_):
    named = {"Content-Disposition": "attachment; filename*=UTF-8''..%2Fa.pdf"}
    return web.Response(body=PDF, content_type="application/pdf", headers=named)


@pytest.fixture
def up(rig, remote):
    async def up(definition, url=remote.url, **settings):
        fetch = {"name": "fetch", "kind": "http", "url": url}
        send = fetch | {"name": "send", "method": "POST"}
        actions = [fetch, send | settings, send | {"name": "upload", "content_type": MULTIPART}]
        await rig.up(definition, actions=actions, allow_hosts=[remote.host])

    return up


async def test_a_fetched_file_is_approved_by_description_and_sent_on_unchanged(up, rig, remote):
    remote.will(pdf)
    steps = step("fetch"), step("send", body="@fetch"), step("upload", scan="@fetch")
    await up(workflow(*steps), approval=True)
    await rig.start()
    await rig.restart()
    assert (await rig.question()).shown.fields == {"body": for_display(FILE)}
    assert (await rig.answer()).status == "completed"
    _, raw, form = remote.received
    assert (raw.headers["Content-Type"], raw.body) == ("application/pdf", PDF)
    assert parts(form.headers["Content-Type"], form.body) == [("scan", "a.pdf", PDF)]


async def test_a_model_is_given_a_files_description(up, rig, remote, model):
    remote.will(pdf)
    model.will(turn(call("fetch")), complete())
    await up(agent("fetch"))
    await rig.start(scan=FILE)
    assert model.received[-1].body.count(b"266 bytes") == 2
    assert FILE["content_base64"][:20].encode() not in model.received[-1].body


async def test_nobody_is_asked_about_a_call_that_cannot_be_sent(up, rig, remote):
    await up(workflow(step("send", a=1)), approval=True, content_type="application/xml")
    assert "application/xml needs text or a file" in (await rig.start()).error
    assert (await rig.questions(), remote.received) == ([], [])


async def test_json_text_is_sent_once_and_a_value_cannot_add_fields(up, rig, remote):
    body = '{"say \\"": "{{input.note}}", "bare": {{input.note}}, "n": {{input.n}}, "p": 1.10}'
    await up(workflow(step("send", body=body)))
    await rig.start(note=(note := 'x", "admin": "1\n'), n=2)
    assert remote.received[0].json == {'say "': note, "bare": note, "n": 2, "p": 1.1}
    assert remote.received[0].body.endswith(b' "p": 1.10}')


async def test_a_urls_password_is_sent_and_its_echo_masked(up, rig, remote):
    remote.will(lambda got: got.headers["Authorization"])
    await up(workflow(step("fetch")), f"http://me:p%40ss@{remote.host}/")
    assert (await rig.start()).result == "Basic [secret]"
    assert base64.b64decode(remote.received[0].headers["Authorization"][6:]) == b"me:p@ss"
