"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ConfigFolder = Annotated[
    Path | None,
    typer.Option(
        "--config", metavar="DIR", help="The configuration folder (SAYSO_CONFIG, or config)."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
