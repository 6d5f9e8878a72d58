"""The wire format of the Responses API, which OpenAI's newest models need for tools."""

from collections.abc import Iterator

from sayso.actions.models import answers, failures
from sayso.actions.models.base import Completion, Prompt, token_count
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
    yield from message.extra.get("reasoning", [])
    if phases := message.extra.get("phases"):
        yield from ({"role": message.role, **each} for each in phases)
    elif message.text:
        yield {"role": message.role, "content": message.text}
    for call in message.calls:
        yield {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments,
        }


def completion(body: JsonObject) -> Completion:
    if body.get("status") in ("failed", "cancelled", "queued", "in_progress"):
        raise failures.broken_off(body["status"])
    output, usage = body["output"], body.get("usage") or {}
    said = [item for item in output if item["type"] == "message"]
    calls = [_call(item) for item in output if item["type"] == "function_call"]
    final = [item for item in said if item.get("phase") != "commentary"]
    # Beside a call, commentary says why it is made. It never stands in for an answer.
    texts = [answers.answer(item["content"]) for item in final or (said if calls else [])]
    refusal = "".join(answers.refusal(item["content"]) for item in said)
    reply = Reply(text=refusal or "\n\n".join(filter(None, texts)), calls=calls)
    if reasoning := [i for i in output if i["type"] == "reasoning" and i.get("encrypted_content")]:
        reply.extra["reasoning"] = reasoning
    if any(item.get("phase") for item in said):
        reply.extra["phases"] = [
            {"content": text, "phase": item.get("phase")}
            for item in said
            if (text := answers.answer(item["content"]))
        ]
    stopped_by = (body.get("incomplete_details") or {}).get("reason")
    if refusal or stopped_by == "content_filter":
        reply.finish = "refused"
    elif body.get("status") == "incomplete":
        reply.finish = "cut_off"
    cached = (usage.get("input_tokens_details") or {}).get("cached_tokens")
    counts = (usage.get("input_tokens"), usage.get("output_tokens"), cached)
    sent, written, reused = map(token_count, counts)
    return Completion(reply, sent, written, reused)


def _call(item: JsonObject) -> ToolCall:
    return ToolCall(
        id=str(item.get("call_id") or ""),
        name=str(item.get("name") or ""),
        arguments=as_text(item.get("arguments") or ""),
    )
