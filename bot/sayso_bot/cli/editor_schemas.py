"""JSON Schema of the configuration files, made from the models that validate them."""

import json
from pathlib import Path
from typing import Any, Union

from pydantic import TypeAdapter

from sayso.actions.registry import KINDS as ACTION_KINDS
from sayso.actions.registry import SOURCES
from sayso.base.values import JsonObject
from sayso.config.settings import Settings
from sayso.kinds.registry import KINDS


def schemas() -> dict[str, JsonObject]:
    in_files = [kind for name, kind in ACTION_KINDS.items() if name != "python"]
    written: dict[str, Any] = {
        "sayso": Settings,
        "action": Union[*in_files, *SOURCES.values()],
        "definition": Union[*KINDS.values()],
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {name: dialect | TypeAdapter(type).json_schema() for name, type in written.items()}


def write(config: Path) -> list[Path]:
    (folder := config / "schemas").mkdir(exist_ok=True)
    paths = {folder / f"{name}.json": schema for name, schema in schemas().items()}
    for path, schema in paths.items():
        path.write_text(json.dumps(schema, indent=1) + "\n", encoding="utf-8")
    return list(paths)
