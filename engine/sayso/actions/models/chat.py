"""The wire format of Chat Completions, which OpenAI and compatible servers speak."""

from sayso.actions.models import answers, failures
from sayso.actions.models.base import Completion, Prompt, token_count
from sayso.base.values import JsonObject, as_text
from sayso.records.transcript import Message, Reply, ToolCall

# Some servers refuse a history from which these fields of their own replies are missing.
_ECHOED = ("reasoning_content", "reasoning_details", "extra_content")


def request(prompt: Prompt) -> JsonObject:
    body: JsonObject = {"messages": [_message(each) for each in prompt.messages]}
    if prompt.tools:
        body["tools"] = [{"type": "function", "function": t.offer()} for t in prompt.tools]
    return body


def _message(message: Message) -> JsonObject:
    body: JsonObject = {"role": message.role, "content": message.text}
    if message.call_id:
        body["tool_call_id"] = message.call_id
    echoed = message.extra.get("calls", [])
    if message.calls:
        body["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
                **(echoed[index] if index < len(echoed) else {}),
            }
            for index, call in enumerate(message.calls)
        ]
    return body | _echoed(message.extra)


def completion(body: JsonObject) -> Completion:
    choice, usage = body["choices"][0], body.get("usage") or {}
    if choice.get("error"):
        raise failures.failure(choice["error"])
    finish = str(choice.get("finish_reason")).lower()
    if finish in ("error", "abort", "network_error", "insufficient_system_resource"):
        raise failures.broken_off(finish)
    message = choice["message"]
    calls = message.get("tool_calls") or []
    extra = _echoed(message)
    if any(echoed := [_echoed(call) for call in calls]):
        extra["calls"] = echoed
    refusal = message.get("refusal") or answers.refusal(message.get("content"))
    text = as_text(refusal or answers.answer(message.get("content")))
    reply = Reply(text=text, calls=[_call(each) for each in calls], extra=extra)
    if refusal or finish == "content_filter":
        reply.finish = "refused"
    elif finish in ("length", "model_length", "max_tokens"):
        reply.finish = "cut_off"
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    counts = (usage.get("prompt_tokens"), usage.get("completion_tokens"), cached)
    sent, written, reused = map(token_count, counts)
    return Completion(reply, sent, written, reused)


def _call(call: JsonObject) -> ToolCall:
    function = call.get("function") or {}
    return ToolCall(
        id=str(call.get("id") or ""),
        name=str(function.get("name") or ""),
        arguments=as_text(function.get("arguments") or ""),
    )


def _echoed(fields: JsonObject) -> JsonObject:
    return {key: fields[key] for key in _ECHOED if fields.get(key)}
