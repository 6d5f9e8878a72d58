"""`sayso triggers`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sayso_bot.cli.options import AsJson, ConfigFolder, Org

if TYPE_CHECKING:
    from sayso.interface import Engine, TriggersView

app = typer.Typer()


@app.command()
def triggers(
    name: Annotated[str | None, typer.Argument(help="Only this definition.")] = None,
    org: Org = "default",
    config: ConfigFolder = None,
    as_json: AsJson = False,
) -> None:
    """List the triggers, and why the last deliveries did or did not start a run."""
    from sayso_bot.cli.printing import print_json, print_line
    from sayso_bot.cli.session import terminal, with_engine

    async def read(engine: "Engine") -> list["TriggersView"]:
        area = terminal(engine, org).triggers
        return [await area.of(name)] if name else await area.all()

    found = with_engine(config, read)
    if as_json:
        return print_json(found)
    for view in found:
        print_line((view.name, "bold"))
        for words in view.triggers or ["It has no triggers."]:
            print_line(f"  {words}")
        for each in view.deliveries:
            details = filter(None, [each.event_id, each.run_id, each.reason])
            print_line(f"    {each.at}  ", (each.outcome, "bold"), "  ", "  ".join(details))
    return None if found else print("No definition has a trigger.")
