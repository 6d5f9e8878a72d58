"""Reaching Slack: the Web API client, who the bot is, and the socket."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import aiohttp
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.web.async_client import AsyncWebClient

from sayso.base.errors import Invalid, Unavailable
from sayso.base.values import JsonObject
from sayso_bot.environment import Environment
from sayso_bot.slack.errors import BOT_TOKEN_HOME, FAILURES, ROTATION, Kind, failure_of

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 15
PING_SECONDS = 5.0
IN_THREAD = "thread"
"""The route of a message that was typed in a thread."""
_APP_TOKEN_HOME = (
    "Make an app-level token (xapp-…) with connections:write on the app's page, Basic Information."
)


@dataclass(frozen=True)
class Workspace:
    url: str
    team_id: str
    enterprise_id: str | None
    bot_user_id: str
    bot_id: str | None
    scopes: set[str] | None
    org_teams: list[str]
    """The workspaces that an org-wide token reaches. Empty for any other token."""

    def permalink(self, channel: str, ts: str, thread_ts: str | None = None) -> str:
        within = f"?thread_ts={thread_ts}" if thread_ts else ""
        return f"{self.url.rstrip('/')}/archives/{channel}/p{ts.replace('.', '')}{within}"


def thread_of(message: JsonObject) -> str:
    """Names the thread that a message heads or is in."""
    return f"{message['channel']}:{message.get('thread_ts', message['ts'])}"


@asynccontextmanager
async def web_client(environment: Environment) -> AsyncIterator[AsyncWebClient]:
    if not environment.slack_bot_token:
        raise Invalid(f"SLACK_BOT_TOKEN is not set. {BOT_TOKEN_HOME} Or try `sayso demo` first.")
    if not environment.slack_bot_token.startswith(("xoxb-", "xoxe.xoxb-")):
        raise Invalid(f"SLACK_BOT_TOKEN is not a bot token. {BOT_TOKEN_HOME}")
    if environment.slack_bot_token.startswith("xoxe."):
        log.warning("SLACK_BOT_TOKEN will expire. %s", ROTATION)
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_TIMEOUT_SECONDS)) as session:
        client = AsyncWebClient(
            environment.slack_bot_token,
            base_url=environment.slack_api_url.rstrip("/") + "/",
            session=session,
            retry_handlers=[],  # The default would post again after a dropped connection.
        )
        # The SDK sends even loopback calls through a proxy that it finds in the environment.
        if urlsplit(client.base_url).hostname in ("127.0.0.1", "localhost", "::1"):
            client.proxy = None
        yield client


async def identify(client: AsyncWebClient) -> Workspace:
    try:
        reply = await client.auth_test()
        org_wide = bool(reply.get("is_enterprise_install"))
        pages = [page async for page in await client.auth_teams_list()] if org_wide else []
    except FAILURES as error:
        raise _refused("SLACK_BOT_TOKEN", error, BOT_TOKEN_HOME, client) from None
    org_teams = [team["id"] for page in pages for team in page["teams"]]
    if org_wide and not org_teams:
        raise Invalid(
            "The app is in none of the organisation's workspaces. Ask an admin to add it."
        )
    scopes = {name.lower(): value for name, value in reply.headers.items()}.get("x-oauth-scopes")
    return Workspace(
        url=reply["url"],
        team_id=reply["team_id"],
        enterprise_id=reply.get("enterprise_id"),
        bot_user_id=reply["user_id"],
        bot_id=reply.get("bot_id"),
        scopes=None if scopes is None else {scope.strip() for scope in scopes.split(",")},
        org_teams=org_teams,
    )


async def socket_url(client: AsyncWebClient, environment: Environment) -> str | None:
    """Where to connect for Socket Mode, or None if Slack is to call over HTTP."""
    if not environment.slack_app_token:
        if environment.slack_signing_secret:
            return None
        raise Invalid(
            f"Slack has no way to reach sayso. Set SLACK_APP_TOKEN. {_APP_TOKEN_HOME} "
            "Or, to be called over HTTP, set SLACK_SIGNING_SECRET."
        )
    # Asked here because the SDK, given a bad token, tries again for ever.
    try:
        return str(
            (await client.apps_connections_open(app_token=environment.slack_app_token))["url"]
        )
    except FAILURES as error:
        raise _refused("SLACK_APP_TOKEN", error, _APP_TOKEN_HOME, client) from None


async def try_socket(client: AsyncWebClient, url: str) -> int:
    """Open the socket until Slack greets it. Returns how many others the app has open."""
    assert client.session
    try:
        async with (
            asyncio.timeout(_TIMEOUT_SECONDS),
            client.session.ws_connect(url, proxy=client.proxy) as opened,
        ):
            first = await opened.receive_json()
    except (*FAILURES, TypeError, ValueError) as error:
        raise Unavailable(
            f"Could not open a WebSocket to {urlsplit(url).hostname} ({type(error).__name__}). "
            "Let it through the firewall or proxy, or have Slack call over HTTP."
        ) from None
    if first.get("type") != "hello":
        raise Invalid(
            f"Slack closed the socket ({first.get('reason')}). Turn on the app's Socket Mode."
        )
    return int(first.get("num_connections", 1)) - 1


@asynccontextmanager
async def socket(app: AsyncApp, app_token: str, url: str) -> AsyncIterator[SocketModeClient]:
    handler = AsyncSocketModeHandler(app, app_token, ping_interval=PING_SECONDS)
    handler.client.proxy, handler.client.wss_uri = app.client.proxy, url
    forgetting = asyncio.create_task(_forget_spent_urls(handler.client))
    try:
        await handler.client.connect()
        yield handler.client
    finally:
        forgetting.cancel()
        await handler.client.close()


async def _forget_spent_urls(client: SocketModeClient) -> None:
    """After a failed connect, the SDK would try the same one-time URL for ever."""
    while True:
        await asyncio.sleep(PING_SECONDS / 2)
        if not await client.is_connected():
            client.wss_uri = None


def _refused(token: str, error: Exception, fix: str, client: AsyncWebClient) -> Exception:
    failure = failure_of(error)
    if failure.kind is Kind.PASSING:
        return Unavailable(
            f"Could not reach Slack at {client.base_url} ({failure.code}). Check the network."
        )
    # The table's advice is about the bot token.
    advice = failure.fix if token == "SLACK_BOT_TOKEN" else ""
    return Invalid(f"Slack refused {token} ({failure.code}). {advice or fix}")
