"""Adds to the engine's summaries what only Slack knows: mentions, channels and links."""

from contextlib import suppress
from dataclasses import dataclass

from sayso.base.clock import Clock, format_duration
from sayso.base.errors import Unavailable
from sayso.base.principals import REQUESTER, is_channel, is_user
from sayso.base.values import shorten
from sayso.interface.views import QuestionSummary, RunSummary, invites_retry
from sayso.records.notices import Notice
from sayso_bot.slack.connection import Workspace
from sayso_bot.slack.console_links import ConsoleLinks
from sayso_bot.slack.directory import SlackDirectory
from sayso_bot.slack.views import blocks, run_messages
from sayso_bot.slack.views.blocks import Block, Message, bold, context, line, rich
from sayso_bot.slack.views.cards import Card


def retry_offer(summary: RunSummary) -> list[Block]:
    """No button where it is plain that a click would be refused."""
    run = summary.run
    if summary.retried_as:
        return [context(f"retried as {summary.retried_as}")]
    resumable = run.kind in ("workflow", "agent") and not run.parent_id
    offered = resumable and invites_retry(run) and not summary.report.cleanup
    return [run_messages.retry_button(run.id)] if offered else []


@dataclass(frozen=True)
class Presenter:
    directory: SlackDirectory
    workspace: Workspace
    clock: Clock
    console: ConsoleLinks

    async def card(self, summary: QuestionSummary) -> Card:
        question, policy = summary.question, summary.policy
        approvers: list[str] = []
        for name in summary.approvers:
            if name == REQUESTER:
                approvers += filter(is_user, question.requesters)
            else:
                approvers.append(await self._identify(name))
        barred = [] if policy.lets_requester_answer else question.requesters
        barred = [*barred, *filter(question.counted_at, approvers)]
        awaited = [who for who in dict.fromkeys(approvers) if who not in barred]
        urls = self.console.question(question.id), self.console.run(question.root_id)
        return Card(question, policy, awaited or approvers, *urls)

    def nudge(self, summary: QuestionSummary, reader: str) -> Message | None:
        question = summary.question
        if question.status != "open":
            return None
        text, url = shorten(question.shown.text, 300), self.link(summary.posted, reader)
        ways = [
            f"<{url}|Open the card>" if url else "",
            f"`{question.chain[0]}`",
            f"started by {blocks.mention(question.requesters[0])}",
            "`/sayso pending`",
            f"waiting for {format_duration(self.clock.now() - question.asked_at)}",
        ]
        return Message(
            f"Reminder: {text}", [rich(line("🔔 Still waiting: ", bold(text))), context(*ways)]
        )

    async def status(self, summary: RunSummary, gist: str, *, on_card: bool = False) -> Message:
        run, (until, retrying) = summary.run, summary.situation.delay
        aside = f"waits until {blocks.when(until)}" if until else await self._elsewhere(summary)
        if run.finished and (cleanup := summary.report.cleanup):
            cleaned = all(each.status == "completed" for each in cleanup)
            aside = "cleaned up" if cleaned else "*its clean-up did not finish*"
        url = self.console.run(run.id)
        message = run_messages.status(
            run, summary.situation.phase, gist, aside, retrying, url, on_card=on_card
        )
        message.blocks.extend(retry_offer(summary))
        return message

    async def _elsewhere(self, summary: RunSummary) -> str:
        """Where the card is, if it is not beside the run's own message."""
        run, asked = summary.run, summary.most_urgent
        if run.finished or not asked:
            return ""
        if asked.policy.direct:
            return "asked in direct messages"
        channel = asked.question.channel
        if channel is None or channel == run.channel or not is_channel(channel):
            return ""
        with suppress(Unavailable):
            here = await self.directory.channel_id(run.channel or "")
            there = await self.directory.channel_id(channel)
            return f"asked in <#{there}>" if there not in (None, here) else ""
        return ""

    def link(self, posted: list[Notice], reader: str | None = None) -> str | None:
        """To the reader's own copy of a message, or else to the channel's."""
        own = [each.receipt for each in reversed(posted) if each.address == reader]
        public = [each.receipt for each in posted if is_channel(each.address)]
        receipt = next(filter(None, [*own, *public]), None)
        if not receipt:
            return None
        return self.workspace.permalink(receipt["channel"], receipt["ts"], receipt.get("thread_ts"))

    async def _identify(self, name: str) -> str:
        try:
            return await self.directory.identify(name)
        except Unavailable:  # The card is worth more than a live mention on it.
            return name
