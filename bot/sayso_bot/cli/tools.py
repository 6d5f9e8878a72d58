"""Commands for actions and their sources: `tools` and `tools sync`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sayso_bot.cli.options import AsJson, ConfigFolder

if TYPE_CHECKING:
    from sayso.base.values import Json

app = typer.Typer()


@app.callback(invoke_without_command=True)
def list_tools(context: typer.Context, config: ConfigFolder = None, json: AsJson = False) -> None:
    """List every action with its gate. `tools sync` fetches those of MCP servers and APIs."""
    if context.invoked_subcommand:
        context.obj = config
        return
    from sayso.base.values import shorten
    from sayso.interface import Engine
    from sayso_bot.cli.printing import print_json, print_table
    from sayso_bot.cli.session import terminal, with_engine

    async def show(engine: Engine) -> None:
        actions = terminal(engine).actions
        every = {name: actions.source(name) for name in sorted(actions.stamps())}
        rows = [
            [name, gate, each.get("description") or ""]
            for name, each in (every | actions.host_rules()).items()
            for gate in ["refused" if each.get("hidden") else _gate(each.get("approval"))]
        ]
        if json:
            print_json([dict(zip(("name", "gate", "description"), x, strict=True)) for x in rows])
        else:
            brief = ([name, gate, shorten(" ".join(text.split()), 60)] for name, gate, text in rows)
            print_table(["Action", "Gate", "Description"], brief, "No actions.")

    with_engine(config, show)


def _gate(written: "Json") -> str:
    if isinstance(written, list):
        return " or ".join(dict.fromkeys(tier["policy"] for tier in written))
    return "default" if written is True else written or "none"


@app.command()
def sync(
    context: typer.Context,
    sources: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...")] = None,
    config: ConfigFolder = None,
) -> None:
    """Write what each source offers into the configuration, and print what changed."""
    from sayso.config.config import Config
    from sayso_bot.cli.printing import print_line
    from sayso_bot.cli.session import with_engine
    from sayso_bot.environment import Environment

    folder = Environment.read(config or context.obj).sayso_config
    results = with_engine(
        folder, lambda engine: engine.maintenance.sync_tools(folder, sources or []), reads=True
    )
    if not results:
        print(f"No file in {folder / 'actions'} has `kind: mcp` or `kind: openapi`.")
    for each in results:
        if each.error:
            print_line((f"{each.source}: not synced. ", "red"), each.error)
            continue
        same = "" if each.added or each.changed or each.removed else ", unchanged"
        print_line((each.source, "bold"), f": {each.total:,} tool{'s' * (each.total != 1)}{same}")
        for tool in each.added:
            print_line(("  added    ", "green"), tool)
        for tool, parts in each.changed.items():
            print_line(("  changed  ", "yellow"), f"{tool} ({', '.join(parts)})")
        for tool in each.removed:
            print_line(("  removed  ", "red"), tool)
        for tool, reason in each.left_out.items():
            print_line(("  left out ", "red"), f"{tool}: {reason}")
    if any(each.error for each in results):
        raise typer.Exit(1)
    Config.load(folder)  # A tool that is gone may still be named somewhere.
