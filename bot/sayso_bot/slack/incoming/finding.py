"""`/sayso find`."""

import asyncio
import re

from sayso.base.errors import Invalid
from sayso.base.specs import parse
from sayso.interface import RunFilter, Session
from sayso.interface.views import RunSearch
from sayso_bot.slack.views.blocks import Message
from sayso_bot.slack.views.found import MOST_FOUND, found_runs
from sayso_bot.slack.views.presenter import Presenter

_FILTER = re.compile(
    r"""(?<!\S)-{0,2}(workflow|status|requester|approver|since|until)\s*[=:]\s*
        (?:"([^"]*)"|(\S+))""",
    re.IGNORECASE | re.VERBOSE,
)


async def find(presenter: Presenter, me: Session, text: str) -> Message:
    asked = _read(text, me.caller.who)
    here = await presenter.directory.addresses(me.caller.channel or "")
    found = await me.runs.search(asked, RunFilter(None, here), MOST_FOUND + 1)
    summaries = [summary for summary, _ in await asyncio.gather(*map(me.overviews.run, found))]
    return found_runs(presenter, summaries, everywhere=await me.is_operator())


def _read(text: str, who: str) -> RunSearch:
    """Words, with filters such as `status=failed` anywhere among them."""
    if not text.strip():
        raise Invalid("Say what to find, like: /sayso find ORD-12345 status=failed since=30d")
    given: dict[str, str] = {}
    for name, quoted, bare in _FILTER.findall(text):
        if (name := name.lower()) in given:
            raise Invalid(f"{name} is given twice. Keep one.")
        value = quoted or bare.rstrip(",.")
        given[name] = who if name in ("requester", "approver") and value.lower() == "me" else value
    return parse(RunSearch, given | {"search": _FILTER.sub(" ", text)})
