"""The starter configuration, which `sayso init` writes and the demo runs."""

import json
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

from sayso.base.limits import Limits
from sayso.base.values import JsonObject
from sayso.config.documents import Document

_HERE = Path(__file__).parent


def folder() -> Path:
    """Inside a wheel it is packed beside this file. In a checkout it is `config/`."""
    packed = _HERE / "starter_config"
    return packed if packed.is_dir() else _HERE.parents[1] / "config"


@cache
def manifest() -> JsonObject:
    found: JsonObject = Document(folder() / "slack-manifest.yaml").read(Limits())
    return found


def create_app_link() -> str:
    written = json.dumps(manifest(), separators=(",", ":"))
    return "https://api.slack.com/apps?" + urlencode({"new_app": 1, "manifest_json": written})
