"""The modals that cards and commands open."""

import json
import re

from sayso.kinds.definition import Definition
from sayso.masking import for_display, visible
from sayso.questions.policy import Policy
from sayso.questions.question import Question, verdict
from sayso.questions.voting import needs_reason
from sayso.values import Json, JsonObject, as_text
from sayso_bot.slack import blocks, cards
from sayso_bot.slack.blocks import Block, Cutter, context, line, plain, rich
from sayso_bot.slack.cards import Seen
from sayso_bot.slack.forms import Form, select

ANSWER, START, TURN_PAGE = "answer", "start", "turn_page"
TEXT_INPUT, OPTION_INPUT = "-text", "-option"  # No field's block id starts with a dash.

# Even if every character takes six bytes, a page stays under Slack's 250 kB for a view.
_PAGE = 36_000
# A block ends at the end of a line, where one is near.
_CHUNK = re.compile(r".{1,3000}\Z|.{2000,2999}\n|.{3000}", re.DOTALL)


def _modal(
    title: str, content: list[Block], submit: str = "", callback: str = "", **kept: Json
) -> Block:
    view = {"type": "modal", "title": plain(title, 24), "blocks": content}
    if not submit:
        return view | {"close": plain("Close", 24)}
    return view | {
        "submit": plain(submit, 24),
        "close": plain("Cancel", 24),
        "callback_id": callback,
        "private_metadata": json.dumps(kept),
    }


def keeping(view: Block, **more: Json) -> Block:
    """The same modal, whose submission will bring these values back too."""
    kept = json.loads(view.get("private_metadata", "{}"))
    return view | {"private_metadata": json.dumps(kept | more)}


def explanation(text: str) -> Block:
    return _modal("sayso", blocks.just_text(text).blocks)


def form_of(question: Question) -> Form:
    ask = question.shown
    return Form(ask.form or {}, ask.fields if ask.editable else {})


def answering(question: Question, policy: Policy, button: str, option: int | None = None) -> Block:
    """The modal behind one of a card's buttons. With `option`, it asks for that option's reason."""
    ask = question.shown
    if button == cards.EDIT:
        note = context(
            "Saving voids earlier votes and approves nothing. New values may need other approvers."
        )
        title, submit, inputs = "Edit", "Save", [*form_of(question).inputs(), note]
    elif button == cards.FILL:
        title, submit, inputs = "Fill in", "Submit", form_of(question).inputs()
    elif button == cards.CHOOSE:
        choice = {"type": "input", "block_id": OPTION_INPUT, "label": plain("Option", 100)}
        inputs = [choice | {"element": select(ask.options)}, _text_input("Comment", optional=True)]
        title, submit = "Choose", "Answer"
    elif option is not None and not needs_reason(policy, verdict(ask.options[option])):
        title, submit, inputs = "Are you sure?", ask.options[option], []
    elif option is not None:
        title, submit, inputs = "Give a reason", ask.options[option], [_text_input("Reason")]
    elif ask.words_decline:
        note = context("A reply in words *does not approve*. It declines, and gives this reason.")
        title, submit, inputs = "Reply", "Decline", [_text_input("Your reply"), note]
    else:
        title, submit, inputs = "Reply", "Send", [_text_input("Your reply")]
    shown = blocks.fit(lambda cutter: [rich(*cards.heading(question, cutter))])
    seen = Seen(question.id, question.revision)
    return _modal(title, [*shown, *inputs], submit, ANSWER, seen=seen, button=button, option=option)


def _text_input(label: str, *, optional: bool = False) -> Block:
    element = {"type": "plain_text_input", "action_id": "value", "multiline": True}
    return {
        "type": "input",
        "block_id": TEXT_INPUT,
        "label": plain(label, 100),
        "optional": optional,
        "element": element | {"focus_on_load": not optional},
    }


def whole_text(question: Question, page: int) -> Block:
    ask, decision = question.shown, question.decision
    parts = [
        ask.text,
        ask.summary,
        *(f"{key}: {as_text(value)}" for key, value in ask.fields.items()),
    ]
    parts += ["\n".join(f"{number}. {each}" for number, each in enumerate(ask.options, 1))]
    parts += [f"Answer: {decision.text}" if decision and decision.text else "", question.note or ""]
    text = visible(for_display("\n\n".join(filter(None, parts))))
    pages, shown = -(-len(text) // _PAGE), text[page * _PAGE : (page + 1) * _PAGE]
    content = [rich(blocks.preformatted(chunk)) for chunk in _CHUNK.findall(shown)]
    if pages > 1:
        turns = [("Previous", page - 1), ("Next", page + 1)]
        buttons = [
            blocks.button(label, f"{TURN_PAGE}:{to}") for label, to in turns if 0 <= to < pages
        ]
        content.append(context(f"Page {page + 1} of {pages}"))
        content += blocks.button_rows(buttons, f"{question.id}:{question.revision}")
    return _modal("The whole question", content)


def starting(definition: Definition, given: JsonObject, channel: str) -> Block:
    about = (
        [rich(line(Cutter(1_000).text(definition.description)))] if definition.description else []
    )
    inputs = Form(definition.inputs or {}, given).inputs()
    kept = {"name": definition.name, "channel": channel}
    return _modal(f"Run {definition.name}", [*about, *inputs], "Start", START, **kept)
