"""The `sayso` command. Its commands are listed in `app.py`."""

import sys


def main() -> None:
    # A hook runs before each of an agent's tool calls, so it cannot wait for Typer to load.
    if sys.argv[1:2] == ["hook"]:
        from sayso_bot.cli.hook.command import run_hook

        sys.exit(run_hook(sys.argv[2:]))
    from sayso_bot.cli.app import run

    run()
