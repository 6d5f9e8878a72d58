import gzip
import ipaddress

import pytest
from aiohttp import web

from sayso.actions.network import is_public
from tests.kit.definitions import step, workflow
from tests.kit.servers import Server, hang, status


@pytest.fixture
def calling(rig, remote):
    async def calling(arguments=None, path="/x", allow=None, limits=None, **settings):
        action = {"action_name": "api", "kind": "http", "url": remote.url + path, **settings}
        given = {name: f"@input.{name}" for name in arguments or {}}
        hosts = [remote.host] if allow is None else allow
        flow = workflow(step("api", **given))
        await rig.up(flow, actions=[action], allow_hosts=hosts, limits=limits or {})
        return await rig.start(**arguments or {})

    return calling


async def test_arguments_fill_placeholders_then_the_query_then_the_body(calling, remote):
    remote.will({"id": 7})
    arguments = {"id": "a/b?c#d é", "query": {"tag": ["x&y", 2]}, "note": "{{input.id}}"}
    run = await calling(arguments, "/orders/{{id}}", http_method="post")
    (got,) = remote.received
    assert (got.method, got.path) == ("POST", "/orders/a%2Fb%3Fc%23d%20%C3%A9?tag=x%26y&tag=2")
    assert got.json == {"note": "{{input.id}}"}
    assert got.headers["Idempotency-Key"].startswith(run.id)
    assert run.result == {"id": 7}


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        ({"id": ".."}, {"path": "/a/{{id}}/b"}, "would change the path"),
        ({"id": "a\r\nX-Evil: 1"}, {"headers": {"X-Id": "{{id}}"}}, "HTTP forbids"),
        ({"body": {}, "flat": 1}, {"http_method": "POST"}, "not both"),
        ({"query": {"as": "admin"}}, {"path": "/x?as=me"}, "already sets as"),
        ({}, {"allow": []}, "to allow_hosts in sayso.yaml"),
        ({}, {"allow": ["127.0.0.1:1"]}, "private address"),
    ],
)
async def test_what_would_change_the_request_is_not_sent(
    calling, remote, arguments, settings, cause
):
    assert cause in (await calling(arguments, **settings)).error
    assert remote.received == []


async def test_a_name_is_judged_by_the_address_that_it_resolves_to(rig, remote):
    url = remote.url.replace("127.0.0.1", "localhost")
    await rig.up(workflow(step("api")), actions=[{"name": "api", "kind": "http", "url": url}])
    assert "localhost is a private address" in (await rig.start()).error
    assert remote.received == []


async def test_a_redirect_is_judged_again_and_carries_no_header_elsewhere(calling, remote):
    async with Server() as other:
        remote.otherwise = status(302, Location=other.url)
        assert "private address" in (await calling()).error
        assert other.received == []
        run = await calling(allow=[remote.host, other.host], headers={"Authorization": "mine"})
        assert run.status == "completed"
        assert "Authorization" not in other.received[0].headers


def test_only_global_addresses_are_public():
    private = "127.0.0.1 10.0.0.1 169.254.0.1 100.64.0.1 0.0.0.0 ::1 fd00::1 ::ffff:10.0.0.1"
    wrapped = "64:ff9b::a00:1 2002:a00:1:: 224.0.0.1"
    assert not any(is_public(ipaddress.ip_address(a)) for a in f"{private} {wrapped}".split())
    assert is_public(ipaddress.ip_address("93.184.216.34"))


async def test_a_read_is_retried_with_one_key_and_waits_as_told(calling, rig, remote):
    remote.will(status(503), status(429, Retry_After="60"))
    run = await calling()
    await rig.later("1s")
    await rig.later("59s")
    assert len(remote.received) == 2
    await rig.later("1s")
    assert (await rig.refreshed(run)).status == "completed"
    assert len({each.headers["Idempotency-Key"] for each in remote.received}) == 1


async def test_a_client_error_is_final(calling, remote):
    remote.will(status(404, {"error": "no such order"}))
    assert "answered 404" in (await calling()).error
    assert len(remote.received) == 1


async def test_a_timeout_is_named(calling, remote):
    remote.will(hang)
    # Long enough for a process's first request to leave, or it would rightly count as unsent.
    assert "no result within 1 s" in (await calling(timeout="1s", retries=0)).error


async def test_a_result_is_measured_once_it_is_decompressed(calling, remote):
    bomb = gzip.compress(b" " * 5_000_000)
    remote.will(lambda _: web.Response(body=bomb, headers={"Content-Encoding": "gzip"}))
    assert "limits.value_bytes" in (await calling(limits={"value_bytes": 100_000})).error
