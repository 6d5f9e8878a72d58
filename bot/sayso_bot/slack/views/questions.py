"""How a question reads wherever it is shown: on its card, in a modal or in a list."""

from collections.abc import Iterator

from sayso.base.masking import for_display
from sayso.base.principals import CHANNEL, worth_naming
from sayso.base.values import as_text, shorten
from sayso.records.questions import Edit, Question
from sayso_bot.slack.views import blocks
from sayso_bot.slack.views.blocks import (
    Block,
    Cutter,
    bold,
    context,
    line,
    quote,
    styled,
)

_MOST_EDITS = 10


def heading(question: Question, cutter: Cutter) -> Iterator[Block]:
    """The question, what its asker says, and its fields."""
    ask = question.shown
    yield line(f"{icon(question)} ", bold(cutter.text(ask.text)))
    if ask.summary and ask.by_model:
        yield quote(styled("The agent says: ", "italic"), cutter.text(ask.summary))
    elif ask.summary:
        yield line(cutter.text(ask.summary))
    yield from blocks.field_lines(ask.fields, cutter)


def icon(question: Question) -> str:
    if question.work_failed:
        return "⚠️"
    if question.decision:
        return {True: "✅", False: "⛔", None: "💬"}[question.decision.approved]
    return "🔴" if question.stale else {"open": "🟠", "expired": "⌛"}.get(question.status, "🚫")


def counted(number: int) -> str:
    return f"{number:,} question{'s' * (number != 1)}"


def awaited(approvers: list[str]) -> str:
    """The mentions are what notifies approvers in a channel."""
    people = worth_naming([who for who in approvers if who != CHANNEL])
    ways = [blocks.mentions(people), "anyone in the channel" * (CHANNEL in approvers)]
    return " or ".join(filter(None, ways))


def voter(who: str, seat: str) -> str:
    return blocks.mention(who) + f" (for {blocks.mention(seat)})" * (seat != who)


def edits(question: Question, cutter: Cutter) -> Iterator[Block]:
    """Who changed what, oldest first."""
    latest = cutter.some(question.edits[::-1])[:_MOST_EDITS][::-1]
    if earlier := question.edits[: len(question.edits) - len(latest)]:
        cutter.has_cut = True
        editors = blocks.mentions(list(dict.fromkeys(edit.by.id for edit in earlier)))
        yield context(f"✏️ [cut: {len(earlier):,} earlier] edits by {editors}")
    for edit in latest:
        who = f"{blocks.mention(edit.by.id)} changed"
        yield context(f"✏️ {blocks.when(edit.at)}", who, words=cutter.text(_changes(edit)))


def _changes(edit: Edit) -> str:
    before, after = for_display(edit.before), for_display(edit.changes)
    return ", ".join(
        f"{name} {_from_to(as_text(before.get(name)), as_text(value))}"
        for name, value in after.items()
    )


def _from_to(old: str, new: str) -> str:
    """Long values are shown from near their first difference."""
    differs = (n for n, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
    first = next(differs, min(len(old), len(new)))
    start = max(first - 20, 0) if max(len(old), len(new)) > 60 else 0
    old, new = ("…" * bool(start) + shorten(each[start:], 60) for each in (old, new))
    return f"from {old} to {new}"
