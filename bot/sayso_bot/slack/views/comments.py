"""A comment in the thread of its question's card."""

from sayso.base.principals import is_key, is_user
from sayso.base.values import JsonObject, shorten
from sayso.records.comments import Comment
from sayso.records.questions import Question
from sayso_bot.slack.views import blocks
from sayso_bot.slack.views.blocks import Block, Cutter, Message, bold, context, line, quote, rich


def message(question: Question, data: JsonObject) -> Message:
    comment = question.comments[data["number"]]
    icon, who = _speaker(comment)
    heading = line(f"{icon} ", bold(who), " asks the agent" * data["for_agent"])
    below = [
        *(
            []
            if data["under_card"]
            else [context("About", words=shorten(question.shown.text, 150))]
        ),
        *([context("Checked with", words=", ".join(comment.used))] if comment.used else []),
        *([context(f"For {blocks.mentions(data['readers'])}")] if data["readers"] else []),
    ]
    if is_user(comment.by.id) and not data["for_agent"] and all(map(is_key, question.requesters)):
        below.append(context("Only a program requested this. It can read this, but may not reply."))

    def build(cutter: Cutter) -> list[Block]:
        return [rich(heading, quote(cutter.text(comment.text))), *below]

    return Message(who, blocks.fit(build))


def _speaker(comment: Comment) -> tuple[str, str]:
    """By name, since a mention would notify people of their own words."""
    if comment.by_model:
        return "🤖", "An AI agent says"
    return ("⚠️", "No answer") if comment.failed else ("💬", comment.by.name)
