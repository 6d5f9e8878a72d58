"""The templates, which escape every value, and the ways in which they write values."""

import asyncio
from contextlib import suppress
from urllib.parse import urlencode

import jinja2
import msgspec
from aiohttp import web
from markupsafe import Markup

from sayso.base.clock import format_duration, iso, readable
from sayso.base.masking import for_display
from sayso.base.values import Json, as_text, dumps, shorten
from sayso.records.spending import dollars
from sayso_bot.console import texts
from sayso_bot.slack.views.blocks import legible


async def render(template: str, status: int, **values: object) -> web.Response:
    """In a thread, since a page can be as long as the plan that it shows."""
    text = await asyncio.to_thread(lambda: _TEMPLATES.get_template(template).render(values))
    return web.Response(status=status, text=text, content_type="text/html")


def _moment(at: float) -> Markup:
    """The page's script turns it into the reader's own time."""
    return Markup('<time datetime="{}">{} UTC</time>').format(iso(at), readable(at))


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{max(seconds * 1_000, 1):.0f} ms" if seconds > 0 else "0s"
    return f"{seconds:.1f}s" if seconds < 10 else format_duration(seconds)


def _indented(text: str) -> str:
    """JSON gets a line for each field. Its numbers keep their digits."""
    if text.startswith(("{", "[")):
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.format(text, indent=2)
    return text


def _query(given: dict[str, str], **changes: object) -> str:
    return "?" + urlencode({key: value for key, value in (given | changes).items() if value})


def _finished(value: Json) -> Json:
    """Nobody's text may hide or reorder what is beside it."""
    return legible(value) if type(value) is str else value


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("sayso_bot.console"),
    autoescape=True,
    finalize=_finished,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    moment=_moment,
    duration=duration,
    indented=_indented,
    query=_query,
    count="{:,}".format,
    dollars=dollars,
    masked=for_display,
    text=as_text,
    json=dumps,
    shorten=shorten,
    changes=texts.changes,
)
