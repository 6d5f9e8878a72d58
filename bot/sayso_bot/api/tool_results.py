"""What a model is told of its call, as an MCP result."""

from urllib.parse import quote

from mcp.types import (
    AudioContent,
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ImageContent,
    TextContent,
)

from sayso.base.clock import iso
from sayso.base.files import CONTENT, File
from sayso.base.values import Json, JsonObject, as_text
from sayso.records.runs import Run

WAIT = "wait_for_call"

_STALE_SECONDS = 600


def error(text: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=text)], is_error=True)


def pending(run: Run, repeats: str | None) -> CallToolResult:
    state = "is waiting for people" if run.status == "paused" else "has not ended"
    text = (
        f"pending: this call {state}. It has not failed, and once approved it runs by itself. "
        f'To go on waiting, call {WAIT} with {{"id": "{run.id}"}} until it gives the result. '
        "Do not report it as done, and do not try another way."
    )
    if repeats:
        text += (
            f" This same call was already made, as {repeats}, and approvers are told so. If you "
            f"never got that result, read it with {WAIT} and that id, and leave this second call."
        )
    told = {"status": "pending", "id": run.id, "message": text}
    return CallToolResult(content=[TextContent(text=text)], structured_content=told)


def ended(run: Run, now: float) -> CallToolResult:
    kept, notes = run.result or {}, []
    if run.status == "completed":
        result = _of_value(kept["value"])
    else:
        result = error(f"{run.status}: {run.error or 'The call did not go ahead.'}")
    if "edited" in kept:
        notes.append(f"An approver changed the arguments to: {as_text(kept['edited'])}")
    if run.ended_at and now - run.ended_at > _STALE_SECONDS:
        notes.append(
            f"This is the result of your earlier call, which ended at {iso(run.ended_at)}. "
            "Nothing was done just now."
        )
    if notes:
        # Some hosts show a model only the structured result, if there is one.
        if (structured := result.structured_content) is not None:
            result.structured_content = {"result": structured, "notes": notes}
        result.content += [TextContent(text=note) for note in notes]
    return result


def _of_value(value: Json) -> CallToolResult:
    """Files become content of their own, as an MCP tool gave them."""
    value, files = _without_files(value)
    words = [] if files and value == "" else [TextContent(text=as_text(value))]
    return CallToolResult(
        content=[*words, *map(_of_file, files)],
        structured_content=value if isinstance(value, dict) else None,
    )


def _without_files(value: Json) -> tuple[Json, list[JsonObject]]:
    if File.of(value):
        return "", [value]
    match value:
        case {"result": result, "files": [_, *_] as files} if len(value) == 2:
            if all(map(File.of, files)):
                return result, files
    return value, []


def _of_file(file: JsonObject) -> ContentBlock:
    kind, data = file["content_type"], file[CONTENT]
    if kind.startswith("image/"):
        return ImageContent(data=data, mime_type=kind)
    if kind.startswith("audio/"):
        return AudioContent(data=data, mime_type=kind)
    uri = f"sayso:{quote(file['filename'])}"
    return EmbeddedResource(resource=BlobResourceContents(uri=uri, mime_type=kind, blob=data))
