"""The `sayso` command. Its commands are listed in `app.py`."""

import gc
import os
import sys


def main() -> None:
    # A hook runs before each of an agent's tool calls, so it cannot wait for Typer to load.
    if sys.argv[1:2] == ["hook"]:
        gc.disable()
        from sayso_bot.cli.hook.command import run_hook

        os._exit(run_hook(sys.argv[2:]))  # It has flushed its answer, and a slow exit delays that.
    from sayso_bot.cli.app import run

    run()
