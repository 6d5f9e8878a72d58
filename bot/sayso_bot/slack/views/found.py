"""The reply to `/sayso find`."""

from sayso.base.values import shorten
from sayso.interface.views import RunSummary
from sayso_bot.slack.views import blocks, run_messages
from sayso_bot.slack.views.blocks import Block, Cutter, Message, bold, code, context, line, rich
from sayso_bot.slack.views.presenter import Presenter

MOST_FOUND = 10


def found_runs(presenter: Presenter, found: list[RunSummary], *, everywhere: bool) -> Message:
    """Given more than `MOST_FOUND`, it says that there are more."""
    heading = "Found, newest first" if found else "No run matches."
    scope = "" if everywhere else "Searched your own runs, and this channel's"

    def build(cutter: Cutter) -> list[Block]:
        shown = cutter.some(found[:MOST_FOUND])
        more = "There are more: add words, or `until=DATE`" if len(shown) < len(found) else ""
        listed = [block for each in shown for block in _run(presenter, each)]
        below = [context(more, scope)] if more or scope else []
        return [rich(line(bold(heading))), *listed, *below]

    return Message(heading, blocks.fit(build))


def _run(presenter: Presenter, summary: RunSummary) -> list[Block]:
    run, phase, url = summary.run, summary.situation.phase, presenter.link(summary.posted)
    about: list[blocks.Span] = [" ", code(shorten(summary.gist, 120))] if summary.gist else []
    return [
        rich(line(f"{run_messages.headline(phase)[0]} ", bold(run.name), *about, f" {phase}")),
        context(
            f"<{url}|{run.id}>" if url else run.id,
            blocks.when(run.created_at),
            words=f"started by {run.origin.requester.name}",
        ),
    ]
