"""A server's tools and results, as sayso keeps them."""

import mimetypes

from mcp import types

from sayso.base.errors import ActionFailed
from sayso.base.files import CONTENT
from sayso.base.values import Json, JsonObject, dumps, loads
from sayso.language.schemas import KEYWORDS


def offer_of(tool: types.Tool) -> JsonObject:
    hints = tool.annotations or types.ToolAnnotations()
    offer = {
        "description": tool.description or tool.title or "",
        "parameters": _parameters(tool.input_schema),
        "read_only": bool(hints.read_only_hint),
        "annotations": hints.model_dump(by_alias=True, exclude_none=True),
        "returns": tool.output_schema,
    }
    return {key: value for key, value in offer.items() if value not in (None, {})}


def _parameters(schema: JsonObject) -> JsonObject:
    """Without the keywords that restrict nothing, and which an action takes for mistakes."""
    if "definitions" in schema:
        schema = loads(dumps(schema).replace('"$ref":"#/definitions/', '"$ref":"#/$defs/'))
        schema["$defs"] = schema["definitions"] | schema.get("$defs", {})
    return {key: value for key, value in schema.items() if key in KEYWORDS and key != "$schema"}


def result_of(result: types.CallToolResult) -> Json:
    texts, files = [], list[JsonObject]()
    for block in result.content:
        part = block.resource if isinstance(block, types.EmbeddedResource) else block
        if isinstance(part, types.TextContent | types.TextResourceContents):
            texts.append(part.text)
        elif isinstance(part, types.ResourceLink):
            texts.append(f"{part.name}: {part.uri}")
        else:
            content = part.blob if isinstance(part, types.BlobResourceContents) else part.data
            kind = part.mime_type or "application/octet-stream"
            name = f"file-{len(files) + 1}{mimetypes.guess_extension(kind) or ''}"
            files.append({"filename": name, "content_type": kind, CONTENT: content})
    text, structured = "\n".join(texts), result.structured_content
    if result.is_error:
        raise ActionFailed(text or dumps(structured or "The tool failed, and gave no reason."))
    value = text if structured is None else structured
    return {"result": value, "files": files} if files else value
