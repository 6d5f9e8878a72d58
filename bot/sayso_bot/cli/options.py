"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from sayso.errors import Invalid

ConfigFolder = Annotated[
    Path | None,
    typer.Option(
        "--config", metavar="DIR", help="The configuration folder (SAYSO_CONFIG, or config)."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Org = Annotated[str, typer.Option(help="The org to act in.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="Its id, or the beginning of it.")]
Values = Annotated[list[str] | None, typer.Argument(metavar="[key=value ...]")]


def assignments(words: list[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for word in words or []:
        key, equals, value = word.partition("=")
        if not equals or not key:
            raise Invalid(f"{word!r} is not key=value. Put quotes around a value that has spaces.")
        if key in pairs:
            raise Invalid(f"{key} is given twice. Keep one.")
        if value.startswith(("“", "‘")):
            raise Invalid(f"The value of {key} has curly quotes. Use straight ones.")
        pairs[key] = value
    return pairs
