"""`sayso grants`."""

from typing import TYPE_CHECKING

import typer

from sayso_bot.cli.options import AsJson

if TYPE_CHECKING:
    from sayso.interface import Engine

app = typer.Typer(help="List the live grants, or revoke one.")


@app.callback(invoke_without_command=True)
def list_grants(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand:
        return
    from sayso.base.clock import readable
    from sayso.interface import GrantView
    from sayso.policies.grants import describe, usage
    from sayso_bot.cli.printing import print_json, print_line
    from sayso_bot.cli.session import terminal, with_database

    async def show(engine: "Engine") -> None:
        live = await terminal(engine).grants.live()
        if as_json:
            return print_json([GrantView.of(each) for each in live])
        for grant in live:
            givers = " and ".join(each.name for each in GrantView.of(grant).given_by)
            state = f"  from {givers}, until {readable(grant.until)} UTC, {usage(grant)}"
            print_line((grant.id, "bold"), state)
            print_line(f"  {describe(grant)}")
        return None if live else print("No live grants.")

    with_database(show, existing=True)


@app.command()
def revoke(grant: str) -> None:
    """End a grant at once, so that its calls are asked about again."""
    from sayso.policies.grants import usage
    from sayso_bot.cli.session import terminal, with_database

    ended = with_database(lambda engine: terminal(engine).grants.revoke(grant), existing=True)
    print(f"{ended.id} has ended, with {usage(ended)}. {ended.ended}")
