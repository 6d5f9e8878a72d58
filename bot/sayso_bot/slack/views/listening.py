"""What someone who writes to sayso is told, unless exactly one definition listens."""

from sayso.interface import Definition
from sayso_bot.slack.views import blocks
from sayso_bot.slack.views.blocks import Block, Cutter, Message, bold, context, line, rich

PICK = "pick"
MOST_OFFERED = 25


def picker(listening: list[Definition], value: str) -> Message:
    """Each button brings `value` back."""
    offered, question = listening[:MOST_OFFERED], "Which of these should take your message?"
    buttons = [blocks.button(each.name, f"{PICK}:{each.name}", value=value) for each in offered]
    more = len(listening) - len(offered)
    rest = [context(f"{more} more listen. `/sayso list` shows them.")] if more else []

    def build(cutter: Cutter) -> list[Block]:
        lines = [line(bold(each.name), f"  {cutter.text(each.description)}") for each in offered]
        return [rich(line(question), *lines)]

    above = blocks.fit(build, blocks.MESSAGE_ROOM // 2)
    return Message(question, [*above, *blocks.button_rows(buttons, PICK), *rest])


def instead(why: str, startable: Message) -> Message:
    return Message(why, [rich(line(why)), *startable.blocks])
