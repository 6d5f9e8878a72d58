"""The modal in which a person marks a page of questions, checks the marks, and submits them."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sayso.base.values import JsonObject, as_text, shorten
from sayso.policies.voting import needs_reason
from sayso.records.questions import RESTORED, Question, verdict
from sayso_bot.slack.views import blocks, cards, inputs, levels, modals, questions
from sayso_bot.slack.views.blocks import Block, Cutter, bold, context, line, plain, rich
from sayso_bot.slack.views.cards import Card

PREFIX = "list_"
"""Of its action ids."""
OPEN, PICK, MARK, CLEAR, BACK, SINGLY = (
    PREFIX + name for name in ("open", "pick", "mark", "clear", "back", "singly")
)
# Callback ids.
MARKED, CHECKED = "list_marked", "list_checked"

MOST_ROWS = 20
# Even if every character takes six bytes, a page stays under Slack's 250 kB and 100 blocks.
_ROW_ROOM, _PAGE_ROOM, _PAGE_BLOCKS = 5_000, 36_000, 90
_MOST_OPTIONS, _MOST_MARK_BUTTONS = 99, 4
_LEAVE = "-"


class Row(NamedTuple):
    question_id: str
    revision: int
    """As the person was shown it."""
    option: int | None = None


class Page(NamedTuple):
    """What a person has before them. It travels in the modal, so it outlives a restart."""

    fold: str
    """Empty for all that waits on them."""
    start: int
    total: int
    rows: list[Row]

    @classmethod
    def read(cls, view: JsonObject) -> "Page":
        """With the choices that the modal's menus hold now."""
        fold, start, total, kept = modals.kept(view)["page"]
        picked = {
            block_id.partition(":")[0]: (held[PICK]["selected_option"] or {}).get("value", _LEAVE)
            for block_id, held in view["state"]["values"].items()
            if PICK in held
        }
        rows = [Row(*each) for each in kept]
        for at, row in enumerate(rows):
            if value := picked.get(row.question_id):
                rows[at] = row._replace(option=None if value == _LEAVE else int(value))
        return cls(fold, start, total, rows)


@dataclass(frozen=True)
class Marked:
    """A row with its question as it stands now."""

    card: Card
    option: int | None = None
    note: str = ""

    @property
    def label(self) -> str | None:
        return None if self.option is None else self.card.question.shown.options[self.option]

    @property
    def row(self) -> Row:
        return Row(self.card.question.id, self.card.question.revision, self.option)


def gist(question: Question) -> str:
    """One line that tells a question from its like."""
    ask = question.shown
    values = [shorten(as_text(value), 40) for value in list(ask.fields.values())[:4]]
    text = ask.text.removeprefix(RESTORED)  # It would leave no room for the question.
    parts = [shorten(text, 100), *(each for each in values if each not in ask.text)]
    return shorten(" ".join(" · ".join(parts).split()), 160)


def opener(label: str, fold: str = "") -> Block:
    made = blocks.button(label, OPEN, "primary")
    return {"type": "actions", "block_id": f"{OPEN}:{fold}", "elements": [made]}


def offered(question: Question) -> dict[int, str]:
    """The options that its row has. Saying no to what one has not read is safe."""
    is_whole = _body(question)[1]
    options = enumerate(question.shown.options)
    found = [(at, label) for at, label in options if is_whole or verdict(label) is False]
    return dict(found[:_MOST_OPTIONS])


def _body(question: Question) -> tuple[list[Block], bool]:
    """What a row shows of its question, and whether that is all of it."""
    cutters: list[Cutter] = []

    def build(cutter: Cutter) -> list[Block]:
        cutters.append(cutter)
        return [rich(*questions.heading(question, cutter)), *questions.edits(question, cutter)]

    content, options = blocks.fit(build, _ROW_ROOM), question.shown.options
    fits_menu = len(options) <= _MOST_OPTIONS and all(blocks.length(x) <= 75 for x in options)
    return content, fits_menu and not cutters[-1].has_cut


def marking(page: Page, rows: list[Marked], news: list[Block]) -> Block:
    """A page of rows: as many of these as fit."""
    if not rows:
        done = "Nothing more here is waiting on you." if news else "Nothing here is waiting on you."
        again = blocks.button_rows([blocks.button("Look again", BACK)], BACK)
        view = modals.modal("Review", [*news, rich(line(done)), *again])
        return modals.keeping(view, page=page._replace(rows=[]))
    # Slack keeps what a menu holds for as long as its block id stays, whatever we preset.
    drawing = secrets.token_hex(3)
    content: list[Block] = []
    shown: list[Marked] = []
    for each in rows:
        longer = [*content, {"type": "divider"}, *_row(each, drawing)]
        if shown and (len(longer) > _PAGE_BLOCKS or blocks.size(longer) > _PAGE_ROOM):
            break
        content, shown = longer, [*shown, each]
    where = f"{page.start + 1:,} to {page.start + len(shown):,} of {page.total:,} waiting on you"
    hint = "Nothing is sent until you have checked your marks."
    hint += " With none, Continue turns the page." * (len(shown) < page.total)
    top = [*news, rich(line(bold(where))), context(hint), *_mark_buttons(shown, "top")]
    end = [{"type": "divider"}, *_mark_buttons(shown, "end")]
    page = page._replace(rows=[each.row for each in shown])
    return modals.modal("Review", [*top, *content, *end], "Continue", MARKED, page=page)


def _mark_buttons(rows: list[Marked], place: str) -> list[Block]:
    labels = dict.fromkeys(x for each in rows for x in offered(each.card.question).values())
    buttons = [
        blocks.button(f"Mark the rest: {label}", f"{MARK}:{at}", value=blocks.clip(label, 2_000))
        for at, label in enumerate(filter(None, list(labels)[:_MOST_MARK_BUTTONS]))
    ]
    return blocks.button_rows(buttons and [*buttons, blocks.button("Clear marks", CLEAR)], place)


def _row(marked: Marked, drawing: str) -> list[Block]:
    question = marked.card.question
    body, is_whole = _body(question)
    controls = [*_menu(marked), *_buttons(question, is_whole=is_whole)]
    notes = [marked.note, "*Too long to approve from the list*" * (not is_whole)]
    return [
        *body,
        context(*notes, *marked.card.origin(), *_votes(marked.card)),
        *blocks.button_rows(controls, f"{question.id}:{question.revision}:{drawing}"),
    ]


def _votes(card: Card) -> Iterator[str]:
    yield from levels.steps(card.question)
    if voters := [vote.by.id for vote in card.question.votes]:
        yield f"{blocks.mentions(voters)} voted, needs {card.lacking} more"
    elif card.policy.quorum > 1:
        yield f"needs {card.policy.quorum} people"


def _menu(marked: Marked) -> Iterator[Block]:
    options = {
        at: {"text": plain(label, 75), "value": str(at)}
        for at, label in offered(marked.card.question).items()
    }
    if options:
        leave = {"text": plain("Leave open", 75), "value": _LEAVE}
        yield {
            "type": "static_select",
            "action_id": PICK,
            "options": [leave, *options.values()],
            "initial_option": leave if marked.option is None else options[marked.option],
        }


def _buttons(question: Question, *, is_whole: bool) -> Iterator[Block]:
    """To the modals of its card, for what a menu cannot do."""
    labels = {cards.REVIEW: "Review…"} if question.ask.options and not is_whole else {}
    for button, label in (labels | cards.form_buttons(question) | {cards.ASK: "Ask…"}).items():
        yield blocks.button(label, f"{SINGLY}:{button}")


def by_choice(rows: list[Marked]) -> dict[str, list[Marked]]:
    groups: dict[str, list[Marked]] = {}
    for each in rows:
        if each.label is not None:
            groups.setdefault(each.label, []).append(each)
    return groups


def reason_input(row: Row) -> str:
    """The block id of the reason for the choice whose first row this is."""
    return f"reason:{row.question_id}"


def checking(page: Page, rows: list[Marked], news: list[Block]) -> Block:
    """What is about to be submitted. It is also the confirmation that a policy can ask for."""
    content, groups = list(news), by_choice(rows)
    for label, group in groups.items():
        title = line(bold(f"{shorten(label, 75)}: {questions.counted(len(group))}"))
        content.append(rich(title, *(line(f"• {gist(x.card.question)}") for x in group)))
        needed = any(needs_reason(each.card.policy, verdict(label)) for each in group)
        if needed or verdict(label) is False:
            id, asks_for = reason_input(group[0].row), f"Reason for {shorten(label, 75)}"
            hint = "It is recorded with each of these answers."
            element = {"type": "plain_text_input"}
            content.append(inputs.block(id, asks_for, element, hint, optional=not needed))
    count = sum(map(len, groups.values()))
    if count < len(rows):
        content.append(context(f"Left open on this page: {questions.counted(len(rows) - count)}"))
    content += blocks.button_rows([blocks.button("Back to the list", BACK)], BACK)
    page = page._replace(rows=[each.row for each in rows])
    submit = f"Submit {count} answer{'s' * (count != 1)}"
    return modals.modal("Check your answers", content, submit, CHECKED, page=page)


def report(counts: str, problems: list[tuple[Question, str]]) -> list[Block]:
    """What came of a submission, or of the marks before it."""
    lines = [line(bold(counts))] if counts else []
    for question, why in problems:
        lines.append(line("⚠️ ", bold("Not answered: "), shorten(gist(question), 80), f" {why}"))
    return [rich(*lines)] if lines else []


def working() -> Block:
    return modals.modal("Review", [rich(line("Still working on it. This will show the result."))])
