"""Finds the answer in a message's content, where servers mix it with the model's reasoning."""

import re

from sayso.base.values import Json, JsonObject

_REASONING = re.compile(
    r"""\s*(?:
        <(think|thinking|thought|reasoning|seed:think)>.*?(?:</\1>|\Z)
      | \[THINK\].*?(?:\[/THINK\]|\Z)
      | ◁think▷.*?(?:◁/think▷|\Z)
      | <\|channel\|>(?:analysis.*?(?:final<\|message\|>|\Z)|final<\|message\|>)
    )\s*""",
    re.DOTALL | re.VERBOSE,
)
# A chat template may write the opening tag itself. After a space or a quote, it is a mention.
_UNOPENED = re.compile(r"""(?<![ `'"])</think>\s*""")


def parts(content: Json) -> list[JsonObject]:
    listed = content if isinstance(content, list) else [content or ""]
    return [{"text": part} if isinstance(part, str) else part for part in listed]


def refusal(content: Json) -> str:
    return "".join(part.get("refusal") or "" for part in parts(content))


def answer(content: Json) -> str:
    """Reasoning comes first, so a tag further into the text is part of the answer."""
    text = "".join(
        part["text"]
        for part in parts(content)
        if part.get("type", "text") in ("text", "output_text") and not part.get("thought")
    )
    start = 0
    while found := _REASONING.match(text, start):
        start = found.end()
    if not start and (end := _UNOPENED.search(text)) and "<think>" not in text[: end.start()]:
        start = end.end()
    return text[start:]
