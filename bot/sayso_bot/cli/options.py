"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sayso.base.clock import parse_duration

ConfigFolder = Annotated[
    Path | None,
    typer.Option(
        "--config", metavar="DIR", help="The configuration folder (SAYSO_CONFIG, or config)."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Org = Annotated[str, typer.Option(help="The org to act in.")]
Moment = Annotated[str | None, typer.Option(help="A day (UTC), a time with a zone, or 7d.")]
RequestedBy = Annotated[
    str | None, typer.Option(metavar="USER", help="Who asked for it, and so cannot answer.")
]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="Its id, or the beginning of it.")]
Values = Annotated[list[str] | None, typer.Argument(metavar="key=value", help="Its input.")]


def duration_option(help: str) -> Any:
    def check(text: str | None) -> str | None:
        try:
            if text is not None:
                parse_duration(text)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None
        return text

    return typer.Option(metavar="DURATION", callback=check, help=help)


def assignments(words: list[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for word in words or []:
        key, equals, value = word.partition("=")
        if not equals or not key:
            raise typer.BadParameter(
                f"{word!r} is not key=value. Put quotes around a value that has spaces."
            )
        if key in pairs:
            raise typer.BadParameter(f"{key} is given twice. Keep one.")
        if value.startswith(("“", "‘")):
            raise typer.BadParameter(f"The value of {key} has curly quotes. Use straight ones.")
        pairs[key] = value
    return pairs
