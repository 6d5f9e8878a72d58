"""What people can do: the commands, and the definitions that they may start."""

from sayso.base.values import shorten
from sayso.interface.views import (
    Definition,
)
from sayso.language.schemas import fields
from sayso_bot.slack.views import blocks
from sayso_bot.slack.views.blocks import Block, Cutter, Message, bold, code, line, rich

_COMMANDS = {
    "run NAME key=value …": "Start a run. Leave the values out to get a form.",
    "list": "What you can run.",
    "status": "This channel's runs, trouble first. Operators can ask for `status all`.",
    "status RUN": "One run's steps.",
    "find WORDS": "Search runs. Add status=, workflow=, requester=, approver=, since= or until=.",
    "pending": "The questions that wait on you, ready to answer.",
    "trace RUN": "What a run thought, called and was told.",
    "console": "A private link that signs you in to the web console.",
    "cancel RUN": "Stop a run that you started.",
    "retry RUN": "Take a failed run up again, without repeating what succeeded.",
    "grants": "List what may run without asking, and revoke it.",
    "away @someone until DATE": "Let someone answer for you. `back` ends it early.",
}


def commands() -> Message:
    lines = [
        line(code(f"/sayso {usage}"), f"  {what.replace('`', '')}")
        for usage, what in _COMMANDS.items()
    ]
    first = line(bold("sayso acts only on a person's say-so."))
    last = line("You can also mention @sayso, or write to it, and say what you need.")
    return Message("How to use /sayso", [rich(first, *lines, last)])


def startable(allowed: list[Definition], now: float) -> Message:
    if not allowed:
        return blocks.just_text("There is nothing that you can run yet.")

    def build(cutter: Cutter) -> list[Block]:
        lines = []
        for each in (shown := cutter.some(allowed)):
            inputs = "".join(f" {name}=…" for name in list(fields(each.inputs or {}))[:8])
            lines.append(
                line(
                    code(f"/sayso run {each.name}{inputs}"),
                    f"  {cutter.text(each.description)}",
                )
            )
            for timetable in cutter.some(each.timetables()):
                lines.append(line(f"🕘 {cutter.text(timetable.in_words(now))}"))
        rest = ", ".join(each.name for each in allowed[len(shown) :])
        return [rich(*lines, *([line(f"Also: {shorten(rest, 2_000)}")] if rest else []))]

    return Message("What you can run", blocks.fit(build))
