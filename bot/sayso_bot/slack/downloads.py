"""Fetches a file that someone put into a form."""

from urllib.parse import urlsplit

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient

from sayso.base.errors import Invalid, Unavailable
from sayso.base.limits import Limits
from sayso.base.values import JsonObject
from sayso.language.table_files.rows import check_size
from sayso_bot.slack.connection import Workspace
from sayso_bot.slack.errors import FAILURES, failure_of

SCOPE = "files:read"
"""Optional: without it the start form takes a table as JSON."""
HOW_TO_ALLOW = (
    f"To take files, the Slack app needs the scope {SCOPE}. "
    "Ask an admin to add it, reinstall the app and restart sayso."
)
_SECONDS = 120


def allowed(workspace: Workspace) -> bool:
    return workspace.scopes is None or SCOPE in workspace.scopes


def is_file_host(url: str, api_url: str) -> bool:
    """Only there may the bot's token go. A stand-in for Slack serves files where it has its API."""
    file, api = urlsplit(url), urlsplit(api_url)
    if api.hostname in ("slack.com", "slack-gov.com"):
        return (file.scheme, file.netloc) == ("https", f"files.{api.hostname}")
    return (file.scheme, file.netloc) in [(api.scheme, api.netloc), ("https", "files.slack.com")]


async def download(client: AsyncWebClient, file: JsonObject, limits: Limits) -> bytes:
    name, url = file.get("name", "The file"), file.get("url_private", "")
    check_size(name, file.get("size", 0), limits)
    if not is_file_host(url, client.base_url):
        raise Invalid(f"{name} is not kept by Slack. Upload it from your computer.")
    assert client.session
    content = bytearray()
    try:
        async with client.session.get(
            url,
            headers={"Authorization": f"Bearer {client.token}"},
            allow_redirects=False,
            proxy=client.proxy,
            timeout=aiohttp.ClientTimeout(_SECONDS),
        ) as reply:
            # Slack answers a token that may not read it with its sign-in page, or the way there.
            is_page = reply.status == 200 and reply.content_type == "text/html"
            if is_page or reply.status in (302, 401, 403):
                raise Invalid(f"Slack would not hand over {name}. {HOW_TO_ALLOW}")
            if reply.status != 200:
                raise Unavailable(f"Slack did not send {name} (HTTP {reply.status}). Try again.")
            async for chunk in reply.content.iter_any():
                check_size(name, len(content) + len(chunk), limits)
                content += chunk
    except FAILURES as error:
        cause = failure_of(error).code
        raise Unavailable(f"Slack did not send {name} ({cause}). Try again.") from None
    return bytes(content)
