"""The messages about one run: its status, its progress, its result and its trace."""

from collections import Counter
from typing import TypeAlias

from sayso.clock import format_duration
from sayso.kinds.results import agent_answer, is_verdict
from sayso.masking import for_display
from sayso.questions.question import Question
from sayso.runs import Run
from sayso.runtime.trace import Line
from sayso.values import JsonObject, as_text
from sayso_bot.slack import blocks
from sayso_bot.slack.blocks import Block, Cutter, Message, bold, context, line, quote, rich, styled

State: TypeAlias = tuple[str, str]
"""An icon, and words that follow a run's name."""

CHOICE = "choice"

_ENDINGS = {
    "failed": ("❌", "failed"),
    "denied": ("⛔", "was denied"),
    "expired": ("⌛", "expired"),
    "cancelled": ("🚫", "was cancelled"),
    "condition_not_met": ("⚪", "did not run: its condition was not met"),
}
_COUNTED = {
    "approved": "approval",
    "denied": "denial",
    "expired": "expired question",
    "failed": "failed call",
}
_TRACE_ICONS = {
    "started": "▶️",
    "thought": "💭",
    "call": "🔧",
    "result": "↩️",
    "failure": "⚠️",
    "asked": "❓",
    "answer": "👤",
    "note": "📝",
    "ended": "🏁",
}


def state(run: Run, waiting: list[Question], retrying: bool) -> State:
    """Of any run but one that has done its job."""
    if run.finished:
        return _ENDINGS[run.status]
    if run.parked:
        return "🅿️", "is parked, and needs an operator"
    if any(question.stale for question in waiting):
        return "🔴", "is stale: nobody has answered in time"
    if count := len(waiting):
        return "🟠", "is waiting for an answer" if count == 1 else f"is waiting for {count} answers"
    if retrying:
        return "⚠️", "is retrying a call that failed"
    if run.partner:
        return "💬", "is a conversation"
    return "🔵", "is running"


def _how_it_went(question: Question) -> str:
    if (decision := question.decision) is None:
        return question.status
    if question.work_failed:
        return ""  # It is counted among the failed calls.
    return "approved" if decision.approved else "denied" if decision.declined else ""


def completion(run: Run, asked: list[Question], failed_calls: int) -> State:
    """An agent goes on after a denial, and a green tick would read as if the work were done."""
    went = Counter(map(_how_it_went, asked)) + Counter(failed=failed_calls)
    tally = ", ".join(
        f"{went[how]:,} {what}{'s' * (went[how] > 1)}"
        for how, what in _COUNTED.items()
        if went[how]
    )
    if not (went["denied"] or went["expired"] or went["failed"]):
        return "✅", "completed" if run.finished else "has all it needs"
    return "⚠️" if went["approved"] or went["failed"] else "⛔", f"ended with {tally}"


def status(run: Run, state: State, gist: str, aside: str, retrying: str | None) -> Message:
    icon, words = state
    inputs = [line(blocks.code(blocks.clip(gist, 300)))] if gist else []
    took = f"took {format_duration(run.ended_at - run.created_at)}" if run.ended_at else ""
    small_print = context(
        run.id,
        f"started by {blocks.mention(run.requester)}",
        took,
        aside,
        words=f"retrying {retrying}" if retrying else "",
    )
    heading = line(f"{icon} ", bold(run.chain[-1]), f" {words}")
    return Message(f"{run.chain[-1]} {words}", [rich(heading, *inputs), small_print])


def said(data: JsonObject, offer: str | None) -> Message:
    """With `offer`, its options are buttons. Any that do not fit can still be typed."""
    text, marked = for_display(data["text"]), "🤖 " * data["by_model"]

    def build(cutter: Cutter) -> list[Block]:
        options = enumerate(cutter.some(data["options"][:50]) if offer else [])
        buttons = [blocks.button(label, f"{CHOICE}:{index}") for index, label in options]
        return [rich(line(marked, cutter.text(text))), *blocks.button_rows(buttons, offer or "")]

    return Message(text, blocks.fit(build))


def result(run: Run, state: State) -> Message:
    icon, words = state

    def build(cutter: Cutter) -> list[Block]:
        body = rich(line(f"{icon} ", bold(run.chain[-1]), f" {words}"), *result_lines(run, cutter))
        more = f"`/sayso trace {run.id}` tells the whole story"
        return [body, context(blocks.mention(run.requester), more)]

    return Message(f"{run.chain[-1]} {words}", blocks.fit(build))


def result_lines(run: Run, cutter: Cutter) -> list[Block]:
    value = for_display(run.result)
    if run.error:
        return [quote(cutter.text(for_display(run.error)))]
    if (answer := agent_answer(value)) is not None:
        return [quote(styled("The agent says: ", "italic"), cutter.text(answer))]
    if isinstance(value, dict):
        return [] if is_verdict(value) else list(blocks.field_lines(value, cutter))
    return [] if value is None else [quote(cutter.text(as_text(value)))]


def trace(run: Run, told: list[Line]) -> Message:
    def build(cutter: Cutter) -> list[Block]:
        latest = cutter.some(told[::-1])[::-1]
        skipped = len(told) - len(latest)
        lines = [line(styled(f"[cut: {skipped:,} earlier lines]", "italic"))] if skipped else []
        for each in latest:
            text = cutter.text(" ".join(each.text.split()))
            indent = "\u2003" * min(each.depth, 5)
            lines.append(line(f"{indent}{_TRACE_ICONS[each.type]} ", bold(each.label), f"  {text}"))
        whole = f"`sayso show {run.id}` prints it whole" if cutter.has_cut else ""
        used = run.input_tokens + run.output_tokens
        return [rich(*lines), context(run.id, f"{used:,} tokens" if used else "", whole)]

    return Message(f"The trace of {run.id}", blocks.fit(build))
