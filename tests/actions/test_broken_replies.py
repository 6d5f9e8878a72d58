"""A Python action whose work may have been done is never taken for one that failed."""

import asyncio
import http.client
import json
import sqlite3
import subprocess
import urllib.error
import urllib.request
from contextlib import closing

import aiohttp
import asyncpg
import httpx
import pydantic
import pytest
import requests
import sqlalchemy as sa

import sayso
from sayso.actions.doubt import leaves_doubt
from tests.kit.definitions import agent, step, workflow
from tests.kit.servers import call, turn

BROKEN = {
    "nothing": b"",
    "no_http": b"garbage\r\n\r\n",
    "short_body": b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"paid"',
    "short_chunk": b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n63\r\n{"paid"',
    "short_json": b'HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{"paid"',
    "gateway": b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n",
}
REFUSED = b"HTTP/1.1 402 Payment Required\r\nContent-Length: 0\r\n\r\n"


@pytest.fixture
async def bank():
    """Takes a whole POST, sends its `reply`, and hangs up."""

    async def answer(reader, writer):
        server.posts.append(await reader.readuntil(b"\r\n\r\npay"))
        writer.write(server.reply)
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        server.posts, server.url = [], f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield server


def with_http_client(url):
    with closing(http.client.HTTPConnection(url.removeprefix("http://"))) as connection:
        connection.request("POST", "/", b"pay")
        with connection.getresponse() as reply:
            if reply.status == 402:
                raise RuntimeError("Refused.")
            return json.load(reply)


def with_urllib(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            url, b"pay"
        ) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as error:
        error.close()
        raise


def with_httpx(url):
    return httpx.post(url, content=b"pay", trust_env=False, verify=False).raise_for_status().json()


def with_requests(url):
    with requests.Session() as session:
        session.trust_env = False
        (reply := session.post(url, data=b"pay")).raise_for_status()
        return reply.json()


def with_aiohttp(url):
    async def post():
        async with aiohttp.request("POST", url, data=b"pay", raise_for_status=True) as reply:
            return await reply.json()

    return asyncio.run(post())


@pytest.mark.parametrize(
    "post", [with_http_client, with_urllib, with_httpx, with_requests, with_aiohttp]
)
async def test_only_a_refusal_is_certain(bank, post):
    doubted = set()
    for name, bank.reply in (BROKEN | {"refused": REFUSED}).items():
        (error,) = await asyncio.gather(asyncio.to_thread(post, bank.url), return_exceptions=True)
        doubted |= {name} if leaves_doubt(error) else set()
    assert (doubted, len(bank.posts)) == (set(BROKEN), len(BROKEN) + 1)


async def test_a_reply_that_breaks_off_is_put_to_a_person_and_paid_once(rig, bank):
    def pay():
        try:
            return with_urllib(bank.url)
        except Exception:
            raise RuntimeError("The payment failed.") from None

    bank.reply = BROKEN["short_body"]
    await rig.up(workflow(step("pay")), actions=[pay])
    await rig.start()
    await rig.later("1h")
    assert ((await rig.question()).ask.purpose, len(bank.posts)) == ("unknown_outcome", 1)


class Receipt(pydantic.BaseModel):
    paid: bool


async def test_an_agent_cannot_pay_again_after_a_reply_that_does_not_parse(rig, bank, model):
    def pay():
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(bank.url, b"pay") as reply:
            return Receipt.model_validate_json(reply.read()).paid

    bank.reply = BROKEN["short_json"]
    await rig.up(agent("pay"), actions=[pay])
    model.will(turn(call("pay")), turn(call("pay")))
    await rig.start()
    assert ((await rig.question()).ask.purpose, len(bank.posts)) == ("unknown_outcome", 1)


class NoConnectionConfigured(Exception):
    pass


def caused(error, cause):
    error.__cause__, cause.__context__ = cause, error
    return error


@pytest.mark.parametrize(
    "error",
    [
        caused(ValueError(), ConnectionResetError()),
        ExceptionGroup("", [KeyError(), ExceptionGroup("", [http.client.IncompleteRead(b"")])]),
        ExceptionGroup("", [sayso.OutcomeUnknown("")]),
        RuntimeError(TimeoutError()),
        urllib.error.URLError(TimeoutError()),
        asyncio.IncompleteReadError(b"", 1),
        subprocess.CalledProcessError(18, "curl"),
        asyncpg.ConnectionDoesNotExistError(),
        asyncpg.AdminShutdownError(),
        sa.exc.OperationalError("COMMIT", (), Exception()),
    ],
    ids=lambda error: type(error).__name__,
)
def test_doubt_is_found_anywhere_in_the_chain(error):
    assert leaves_doubt(error)


@pytest.mark.parametrize(
    "error",
    [
        caused(NoConnectionConfigured(), KeyError()),
        ExceptionGroup("", [KeyError(), sayso.ActionFailed("")]),
        FileNotFoundError(),
        pydantic.ValidationError.from_exception_data("Order", []),
        asyncpg.UniqueViolationError(),
        sa.exc.IntegrityError("INSERT", (), sqlite3.IntegrityError()),
    ],
    ids=lambda error: type(error).__name__,
)
def test_a_mistake_or_a_refused_statement_is_final(error):
    assert not leaves_doubt(error)
