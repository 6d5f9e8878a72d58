"""The cards that wait on one person, as a list in which they can be answered."""

from contextlib import suppress

from sayso.base.errors import NotFound
from sayso_bot.slack.views import blocks
from sayso_bot.slack.views.blocks import Block, Message, bold, line, rich
from sayso_bot.slack.views.presenter import Presenter

REFRESH = "refresh"
# Their ids travel in a block id, which holds 255 characters.
_MOST_CARDS = 12


def listed_with(block_id: str) -> list[str]:
    """The questions of the list in which a button was clicked."""
    return [each for part in block_id.split(":")[3:] for each in part.split(",")]


def listed_in(content: list[Block]) -> list[str]:
    """The questions of a list that has been drawn."""
    ids = [block.get("block_id", "") for block in content if block["type"] == "divider"]
    return list(filter(None, ids))


async def pending(
    presenter: Presenter,
    who: str,
    again: list[str],
    room: int = blocks.MESSAGE_ROOM,
    most_blocks: int = 24,
) -> Message:
    """The cards in `again` keep their places, or a click could answer one that has moved up."""
    engine = presenter.engine
    found, complete = await engine.access.awaiting(who)
    questions = []
    for question_id in again:
        with suppress(NotFound):  # Pruned since.
            questions.append(await engine.questions.get(question_id))
    questions += [each for each in found if each.id not in again]
    if not questions:
        unsure = "Nothing was found, but not every question could be checked. Please try again."
        return blocks.just_text("Nothing is waiting on you." if complete else unsure)
    count = f"{len(found):,} question{'s' * (len(found) != 1)}"
    summary = f"Waiting on you: {'' if complete else 'at least '}{count}"
    summary = summary if found else "Nothing is waiting on you any more."
    content: list[Block] = [rich(line(bold(summary)))]
    shown: list[str] = []
    for question in questions[:_MOST_CARDS]:
        card = (await presenter.card(question)).message(room=blocks.MESSAGE_ROOM // 2)
        longer = content + card.blocks
        if shown and (len(longer) > most_blocks or blocks.size(longer) > room):
            break
        content += [{"type": "divider", "block_id": question.id}, *card.blocks]
        shown.append(question.id)
    for block in content:
        if block["type"] == "actions":
            block["block_id"] += f":{','.join(shown)}"
    if any(each.id not in shown for each in found):
        more = [blocks.button("Show the next ones" if again else "Refresh", REFRESH)]
        content += [
            {"type": "divider"},
            blocks.context("More are waiting."),
            *blocks.button_rows(more, REFRESH),
        ]
    return Message(summary, content)
