"""The wire format of the Responses API, which OpenAI's newest models need for tools."""

from collections.abc import Iterator

from sayso.actions.models.base import Completion, Prompt
from sayso.base.values import JsonObject, as_text
from sayso.records.transcript import Message, Reply, ToolCall


def request(prompt: Prompt) -> JsonObject:
    body: JsonObject = {
        "input": [item for message in prompt.messages for item in _items(message)],
        # The journal is the only history, since a pause can outlast whatever the provider keeps.
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }
    if prompt.tools:
        body["tools"] = [{"type": "function", "strict": False, **t.offer()} for t in prompt.tools]
    return body


def _items(message: Message) -> Iterator[JsonObject]:
    if message.role == "tool":
        yield {"type": "function_call_output", "call_id": message.call_id, "output": message.text}
        return
    if message.text or message.calls:
        yield from message.extra.get("reasoning", [])
    if message.text:
        yield {"role": message.role, "content": message.text}
    for call in message.calls:
        yield {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments,
        }


def completion(body: JsonObject) -> Completion:
    output, usage = body["output"], body.get("usage") or {}
    parts = [part for item in output if item["type"] == "message" for part in item["content"]]
    reasoning = [i for i in output if i["type"] == "reasoning" and i.get("encrypted_content")]
    reply = Reply(
        text="".join(part.get("text") or part.get("refusal") or "" for part in parts),
        calls=[_call(item) for item in output if item["type"] == "function_call"],
        extra={"reasoning": reasoning} if reasoning else {},
    )
    stopped_by = (body.get("incomplete_details") or {}).get("reason")
    if stopped_by == "content_filter" or any(part["type"] == "refusal" for part in parts):
        reply.finish = "refused"
    elif body.get("status") == "incomplete":
        reply.finish = "cut_off"
    tokens = (int(usage.get(key) or 0) for key in ("input_tokens", "output_tokens"))
    return Completion(reply, *tokens)


def _call(item: JsonObject) -> ToolCall:
    return ToolCall(
        id=str(item.get("call_id") or ""),
        name=str(item.get("name") or ""),
        arguments=as_text(item.get("arguments") or ""),
    )
