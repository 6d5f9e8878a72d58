"""The cards that wait on one person, as a list in which they can be answered."""

from sayso.interface.views import Pending
from sayso_bot.slack.views import blocks, questions, review_list
from sayso_bot.slack.views.blocks import Block, Message, bold, line, rich
from sayso_bot.slack.views.presenter import Presenter

REFRESH = "refresh"
# Their ids travel in a block id, which holds 255 characters.
MOST_CARDS = 12
_WORTH_A_LIST = 6


def listed_with(block_id: str) -> list[str]:
    """The questions of the list in which a button was clicked."""
    return [each for part in block_id.split(":")[3:] for each in part.split(",")]


def listed_in(content: list[Block]) -> list[str]:
    """The questions of a list that has been drawn."""
    ids = [block.get("block_id", "") for block in content if block["type"] == "divider"]
    return list(filter(None, ids))


async def pending(
    presenter: Presenter,
    found: Pending,
    again: list[str],
    room: int = blocks.MESSAGE_ROOM,
    most_blocks: int = 24,
) -> Message:
    waiting, complete = found.ids, found.complete
    if not found.first:
        unsure = "Nothing was found, but not every question could be checked. Please try again."
        return blocks.just_text("Nothing is waiting on you." if complete else unsure)
    count = questions.counted(len(waiting))
    summary = f"Waiting on you: {'' if complete else 'at least '}{count}"
    summary = summary if waiting else "Nothing is waiting on you any more."
    content: list[Block] = [rich(line(bold(summary)))]
    shown: list[str] = []
    for each in found.first:
        question = each.question
        card = (await presenter.card(each)).message(room=blocks.MESSAGE_ROOM // 2)
        longer = content + card.blocks
        if shown and (len(longer) > most_blocks or blocks.size(longer) > room):
            break
        content += [{"type": "divider", "block_id": question.id}, *card.blocks]
        shown.append(question.id)
    for block in content:
        if block["type"] == "actions":
            block["block_id"] += f":{','.join(shown)}"
    if len(waiting) >= _WORTH_A_LIST:
        content.insert(1, review_list.opener("Review all…"))
    if not set(waiting) <= set(shown):
        more = [blocks.button("Show the next ones" if again else "Refresh", REFRESH)]
        content += [
            {"type": "divider"},
            blocks.context("More are waiting."),
            *blocks.button_rows(more, REFRESH),
        ]
    return Message(summary, content)
