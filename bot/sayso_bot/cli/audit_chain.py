"""Commands about the audit's hash chain: `sayso audit head`, `verify` and `export`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayso_bot.cli.options import AsJson
from sayso_bot.cli.progress import counting

if TYPE_CHECKING:
    from sayso.interface import Engine, Session
    from sayso.records.audit_chain import Head, Verdict

app = typer.Typer()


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
