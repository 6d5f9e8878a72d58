"""The messages about one run: its status, its progress, its result and its trace."""

from sayso.base.clock import format_duration
from sayso.base.masking import for_display
from sayso.base.values import JsonObject, as_text
from sayso.interface.views import Line, Phase, Report
from sayso.records.runs import Run
from sayso.records.views import StepView
from sayso_bot.slack.views import blocks
from sayso_bot.slack.views.blocks import (
    Block,
    Cutter,
    Message,
    bold,
    context,
    line,
    quote,
    rich,
    styled,
)

CHOICE, RETRY = "choice", "retry_run"

_PHASES = {
    "running": ("🔵", "is running"),
    "talking": ("💬", "is talking with someone"),
    "retrying": ("⚠️", "is retrying a call that failed"),
    "waiting": ("🟠", "is waiting for an answer"),
    "stale": ("🔴", "is stale: nobody has answered in time"),
    "parked": ("🅿️", "is parked, and needs an operator"),
    "done": ("✅", "is done"),
    "completed": ("✅", "completed"),
    "failed": ("❌", "failed"),
    "denied": ("⛔", "was denied"),
    "expired": ("⌛", "expired"),
    "cancelled": ("🚫", "was cancelled"),
    "condition_not_met": ("⚪", "did not run: its condition was not met"),
}
_STEP_ICONS = {
    "completed": "✅",
    "fell short": "⚠️",
    "processing": "▶️",
    "pending": "⚪",
    "skipped": "⏭️",
}
_MOST_FAILURES = 5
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


def headline(phase: Phase) -> tuple[str, str]:
    """An icon, and words that follow a run's name."""
    if phase.name == "ended":
        return "⛔" if phase.all_refused else "⚠️", str(phase)
    icon, words = _PHASES[phase.name]
    several = phase.name == "waiting" and phase.waiting > 1
    return icon, f"is waiting for {phase.waiting} answers" if several else words


def status(
    run: Run,
    phase: Phase,
    gist: str,
    aside: str,
    retrying: str | None,
    url: str | None,
    *,
    on_card: bool = False,
) -> Message:
    """`on_card` leaves out what the card above it says already."""
    icon, words = headline(phase)
    inputs = [line(blocks.code(blocks.clip(gist, 300)))] if gist else []
    took = f"took {format_duration(run.ended_at - run.created_at)}" if run.ended_at else ""
    origin = [] if on_card else [run.id, f"started by {blocks.mention(run.requester)}"]
    timeline = f"<{url}|Timeline>" if url else ""
    small_print = context(
        *origin,
        took,
        aside,
        timeline,
        words=f"retrying {retrying}" if retrying else "",
    )
    heading = line(f"{icon} ", bold(run.chain[-1]), f" {words}")
    below = [small_print] if origin or took or aside or timeline or retrying else []
    return Message(f"{run.chain[-1]} {words}", [rich(heading, *inputs), *below])


def started_in_private(run: Run) -> Message:
    return blocks.just_text(f"Started {run.id}. It goes on in your messages with sayso.")


def retry_button(run_id: str) -> Block:
    return {"type": "actions", "elements": [blocks.button("Retry", RETRY, value=run_id)]}


def said(data: JsonObject, offer: str | None) -> Message:
    """With `offer`, its options are buttons. Any that do not fit can still be typed."""
    text, marked = for_display(data["text"]), "🤖 " * data["by_model"]

    def build(cutter: Cutter) -> list[Block]:
        options = enumerate(cutter.some(data["options"][:50]) if offer else [])
        buttons = [blocks.button(label, f"{CHOICE}:{index}") for index, label in options]
        return [rich(line(marked, cutter.text(text))), *blocks.button_rows(buttons, offer or "")]

    return Message(text, blocks.fit(build))


def result(run: Run, phase: Phase, report: Report, url: str | None) -> Message:
    icon, words = headline(phase)

    def build(cutter: Cutter) -> list[Block]:
        heading = line(f"{icon} ", bold(run.chain[-1]), f" {words}")
        body = rich(heading, *report_lines(run, report, cutter))
        more = f"`/sayso trace {run.id}` shows it all"
        more += f", as does <{url}|the console>" if url else ""
        return [body, context(blocks.mention(run.requester), more)]

    return Message(f"{run.chain[-1]} {words}", blocks.fit(build))


def report_lines(run: Run, report: Report, cutter: Cutter) -> list[Block]:
    """Clean-up comes last, as it happened, since it may have undone the result."""
    failures = [line("❌ ", cutter.text(each)) for each in report.failures[:_MOST_FAILURES]]
    if unseen := len(report.failures) - len(failures):
        failures.append(line(f"…and {unseen:,} more failed calls"))
    denials = [line("⛔ ", cutter.text(each)) for each in report.denials[-_MOST_FAILURES:]]
    cleanup = [step_line(each, cutter, "Clean-up: ") for each in report.cleanup]
    return [*failures, *denials, *_result_lines(run, report, cutter), *cleanup]


def _result_lines(run: Run, report: Report, cutter: Cutter) -> list[Block]:
    if run.error:
        return [quote(cutter.text(for_display(run.error)))]
    if report.answer is not None:
        return [quote(styled("The agent says: ", "italic"), cutter.text(report.answer))]
    if isinstance(report.result, dict):
        return list(blocks.field_lines(report.result, cutter))
    return [] if report.result is None else [quote(cutter.text(as_text(report.result)))]


def step_line(step: StepView, cutter: Cutter, lead: str = "") -> Block:
    status = "now" if step.status == "processing" else step.status
    return line(
        f"{_STEP_ICONS.get(step.status, '❌')} {lead}",
        cutter.text(step.title),
        styled(f"  {status}", "italic"),
        *(["  ", cutter.text(step.text)] if step.text else []),
    )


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
        return [rich(*lines), context(run.id, whole)]

    return Message(f"The trace of {run.id}", blocks.fit(build))
