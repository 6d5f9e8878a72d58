import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from sayso_bot.playground import APP_TOKEN, BOT_TOKEN, Playground

SECRET = "a signing secret"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    """slack_sdk would send even loopback calls through a proxy that it finds."""
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
async def pg():
    playground = Playground()
    async with playground.serving():
        yield playground


@pytest.fixture
def client(pg):
    return AsyncWebClient(BOT_TOKEN, base_url=pg.api_url, retry_handlers=[])


@pytest.fixture
async def http(pg):
    async with aiohttp.ClientSession(pg.api_url.removesuffix("/slack/api/")) as session:
        yield session


@pytest.fixture
def app(client):
    return AsyncApp(client=client, signing_secret=SECRET)


@pytest.fixture
async def socket(pg, app):
    handler = AsyncSocketModeHandler(app, APP_TOKEN)
    await handler.connect_async()
    await pg.connected()
    yield handler.client
    await handler.close_async()


@pytest.fixture
async def endpoint(pg, app):
    async def events(request):
        return await to_aiohttp_response(await app.async_dispatch(await to_bolt_request(request)))

    site = web.Application()
    site.router.add_post("/slack/events", events)
    async with TestServer(site) as server:
        url = str(server.make_url("/slack/events"))
        pg.send_over_http(url, SECRET)
        yield url


@pytest.fixture(params=["socket", "endpoint"])
def bot(request, app):
    """A Bolt app without listeners, connected over each transport in turn."""
    request.getfixturevalue(request.param)
    return app
