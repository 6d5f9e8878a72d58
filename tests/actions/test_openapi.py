"""OpenAPI descriptions as tools: synced from a file or a URL, and sent to a server on loopback."""

import json
from urllib.parse import unquote

import pytest

from sayso.actions.openapi.description import Description
from sayso.actions.openapi.operations import offers_of
from sayso.actions.registry import SOURCES, parse_action
from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.base.specs import parse
from tests.actions.test_mcp import synced
from tests.kit.definitions import agent
from tests.kit.pages import Page
from tests.kit.servers import Server, call, complete, turn

BILLING = """\ufeffopenapi: 3.0.3
paths:
  /charges/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get: {operationId: getCharge, summary: "Reads {{one}}", responses: {200: {description: ok}}}
    delete: {}
    put: {operationId: split, requestBody: {$ref: "other.yaml#/Body"}}
  /refunds:
    post:
      operationId: createRefund
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [id, amount]
              properties:
                id: {type: string, readOnly: true}
                amount: {type: number, minimum: 0, exclusiveMinimum: true}
                country: {enum: [NO, SE]}
                notify: {type: boolean, default: true}
components:
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
"""
NODE = {"$ref": "#/components/schemas/Node"}
SCHEMAS = {"Node": {"properties": {"n": {"type": "integer"}, "next": NODE | {"nullable": True}}}}


def offers(paths):
    root = {"openapi": "3.1.0", "paths": paths, "components": {"schemas": SCHEMAS}}
    return offers_of(Description(json.dumps(root).encode(), Limits()), set())


def request(arguments, *parameters, path="/x", media=None, type="application/json"):
    """What an operation would send. Nothing is sent."""
    body = {"requestBody": {"content": {type: media}}} if media else {}
    (offer,) = offers({path: {"post": {"parameters": parameters, **body}}}).values()
    written = {"name": "s", "kind": "openapi", "spec": "-", "url": "https://api.invalid/v1/"}
    written["headers"] = {"X-Team": "ours"}
    action = parse_action(parse(SOURCES["openapi"], written).action(written, "t", offer))
    return action._request(action.accept(arguments, Limits()), {}, "key")


def at(location, name="v", **more):
    return {"name": name, "in": location, **more}


async def test_an_agent_reads_freely_and_refunds_on_approval_as_the_manual_says(rig, tmp_path):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/billing.yaml").write_text(BILLING)
    source = Page("docs/how-to/add-mcp-or-openapi-tools.md").files["config/actions/billing.yaml"]
    async with Server() as api:
        source = source.replace("https://billing.example.com", api.url)
        result = await synced(rig, tmp_path, source, agent("billing"), allow_hosts=[api.host])
        assert result.added == ["createRefund", "delete_charges_by_id", "getCharge"], result
        assert "Bundle" in result.left_out["split"]
        rig.model.will(
            turn(call("billing__getCharge", id="a/b")),
            turn(call("billing__createRefund", amount=0)),
            turn(call("billing__createRefund", amount=900, country="NO")),
            complete(),
        )
        await rig.start()
        assert [each.path for each in api.received] == ["/v1/charges/a%2Fb"]
        assert "minimum of 0" in rig.model.told(2)[0]
        assert "Refund 900?" in repr(await rig.question())
        assert (await rig.answer()).status == "completed"
        (_, refund) = api.received
        assert refund.json == {"amount": 900, "country": "NO"}
        assert refund.headers["Authorization"] == "Bearer sesame-sesame"


async def test_only_the_api_itself_gets_the_headers_with_a_fetch(rig, tmp_path):
    async with Server() as api, Server() as other:
        source = {"name": "s", "kind": "openapi", "url": api.url, "headers": {"X-Key": "k"}}
        key = at("header", "x-key", required=True)
        for server in (api, other):
            server.will({"openapi": "3.1.0", "paths": {"/x": {"get": {"parameters": [key]}}}})
            source["spec"] = f"{server.url}/openapi.json"
            result = await synced(rig, tmp_path, source, allow_hosts=[server.host])
            assert result.total == 1
            assert ("X-Key" in server.received[0].headers) == (server is api)
        assert rig.config.catalog.action("s__get_x").parameters["properties"] == {}
        assert "allow_hosts" in (await synced(rig, tmp_path, source, allow_hosts=[])).error


def test_each_style_is_written_as_openapi_defines_it():
    items, pairs = ["a", "b"], {"r": 1, "g": 2}
    for location, style, explode, value, wanted in [
        ("query", None, None, items, "?v=a&v=b"),
        ("query", None, None, pairs, "?r=1&g=2"),
        ("query", None, None, False, "?v=false"),
        ("query", "form", False, pairs, "?v=r,1,g,2"),
        ("query", "pipeDelimited", None, items, "?v=a|b"),
        ("query", "spaceDelimited", None, items, "?v=a b"),
        ("query", "deepObject", True, pairs, "?v[r]=1&v[g]=2"),
        ("query", "deepObject", True, items, "?v[0]=a&v[1]=b"),
        ("path", None, None, items, "a,b"),
        ("path", "simple", True, pairs, "r=1,g=2"),
        ("path", "label", True, items, ".a.b"),
        ("path", "matrix", True, items, ";v=a;v=b"),
        ("path", "matrix", False, pairs, ";v=r,1,g,2"),
    ]:
        parameter = at(location, style=style, explode=explode)
        sent = request({"v": value}, parameter, path="/{v}" if location == "path" else "/")
        assert unquote(sent.url.raw_path.decode()) == f"/v1/{wanted}"
    sent = request({"v": items, "c": "1; admin=1"}, at("header"), at("cookie", "c"))
    assert (sent.headers["v"], sent.headers["cookie"]) == ("a,b", "c=1%3B%20admin=1")


def test_bodies_follow_their_content_type():
    chain = {"n": 1, "next": {"n": 2, "next": None}}
    assert json.loads(request(chain, media={"schema": NODE}).content) == chain
    assert json.loads(request({"body": [1]}, media={"schema": {"type": "array"}}).content) == [1]
    form = {"schema": {"properties": {"m": {}}}, "encoding": {"m": {"style": "deepObject"}}}
    sent = request({"m": {"a": 1}}, media=form, type="application/x-www-form-urlencoded")
    assert sent.content == b"m%5Ba%5D=1"
    file = {"filename": "a.txt", "content_type": "text/plain", "content_base64": "aGk="}
    upload = {"schema": {"properties": {"f": {"type": "string", "format": "binary"}}}}
    assert (
        b"\r\n\r\nhi\r\n" in request({"f": file}, media=upload, type="multipart/form-data").content
    )
    assert request({"body": file}, media={"schema": {}}, type="image/png").content == b"hi"
    odd = {"pattern": r"\p{L}", "patternProperties": {"^x": {}}, "additionalProperties": False}
    assert request({"body": {"x1": 1}}, media={"schema": odd}).content


def test_clashing_names_are_told_apart():
    sent = request({"n__path": "7", "n__body": 8}, path="/{n}", media={"schema": NODE})
    assert (sent.url.path, json.loads(sent.content)) == ("/v1/7", {"n": 8})
    twice = {"get": {"operationId": "list"}}
    assert list(offers({"/a": twice, "/b": twice})) == ["list_get_a", "list_get_b"]


def test_nothing_is_sent_that_a_gate_did_not_see():
    query = (at("query"), at("query", "amount"))
    for arguments, parameters, more, cause in [
        ({"v": {"Amount": 9}}, query, {}, "another parameter"),
        ({"extra": 1}, query, {}, "extra"),
        ({"v": ["a,b"]}, [at("query", explode=False)], {}, "would split"),
        ({"v": ".."}, [], {"path": "/a/{v}"}, "change the path"),
        ({"v": "a\r\nb: c"}, [at("header")], {}, "HTTP forbids"),
        ({"X-Team": "theirs"}, [at("header", "X-Team")], {}, "already set"),
        ({"body": '{"amount": 9}'}, [], {"media": {"schema": {}}}, "not as text"),
        ({"next": {"next": {"n": "x"}}}, [], {"media": {"schema": NODE}}, "next"),
    ]:
        with pytest.raises(Invalid, match=cause):
            request(arguments, *parameters, **more)


def test_a_broken_description_names_its_fault():
    for text, cause in [
        (b"swagger: '2.0'", "Convert"),
        (b"{", "not JSON"),
        (b"", "not OpenAPI"),
        (b"paths: " + b"[" * 100_000, "nested too deeply"),
    ]:
        with pytest.raises(Invalid, match=cause):
            Description(text, Limits())
    for parameter, cause in [({"$ref": "#/gone"}, "lacks"), (at("formData"), "Parameter in")]:
        assert cause in offers({"/x": {"get": {"parameters": [parameter]}}})["get_x"]["fault"]
