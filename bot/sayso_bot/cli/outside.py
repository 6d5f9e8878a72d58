"""Commands that ask through a running service: ask and mcp."""

import asyncio
import signal
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayso.base.errors import Invalid
from sayso.base.values import as_text
from sayso_bot.cli.options import AsJson, RequestedBy, assignments, duration_option

if TYPE_CHECKING:
    from sayso.client import Asked, AsyncClient

app = typer.Typer()

Policy = Annotated[str | None, typer.Option(metavar="NAME", help="Who may answer.")]

# 1 is an error, and 2 a wrong command line.
_STATUSES = {"settled": 3, "expired": 4, "cancelled": 5, "open": 6}
_LARGEST_FILE = 4 * 2**20


@app.command()
def ask(
    question: Annotated[str, typer.Argument(help="What the card asks.")],
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the answer.")] = False,
    policy: Policy = None,
    file: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Show this file, or - for standard input. Repeatable."),
    ] = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="A line on the card. Repeatable.")
    ] = None,
    channel: Annotated[str | None, typer.Option(help="Where the card goes.")] = None,
    requested_by: RequestedBy = None,
    expire_after: Annotated[str | None, duration_option("Give up after this long.")] = None,
    key: Annotated[str | None, typer.Option(help="The same key gives the same question.")] = None,
    as_json: AsJson = False,
) -> None:
    """Ask for approval. Exits 0 if approved, 3 denied, 4 expired, 5 withdrawn, 6 still open."""
    from sayso.base.masking import visible

    fields = assignments(field) | dict(map(_read, dict.fromkeys(file or [])))
    given = {"policy": policy, "channel": channel, "requested_by": requested_by, "fields": fields}
    details = {
        name: value for name, value in (given | {"expire_after": expire_after}).items() if value
    }
    asked, stopped_by = asyncio.run(_ask(_client(patience=10), question, key, details, wait))
    print(as_text(asdict(asked)) if as_json else visible(f"{asked.id}: {asked}"))
    raise typer.Exit(128 + stopped_by if stopped_by else 0 if asked else _STATUSES[asked.status])


async def _ask(
    client: "AsyncClient", question: str, key: str | None, details: Any, wait: bool
) -> tuple["Asked", int]:
    from sayso.client import ServiceError

    loop = asyncio.get_running_loop()
    signals = asyncio.Queue[int]()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, signals.put_nowait, number)
    asked = await client.post(question, key=key, **details)
    if asked.unreachable and asked.status == "open":
        fix = f"Add approvers to the policy {asked.policy}; whoever asked does not count."
        typer.secho(f"Too few people may approve this. {fix}", err=True, fg="yellow")
    if key and asked.status != "open":
        typer.echo("This --key's question has closed already. To ask again, use another.", err=True)
    if not wait or asked.status != "open":
        return asked, 0
    typer.echo(f"Asked {asked.id}, as {asked.run_id}. Waiting for an answer.", err=True)
    waiting, stop = asyncio.create_task(client.wait(asked.id)), asyncio.create_task(signals.get())
    await asyncio.wait([waiting, stop], return_when=asyncio.FIRST_COMPLETED)
    if not stop.done():
        return waiting.result(), 0
    waiting.cancel()
    with suppress(ServiceError):
        asked = await client.withdraw(asked.id)
    return asked, stop.result()


def _read(path: str) -> tuple[str, str]:
    """A field's name and its text."""
    name = "Standard input" if path == "-" else str(Path(path))
    try:
        with open(0 if path == "-" else path, encoding="utf-8-sig", closefd=path != "-") as file:
            text = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise Invalid(f"{name}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Invalid(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    if len(text.encode()) > _LARGEST_FILE:
        raise Invalid(f"{name} is larger than 4 MiB, which nobody can review. Send a summary.")
    if path == "-" and not text.strip():
        raise Invalid("Standard input is empty. Check the command that should have written it.")
    return name, text


def _client(patience: float) -> "AsyncClient":
    from sayso.client import AsyncClient
    from sayso_bot.environment import Environment

    Environment.read()  # For what `.env` says.
    return AsyncClient(patience=patience)


@app.command()
def mcp(policy: Policy = None) -> None:
    """Serve ask_human and the key's actions to an MCP client, on standard input and output."""
    try:
        from sayso_bot.mcp.server import server
    except ModuleNotFoundError:
        raise Invalid("MCP needs its extra. In your clone, run: pip install '.[mcp]'") from None
    server(_client(patience=20), policy).run()
