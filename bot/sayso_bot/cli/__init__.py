"""The `sayso` command. Its commands are listed in `app.py`."""


def main() -> None:
    from sayso_bot.cli.app import run

    run()
