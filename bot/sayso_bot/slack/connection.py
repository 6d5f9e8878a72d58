"""Reaching Slack: the Web API client, who the bot is, and the socket."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import aiohttp
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.web.async_client import AsyncWebClient

from sayso.base.errors import Invalid, Unavailable
from sayso_bot.environment import Environment

_TIMEOUT_SECONDS = 15
PING_SECONDS = 5.0
IN_THREAD = "thread"
"""The route of a message that was typed in a thread."""
FAILURES = (SlackApiError, aiohttp.ClientError, TimeoutError)
"""What a call of the Web API can raise."""
_BOT_TOKEN_HOME = "Copy the Bot User OAuth Token (xoxb-…) from the app's page, OAuth & Permissions."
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

    def permalink(self, channel: str, ts: str) -> str:
        return f"{self.url.rstrip('/')}/archives/{channel}/p{ts.replace('.', '')}"


def error_code(error: Exception) -> str:
    """Slack's own word for an error, or the nearest thing to one."""
    if not isinstance(error, SlackApiError):
        return type(error).__name__
    data = getattr(error.response, "data", None)
    said = data.get("error") if isinstance(data, dict) else None
    return str(said or f"HTTP {getattr(error.response, 'status_code', 'reply unreadable')}")


def retry_after(error: Exception) -> float | None:
    """How long Slack says to wait, if this is a 429."""
    response = getattr(error, "response", None)
    if response is None or getattr(response, "status_code", None) != 429:
        return None
    return float({k.lower(): v for k, v in response.headers.items()}.get("retry-after", 1))


@asynccontextmanager
async def web_client(environment: Environment) -> AsyncIterator[AsyncWebClient]:
    if not environment.slack_bot_token:
        raise Invalid(f"SLACK_BOT_TOKEN is not set. {_BOT_TOKEN_HOME} Or try `sayso demo` first.")
    if not environment.slack_bot_token.startswith(("xoxb-", "xoxe.xoxb-")):
        raise Invalid(f"SLACK_BOT_TOKEN is not a bot token. {_BOT_TOKEN_HOME}")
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
    except FAILURES as error:
        raise _refused("SLACK_BOT_TOKEN", error, _BOT_TOKEN_HOME, client) from None
    scopes = {name.lower(): value for name, value in reply.headers.items()}.get("x-oauth-scopes")
    return Workspace(
        url=reply["url"],
        team_id=reply["team_id"],
        enterprise_id=reply.get("enterprise_id"),
        bot_user_id=reply["user_id"],
        bot_id=reply.get("bot_id"),
        scopes=None if scopes is None else {scope.strip() for scope in scopes.split(",")},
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
    code = error_code(error)
    if isinstance(error, SlackApiError) and not code.startswith(("HTTP", "ratelimited")):
        return Invalid(f"Slack refused {token} ({code}). {fix}")
    return Unavailable(f"Could not reach Slack at {client.base_url} ({code}). Check the network.")
