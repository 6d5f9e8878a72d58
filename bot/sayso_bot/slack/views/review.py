"""A question with nothing left out: as the pages of a modal, and as the text of a file."""

import re
from collections.abc import Iterator

from sayso.base.masking import for_display
from sayso.base.values import as_text
from sayso.records.questions import Question
from sayso_bot.slack.views import blocks
from sayso_bot.slack.views.blocks import Block, bold, line
from sayso_bot.slack.views.diffs import field_texts

# Even if every character takes six bytes, a page stays under Slack's 250 kB for a view.
_PAGE_ROOM, _BLOCK_ROOM = 36_000, 4_000
# A view holds 100 blocks, and a form may need 90 of them.
_PAGE_BLOCKS = 8
# A chunk ends at the end of a line, where one is near.
_CHUNK = re.compile(r".{1,3000}\Z|.{2000,2999}\n|.{3000}", re.DOTALL)


def pages(question: Question) -> list[list[Block]]:
    parts = [*_asked(question), *_history(question)]
    lines = [each for label, text in parts for each in _lines(label, blocks.legible(text))]
    content = [blocks.rich(*group) for group in _grouped(lines, _BLOCK_ROOM, len(lines))]
    return _grouped(content, _PAGE_ROOM, _PAGE_BLOCKS)


def file_text(question: Question) -> str:
    """Only an edit changes it, so a vote uploads nothing."""
    return blocks.legible("\n".join(f"── {label}\n{text}\n" for label, text in _asked(question)))


def _asked(question: Question) -> Iterator[tuple[str, str]]:
    ask = question.shown
    yield "Question", ask.text
    if ask.summary:
        yield "The agent says" if ask.by_model else "Summary", ask.summary
    yield from field_texts(ask.fields)
    if any(blocks.length(label) > blocks.LONGEST_SUBMIT for label in ask.options):
        yield "Options", "\n".join(f"{n}. {label}" for n, label in enumerate(ask.options, 1))


def _history(question: Question) -> Iterator[tuple[str, str]]:
    for edit in question.edits:
        before = for_display(edit.before)
        for name in edit.changes:
            yield f"Before {edit.by.name} changed it, {name} was", as_text(before.get(name)) or '""'
    if (decision := question.decision) and decision.text:
        yield "Answer", for_display(decision.text)
    if decision and decision.data and question.ask.purpose == "form":
        yield "Filled in", as_text(for_display(decision.data))
    if question.note:
        yield "Note", for_display(question.note)


def _lines(label: str, text: str) -> Iterator[Block]:
    *start, last = _CHUNK.findall(blocks.legible(label)) or [""]
    yield from (line(bold(chunk)) for chunk in start)
    if blocks.fits_beside_label(label, text):
        yield line(bold(last), f"  {text}")
    else:
        yield line(bold(last))
        yield from map(blocks.preformatted, _CHUNK.findall(text))


def _grouped(items: list[Block], room: int, most: int) -> list[list[Block]]:
    groups: list[list[Block]] = []
    used = 0
    for item in items:
        size = blocks.size(item)
        if not groups or used + size > room or len(groups[-1]) == most:
            groups.append([])
            used = 0
        groups[-1].append(item)
        used += size
    return groups
