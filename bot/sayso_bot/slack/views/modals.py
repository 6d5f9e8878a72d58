"""The modals that cards and commands open."""

import json
import sys
from collections.abc import Iterator
from typing import NamedTuple

from sayso.base.values import Json, JsonObject
from sayso.interface.views import Definition
from sayso.language.schemas import tables
from sayso.policies.policy import Policy
from sayso.policies.voting import needs_reason
from sayso.records.questions import Question, verdict
from sayso_bot.slack import downloads
from sayso_bot.slack.views import blocks, cards, inputs, questions, review
from sayso_bot.slack.views.blocks import Block, Cutter, context, line, plain, rich
from sayso_bot.slack.views.cards import Seen
from sayso_bot.slack.views.forms import Form

ANSWER, START, TURN_PAGE = "answer", "start", "turn_page"
TEXT_INPUT, OPTION_INPUT = "-text", "-option"  # No field's block id starts with a dash.


class Opened(NamedTuple):
    """Which of a question's modals someone has open."""

    button: str
    option: int | None = None
    page: int = 0


def modal(
    title: str, content: list[Block], submit: str = "", callback: str = "", **keep: Json
) -> Block:
    view = {"type": "modal", "title": plain(title, 24), "blocks": content}
    if not submit:
        return view | {"close": plain("Close", 24)}
    return view | {
        "submit": plain(submit, blocks.LONGEST_SUBMIT),
        "close": plain("Cancel", 24),
        "callback_id": callback,
        "private_metadata": json.dumps(keep),
    }


def keeping(view: Block, **more: Json) -> Block:
    """The same modal, whose submission will bring these values back too."""
    return view | {"private_metadata": json.dumps(kept(view) | more)}


def kept(view: JsonObject) -> JsonObject:
    """The values that a modal has brought back."""
    values: JsonObject = json.loads(view.get("private_metadata") or "{}")
    return values


def explanation(text: str) -> Block:
    return modal("sayso", blocks.just_text(text).blocks)


def answering(question: Question, policy: Policy, opened: Opened) -> Block:
    """The modal behind one of a card's buttons.

    One that can say yes shows the whole question, and is submitted only from its last page.
    """
    if opened.button == cards.REVIEW and opened.option is None:
        offered = [n for n, each in enumerate(question.ask.options) if verdict(each) is not False]
        opened = opened._replace(option=offered[0] if len(offered) == 1 else None)
    title, submit, to_fill = _asking(question, policy, opened)
    pages = [blocks.fit(lambda cutter: _summary(question, cutter))]
    is_whole = pages[0] == _summary(question, Cutter(sys.maxsize))
    in_full = opened.button in (cards.REVIEW, cards.CHOOSE) or not is_whole
    if in_full and _may_say_yes(question, opened):
        title, pages = "Review", review.pages(question)
        for each in to_fill:  # Focus would scroll past what is to be read.
            each.get("element", {}).pop("focus_on_load", None)
    content, keep = _page(question, pages, opened.page), opened._asdict()
    if opened.page < len(pages) - 1:
        return keeping(
            modal(title, [*content, context("You can answer on the last page.")]), **keep
        )
    seen = Seen(question.id, question.revision)
    return modal(title, [*content, *to_fill], submit, ANSWER, seen=seen, **keep)


def commenting(question: Question, most: int) -> Block:
    words = _text_input("Your question")
    words["element"]["max_length"] = min(most, 3_000)
    about = rich(line(blocks.bold(Cutter(300).text(question.shown.text))))
    hint = context("It goes into the card's thread, and decides nothing. The card stays open.")
    seen = Seen(question.id, question.revision)
    return modal(
        "Ask before deciding", [about, words, hint], "Ask", ANSWER, seen=seen, button=cards.ASK
    )


def _summary(question: Question, cutter: Cutter) -> list[Block]:
    return [rich(*questions.heading(question, cutter))]


def _may_say_yes(question: Question, opened: Opened) -> bool:
    if opened.option is not None:
        return verdict(question.ask.options[opened.option]) is not False
    declines = opened.button == cards.REPLY and question.ask.words_decline
    return not declines and opened.button != cards.EDIT


def _asking(question: Question, policy: Policy, opened: Opened) -> tuple[str, str, list[Block]]:
    """A modal's title, the label that submits it, and its inputs."""
    ask, form = question.shown, cards.form_of(question)
    if opened.option is not None:
        label = ask.options[opened.option]
        if needs_reason(policy, verdict(label)):
            return "Give a reason", label, [_text_input("Reason")]
        return "Are you sure?", label, []
    if opened.button == cards.EDIT:
        return "Edit", "Save", [*form.inputs(), *_about_editing(form)]
    if opened.button == cards.FILL:
        return "Fill in", "Submit", form.inputs()
    if opened.button in (cards.CHOOSE, cards.REVIEW):
        choice = inputs.block(OPTION_INPUT, "Option", inputs.select(ask.options))
        comment = _text_input("Comment", optional=True)
        return "Choose", "Answer", [choice, comment]
    if ask.words_decline:
        return "Deny with reason", "Deny", [_text_input("Reason")]
    return "Reply", "Send", [_text_input("Your reply")]


def _about_editing(form: Form) -> Iterator[Block]:
    editable = form.fields
    if fixed := ", ".join(name for name in form.initial if name not in editable):
        yield context("Too long, secret or fixed, so left as it is:", words=fixed)
    yield context(
        "Saving voids earlier votes and approves nothing. New values may need other approvers."
    )


def _text_input(label: str, *, optional: bool = False) -> Block:
    element = {"type": "plain_text_input", "multiline": True, "focus_on_load": not optional}
    return inputs.block(TEXT_INPUT, label, element, optional=optional)


def whole_text(question: Question, page: int) -> Block:
    return modal("The whole question", _page(question, review.pages(question), page))


def _page(question: Question, pages: list[list[Block]], page: int) -> list[Block]:
    if len(pages) == 1:
        return pages[0]
    page = min(page, len(pages) - 1)
    buttons = [
        blocks.button(label, f"{TURN_PAGE}:{to}")
        for label, to in [("Previous", page - 1), ("Next", page + 1)]
        if 0 <= to < len(pages)
    ]
    rows = blocks.button_rows(buttons, f"{question.id}:{question.revision}")
    return [*pages[page], context(f"Page {page + 1} of {len(pages)}"), *rows]


def starting(definition: Definition, given: JsonObject, channel: str, takes_files: bool) -> Block:
    about = (
        [rich(line(Cutter(1_000).text(definition.description)))] if definition.description else []
    )
    to_fill = Form(definition.inputs or {}, given, takes_files=takes_files).inputs()
    if tables(definition.inputs) and not takes_files:
        to_fill.append(context(f"Paste each table as a JSON list. {downloads.HOW_TO_ALLOW}"))
    keep = {"name": definition.name, "channel": channel}
    return modal(f"Run {definition.name}", [*about, *to_fill], "Start", START, **keep)
