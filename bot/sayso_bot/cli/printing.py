"""What commands print. Whatever a person, a model or a tool wrote stays text."""

import shlex
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from sayso.base.clock import readable
from sayso.base.masking import for_display, visible
from sayso.base.values import as_text, dumps
from sayso.interface import Line
from sayso.records.views import RunDetails

_STYLES = {"completed": "green", "failed": "red", "denied": "red", "parked": "red"}
_STYLES |= {
    "waiting": "yellow",
    "stale": "red",
    "failure": "red",
    "asked": "yellow",
    "answer": "green",
}


def print_json(value: object) -> None:
    print(dumps(value, indent=2))


def print_table(headings: list[str], rows: Iterable[list[str]], empty: str) -> None:
    first = Column(headings[0], no_wrap=True)
    table = Table(first, *headings[1:], box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(visible(cell), _STYLES.get(cell, "")) for cell in row))
    Console().print(table if table.rows else empty)


def print_line(*parts: str | tuple[str, str]) -> None:
    safe = (visible(x) if isinstance(x, str) else (visible(x[0]), x[1]) for x in parts)
    Console(soft_wrap=True).print(Text.assemble(*safe))


def print_run(run: RunDetails) -> None:
    style = "red" if run.succeeded is False else _STYLES.get(run.phase, "")
    print_line((run.id, "bold"), f"  {run.name}  ", (run.phase, style))
    if words := run.error or run.parked:
        print_line(for_display(words))
    elif run.result is not None:
        print_line(as_text(for_display(run.answer or run.result)))
    _print_aftermath(run)
    if run.started_by != run.requested_by.id:
        print_line(f"It was started by {run.started_by}, for {run.requested_by.name}.")
    if run.retry_of:
        print_line(f"It is a retry of {run.retry_of}.")
    if run.retried_as:
        print_line(f"It was retried as {run.retried_as}.")
    if run.retrying:
        print_line(f"It is retrying {run.retrying}")
    if run.waits_until:
        print_line(f"It waits until {run.waits_until}.")
    for question in run.waiting_on[:20]:
        print_line((f"\n{question.id}  ", "yellow"), (question.question, "bold"))
        for name, value in {"says": question.summary, **question.fields}.items():
            if value != "":
                print_line(f"  {name}: {as_text(value)}")
        # So that the answer does not count for arguments that someone edits meanwhile.
        seen = f"--revision {question.revision} " if question.form and question.options else ""
        fields = [f"{name}=…" for name in (question.form or {}).get("properties", {})]
        for answer in [shlex.quote(option) for option in question.options] or [" ".join(fields)]:
            print_line(f"  sayso answer {question.id} {seen}{answer}")


def _print_aftermath(run: RunDetails) -> None:
    """What its result does not tell."""
    for edit in run.edits:
        print_line(f"Edited: {edit.name} from {as_text(edit.before)} to {as_text(edit.after)}")
    for failure in run.failures:
        print_line((f"Failed: {failure}", "red"))
    if run.failed_calls > len(run.failures) and not run.error:
        print_line((f"Calls that failed: {run.failed_calls}. See: sayso show {run.id}", "red"))
    for step in run.cleanup:
        print_line(f"Clean-up: {step.title} {step.status}. {step.text}".rstrip())


def print_trace(told: list[Line]) -> None:
    for line in told:
        label = ("  " * line.depth + line.label, _STYLES.get(line.type, "bold"))
        print_line((readable(line.at) + "  ", "dim"), label, f"  {line.text}")
