"""Accepts or refuses Block Kit as Slack would."""

import copy
import json
import secrets
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import ValidationError

from ..protocol import Json, SlackError, length
from .blocks import HomeLayout, Layout, MessageLayout, ModalLayout

# Slack publishes no figure for this; refusals have been reported from about 11,300.
MESSAGE_CHARACTERS = 11_000
VIEW_BYTES = 250_000


def accept_blocks(blocks: Any) -> list[Json]:
    """Return the blocks of a message as Slack would store them."""
    blocks = _decoded(blocks)
    if not isinstance(blocks, list):
        raise SlackError("invalid_blocks_format", "blocks must be an array")
    _check(MessageLayout, {"blocks": blocks}, "invalid_blocks", "")
    if (size := length(_serialized(blocks))) > MESSAGE_CHARACTERS:
        raise SlackError("msg_blocks_too_long", f"{size} characters, over {MESSAGE_CHARACTERS}")
    return _with_ids(blocks)


def accept_view(view: Any, type: Literal["modal", "home"]) -> Json:
    """Return a view as Slack would store it."""
    view = _decoded(view)
    _check(ModalLayout if type == "modal" else HomeLayout, view, "invalid_arguments", "/view")
    if len(_serialized(view).encode(errors="replace")) > VIEW_BYTES:
        raise SlackError("view_too_large")
    return {**view, "blocks": _with_ids(view["blocks"])}


def controls(blocks: list[Json]) -> Iterator[tuple[Json, Json]]:
    """Every element that a person can press or fill in, with its block."""
    for block in blocks:
        if block["type"] == "actions":
            yield from ((block, element) for element in block["elements"])
        elif element := block.get("accessory") or block.get("element"):
            yield block, element


def has_file_input(view: Any) -> bool:
    return '"type":"file_input"' in _serialized(_decoded(view))


def _decoded(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return None


def _serialized(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _check(layout: type[Layout], value: Any, error: str, root: str) -> None:
    problems = [f"must not be null [json-pointer:{at}]" for at in _nulls(value, root)]
    try:
        layout.model_validate(value)
    except ValidationError as invalid:
        for problem in invalid.errors():
            message = problem["msg"].removeprefix("Value error, ")
            problems.append(f"{message} [json-pointer:{root}{_pointer(value, problem['loc'])}]")
    if problems:
        raise SlackError(error, *problems)


def _nulls(value: Any, at: str) -> Iterator[str]:
    """Slack wants an unused field left out, and refuses a null in its place."""
    if value is None:
        yield at
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _nulls(child, f"{at}/{key}")


def _pointer(value: Any, location: Sequence[str | int]) -> str:
    """Turn pydantic's location, which also names each union's branch, into a path in the JSON."""
    path, tag = "", None
    for step in location:
        if step == tag:
            tag = None
        elif isinstance(value, dict | list):
            path += f"/{step}"
            value = value.get(step) if isinstance(value, dict) else value[int(step)]
            tag = value.get("type") if isinstance(value, dict) else None
    return path


def _with_ids(blocks: list[Json]) -> list[Json]:
    blocks = copy.deepcopy(blocks)
    for block in blocks:
        block.setdefault("block_id", secrets.token_hex(4))
    for _, element in controls(blocks):
        element.setdefault("action_id", secrets.token_hex(4))
    return blocks
