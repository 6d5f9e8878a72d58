"""`sayso audit`, and the commands about its hash chain: `head`, `verify` and `export`."""

import csv
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayso.base.errors import Invalid
from sayso_bot.cli.options import AsJson, Moment
from sayso_bot.cli.progress import counting

if TYPE_CHECKING:
    from sayso.interface import Engine, Session
    from sayso.records.audit_chain import Head, Verdict
    from sayso.records.views import AuditView

app = typer.Typer()


@app.callback(invoke_without_command=True)
def audit(
    context: typer.Context,
    since: Moment = None,
    until: Moment = None,
    run: Annotated[str | None, typer.Option(help="Only this run, with its children.")] = None,
    org: Annotated[str | None, typer.Option(help="Only this org.")] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Print who was asked what, and what they answered, oldest first."""
    if command := context.invoked_subcommand:
        if any(context.params.values()):
            raise Invalid(f"`audit {command}` covers the whole audit. Put no option before it.")
        return
    from sayso.base.values import dumps
    from sayso.interface import AuditQuery
    from sayso_bot import audit_csv
    from sayso_bot.cli.session import terminal, with_database

    async def show(engine: "Engine") -> None:
        query = AuditQuery(since=since, until=until, run=run)
        found = terminal(engine, org or "default").audit(query, every_org=not org)
        count, writer = 0, csv.writer(sys.stdout)
        if as_csv:
            writer.writerow(audit_csv.HEADINGS)
        async for entry in found:
            if as_csv:
                writer.writerow(audit_csv.row(entry))
            elif as_json:
                print("," if count else "[", dumps(entry))
            else:
                _print(entry)
            count += 1
        if as_json or not (count or as_csv):
            print(("]" if count else "[]") if as_json else "No entries.")

    if as_json and as_csv:
        raise Invalid("Choose --json or --csv.")
    with_database(show, existing=True)


def _print(entry: "AuditView") -> None:
    from sayso.base.clock import parse_moment, readable
    from sayso.base.values import as_text
    from sayso_bot.cli.printing import print_line

    by = f"{entry.who} ({entry.route})  " if entry.who else ""
    by += f"policy={entry.policy}  " if entry.policy else ""
    said = "  ".join(
        f"{key}={as_text(value)}" for key, value in entry.data.items() if value is not None
    )
    print_line(
        (readable(parse_moment(entry.at)) + "  ", "dim"),
        (f"{entry.type:<11}", "bold"),
        f" {entry.root_id or '':<16}  {by}",
        " ".join(said.splitlines()),
    )


@app.command()
def head(as_json: AsJson = False) -> None:
    """Print the head of the hash chain. Keep it outside the database."""
    from sayso_bot.cli.printing import print_json
    from sayso_bot.cli.session import terminal, with_database

    found = with_database(lambda engine: _seal(terminal(engine)), existing=True)
    if as_json:
        print_json({"head": str(found)})
    else:
        print(found)


@app.command()
def verify(
    head: Annotated[
        str | None, typer.Option("--head", metavar="HEAD", help="A head that you kept earlier.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="Verify this export. No database is opened.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Exit 1, and name the first entry, if any was changed, removed or inserted."""
    from sayso.records.audit_chain import Head
    from sayso_bot.cli.printing import print_json

    kept = None if head is None else Head.parse(head)
    verdict = _verify_file(file, kept) if file else _verify_database(kept)
    if as_json:
        print_json({"ok": not verdict.fault, **verdict.to_json(), "head": str(verdict.head)})
    elif verdict.fault:
        print(f"The audit does not verify. {verdict.fault.text}")
    else:
        print(f"The audit verifies. Entries: {verdict.entries:,}. Head: {verdict.head}")
        print(
            f"It is unchanged up to entry {kept.id}, where the head that you gave was taken."
            if kept
            else "Only --head, with a head kept earlier, shows a rewritten or shortened chain."
        )
    raise typer.Exit(1 if verdict.fault else 0)


@app.command()
def export() -> None:
    """Print every entry with its hash, as JSON lines that `verify --file` checks."""
    from sayso_bot.cli.session import terminal, with_database

    async def write(engine: "Engine") -> None:
        await _seal(me := terminal(engine))
        with counting("Exporting the audit") as progress:
            async for page in me.audit_chain.export():
                sys.stdout.buffer.write(b"".join(link.line() for link in page))
                progress(len(page))

    with_database(write, existing=True)


async def _seal(me: "Session") -> "Head":
    with counting("Sealing the audit") as progress:
        return await me.audit_chain.seal(progress)


def _verify_database(kept: "Head | None") -> "Verdict":
    from sayso_bot.cli.session import terminal, with_database

    async def check(engine: "Engine") -> "Verdict":
        await _seal(me := terminal(engine))
        with counting("Verifying the audit") as progress:
            return await me.audit_chain.verify(kept, progress)

    return with_database(check, existing=True)


def _verify_file(file: Path, kept: "Head | None") -> "Verdict":
    from sayso.records.audit_chain import verify_export

    with file.open("rb") as lines, counting("Verifying the export") as progress:
        return verify_export(_counted(lines, progress), kept)


def _counted(lines: Iterable[bytes], progress: Callable[[int], None]) -> Iterator[bytes]:
    for number, line in enumerate(lines, 1):
        if number % 1_000 == 0:
            progress(1_000)
        yield line
