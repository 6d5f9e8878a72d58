"""Commands for API keys and secrets."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from sayso_bot.cli.options import AsJson, ConfigFolder, Org

if TYPE_CHECKING:
    from sayso.interface import Engine

keys = typer.Typer(help="Create, list, resume and revoke API keys.", no_args_is_help=True)
secrets = typer.Typer(
    help="Set, list and delete secrets, and change their key.", no_args_is_help=True
)


@keys.command("create")
def create_key(
    name: str,
    scope: Annotated[list[str], typer.Option(help="run, read, answer or admin. Repeatable.")],
    org: Org = "default",
    user: Annotated[str | None, typer.Option(metavar="U…", help="Act as this Slack user.")] = None,
    workflow: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this definition. Repeatable.")
    ] = None,
    policy: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Ask only under this. Repeatable.")
    ] = None,
    action: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="May use these outside a definition. Repeatable."),
    ] = None,
    config: ConfigFolder = None,
) -> None:
    """Print a new key. It cannot be shown again."""
    from sayso.base.specs import parse
    from sayso.interface import Key
    from sayso_bot.cli.session import terminal, with_engine

    scopes = [each.strip().lower() for given in scope for each in given.split(",")]
    given = {"scopes": scopes, "org": org, "user": user, "workflows": workflow or []}
    key = parse(Key, {"name": name, "policies": policy or [], "actions": action or [], **given})
    print(with_engine(config, lambda engine: terminal(engine).keys.create(key)))


@keys.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """List the keys."""
    from sayso_bot.cli.printing import print_json, print_table
    from sayso_bot.cli.session import terminal, with_database

    async def show(engine: "Engine") -> None:
        if as_json:
            return print_json(terminal(engine).keys.all())
        rows = (
            [
                key.name + " (suspended)" * key.suspended,
                key.org,
                ", ".join(key.scopes),
                key.user or "",
                ", ".join([*key.workflows, *key.policies]),
                "all" if key.has("admin") else ", ".join(key.actions),
            ]
            for key in terminal(engine).keys.all()
        )
        return print_table(
            ["Name", "Org", "Scopes", "Acts as", "Only", "Actions"], rows, "No keys."
        )

    with_database(show)


@keys.command("resume")
def resume_keys(names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
    """Make keys work again that a restore has suspended."""
    from sayso_bot.cli.session import terminal, with_database

    async def resume(engine: "Engine") -> None:
        for name in names:
            await terminal(engine).keys.resume(name)
            print(f"Resumed {name}.")

    with_database(resume)


@keys.command("revoke")
def revoke_key(name: str) -> None:
    """Make a key stop working, at once."""
    from sayso_bot.cli.session import terminal, with_database

    with_database(lambda engine: terminal(engine).keys.revoke(name))
    print(f"Revoked {name}.")


@secrets.command("set")
def set_secret(
    key: str,
    value: Annotated[
        str | None, typer.Argument(help="Leave it out to be asked, or to pipe it in.")
    ] = None,
    org: Org = "default",
) -> None:
    """Store a secret, encrypted."""
    from sayso_bot.cli.session import terminal, with_database

    if value is None and sys.stdin.isatty():
        value = typer.prompt(key, hide_input=True)
    text = sys.stdin.read().strip("\ufeff\r\n") if value is None else value
    stored = with_database(lambda engine: terminal(engine, org).secrets.set(key, text))
    print(f"Stored. Use it in an action as orgconfig:{stored}")


@secrets.command("list")
def list_secrets(org: Org = "default") -> None:
    """List the names of secrets."""
    from sayso_bot.cli.session import terminal, with_database

    async def show(engine: "Engine") -> None:
        print("\n".join(sorted(terminal(engine, org).secrets.stamps())) or "No secrets.")

    with_database(show)


@secrets.command("delete")
def delete_secret(key: str, org: Org = "default") -> None:
    """Delete a secret."""
    from sayso_bot.cli.session import terminal, with_database

    with_database(lambda engine: terminal(engine, org).secrets.delete(key))
    print(f"Deleted {key}.")


@secrets.command("rotate")
def rotate_secrets() -> None:
    """Encrypt every secret under a new SAYSO_SECRET_KEY. Stop the service first."""
    from sayso_bot.cli.secret_key import rotate

    print(rotate())
