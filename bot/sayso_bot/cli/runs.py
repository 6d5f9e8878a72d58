"""Commands that operate on runs: run, runs, show, answer, cancel and retry."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayso.base.errors import Refused, TooLate
from sayso_bot.cli.options import AsJson, ConfigFolder, Org, RequestedBy, RunId, Values, assignments
from sayso_bot.cli.progress import counting

if TYPE_CHECKING:
    from sayso.interface import Engine, Session
    from sayso.records.questions import Question
    from sayso.records.runs import Run
    from sayso.records.views import RunDetails, RunOutcome

app = typer.Typer()

Wait = Annotated[bool, typer.Option(help="Wait until it ends, through its questions.")]

_LONGEST_WAIT = 30
_STARTED = "When it started: a day (UTC), a time with a zone, or 7d."


@app.command()
def run(
    name: Annotated[str, typer.Argument(metavar="NAME|FILE.sns")],
    values: Values = None,
    requested_by: RequestedBy = None,
    wait: Wait = False,
    org: Org = "default",
    as_json: AsJson = False,
    config: ConfigFolder = None,
) -> None:
    """Start a run, and follow it until it ends or needs a person. FILE.sns runs right here.

    A table is given as a CSV or XLSX file: rows=@invoices.csv.

    Exits 1 if it did not do all its work, as after a denial or a call that failed.
    """
    if name.lower().endswith(".sns"):
        from sayso_bot.cli.script import run_file

        return run_file(Path(name), assignments(values))

    from sayso_bot.cli import inputs
    from sayso_bot.cli.session import terminal, with_engine

    async def start(engine: "Engine") -> "RunDetails":
        me = terminal(engine, org)
        schema = (await me.definitions.to_start(name)).inputs
        given = await inputs.read(assignments(values), schema, engine.settings.limits)
        started = await me.runs.start(name, given, requested_by=requested_by)
        return await _follow(engine, started.id, to_the_end=wait)

    return _print_and_exit(with_engine(config, start, people=True), as_json)


@app.command()
def runs(
    search: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Words of its input, questions or result.")
    ] = None,
    workflow: Annotated[
        str | None, typer.Option("--workflow", "--definition", metavar="NAME", help="Of any kind.")
    ] = None,
    status: Annotated[str | None, typer.Option(help="As listed, such as waiting.")] = None,
    requester: Annotated[str | None, typer.Option(metavar="USER", help="Who asked for it.")] = None,
    approver: Annotated[str | None, typer.Option(metavar="USER", help="Who answered it.")] = None,
    since: Annotated[str | None, typer.Option(help=_STARTED)] = None,
    until: Annotated[str | None, typer.Option(help=_STARTED)] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000)] = 20,
    org: Org = "default",
    as_json: AsJson = False,
    config: ConfigFolder = None,
) -> None:
    """List or search runs, newest first."""
    from sayso.base.clock import parse_moment, readable
    from sayso.base.masking import for_display
    from sayso.base.principals import is_email
    from sayso.base.specs import parse
    from sayso.interface import RunFilter
    from sayso.interface.views import RunSearch
    from sayso_bot.cli.printing import print_json, print_table
    from sayso_bot.cli.session import terminal, with_engine

    people = {"requester": requester, "approver": approver}
    given = {"search": search, "workflow": workflow, "status": status}
    asked = parse(RunSearch, given | people | {"since": since, "until": until})

    async def read(engine: "Engine") -> list["RunOutcome"]:
        me = terminal(engine, org)
        if asked.needs_index:
            with counting("Indexing", "runs") as progress:
                await engine.maintenance.index(progress)
        found = await me.runs.search(asked, RunFilter(org), limit)
        return await asyncio.gather(*map(me.runs.view, found))

    by_address = any(is_email(each or "") for each in people.values())
    found = with_engine(config, read, people=by_address, reads=True)
    if as_json:
        return print_json([for_display(each.model_dump()) for each in found])
    rows = (
        [
            each.id,
            each.name,
            each.phase,
            each.requested_by.name,
            readable(parse_moment(each.created_at)),
        ]
        for each in found
    )
    return print_table(["Run", "Name", "Status", "Started by", "At (UTC)"], rows, "No runs.")


@app.command()
def show(run: RunId, as_json: AsJson = False, config: ConfigFolder = None) -> None:
    """Show a run's trace: what was thought, called and decided."""
    from sayso.base.masking import for_display
    from sayso.interface import Line
    from sayso.records.spending import Spending
    from sayso_bot.cli.printing import print_json, print_run, print_trace
    from sayso_bot.cli.session import terminal, with_engine

    async def read(engine: "Engine") -> tuple["RunDetails", list[Line], Spending]:
        me = terminal(engine)
        found = await me.runs.find(run)
        spent = await me.usage.of_run(found)
        return await me.runs.details(found), await me.runs.trace(found), spent

    details, lines, spent = with_engine(config, read, reads=True)
    if as_json:
        shown = for_display(details.model_dump())
        return print_json(shown | {"trace": lines, "usage": spent.to_json()})
    print_trace(lines)
    print()
    return print_run(details)


@app.command()
def answer(
    id: Annotated[str, typer.Argument(metavar="QUESTION|RUN")],
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORDS", help="An option, then any key=value.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="A comment, or a reply in words.")] = None,
    confirm: Annotated[bool, typer.Option("--confirm", help="Where the policy asks.")] = False,
    revision: Annotated[
        int | None, typer.Option(help="Refuse if it was edited after this one.")
    ] = None,
    user: Annotated[
        str | None, typer.Option(metavar="U…", help="Answer as this Slack user, not as key:cli.")
    ] = None,
    as_json: AsJson = False,
    config: ConfigFolder = None,
) -> None:
    """Answer a question, if its policy allows it. Values fill in a form or edit a call."""
    from sayso.language.schemas import from_typed
    from sayso.policies.approvers import NotAnApprover
    from sayso_bot.cli.session import terminal, with_engine

    async def give(engine: "Engine") -> "RunDetails":
        me = terminal(engine, user=user)
        question, given = await _question(me, id), words or []
        is_option = given and ("=" not in given[0] or given[0] in question.ask.options)
        option, pairs = (given[0], given[1:]) if is_option else (None, given)
        data = from_typed(assignments(pairs), question.ask.form) if pairs else None
        try:
            await me.questions.answer(
                question.id,
                option=option,
                text=text,
                confirmed=confirm,
                revision=revision,
                data=data,
            )
        except NotAnApprover as error:
            raise Refused(
                f"{error} The terminal answers as key:cli, or as the Slack user given to --user. "
                "List one of them in the policy's approvers."
            ) from None
        return await _follow(engine, question.root_id)

    _print(with_engine(config, give, people=True), as_json)


@app.command()
def cancel(run: RunId, as_json: AsJson = False, config: ConfigFolder = None) -> None:
    """Cancel a run. Its clean-up steps still run."""
    from sayso_bot.cli.session import terminal, with_engine

    async def stop(engine: "Engine") -> "RunDetails":
        me = terminal(engine)
        found = await me.runs.find(run)
        await me.runs.cancel(found.id)
        return await _follow(engine, found.id, to_the_end=True, timeout=_LONGEST_WAIT)

    _print(with_engine(config, stop, people=True), as_json)


@app.command()
def retry(
    run: RunId,
    wait: Wait = False,
    as_json: AsJson = False,
    config: ConfigFolder = None,
) -> None:
    """Take a failed run up again, as a new run. Nothing that succeeded is repeated."""
    from sayso_bot.cli.session import terminal, with_engine

    async def again(engine: "Engine") -> "RunDetails":
        me = terminal(engine)
        started = await me.runs.retry((await me.runs.find(run)).id)
        return await _follow(engine, started.id, to_the_end=wait)

    _print_and_exit(with_engine(config, again, people=True), as_json)


async def _question(me: "Session", id: str) -> "Question":
    if id.lower().startswith("q-"):
        return await me.questions.get(id.lower())
    waiting = await me.runs.open_questions(run := await me.runs.find(id))
    if len(waiting) != 1:
        raise TooLate(f"{run.id} has {len(waiting)} open questions. See: sayso show {run.id}")
    return waiting[0]


async def _follow(
    engine: "Engine", run_id: str, *, to_the_end: bool = False, timeout: float | None = None
) -> "RunDetails":
    from sayso_bot.cli.session import terminal, working

    me = terminal(engine)

    async def at_rest(run: "Run") -> bool | None:
        found = await me.runs.situation(run)
        waits = not to_the_end and (found.waiting or found.delay.until)
        return bool(found.phase.succeeded is not None or found.parked or waits) or None

    async with working(engine) as here:
        if to_the_end:
            await me.runs.wait(run_id, at_rest, timeout)
        elif not here:
            await me.runs.wait(run_id, at_rest, _LONGEST_WAIT)
    return await me.runs.details(await me.runs.get(run_id))


def _print_and_exit(run: "RunDetails", as_json: bool) -> None:
    _print(run, as_json)
    raise typer.Exit(run.succeeded is False or run.parked is not None)


def _print(run: "RunDetails", as_json: bool) -> None:
    from sayso.base.masking import for_display
    from sayso_bot.cli.printing import print_json, print_line, print_run

    if as_json:  # Its result stays whole, since a program waits for that.
        return print_json(for_display(run.model_dump()) | {"result": run.result})
    if run.output:
        print_line(for_display(run.output).rstrip("\n"))
    return print_run(run)
