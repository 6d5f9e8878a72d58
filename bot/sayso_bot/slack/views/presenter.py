"""Gathers what a card or a message needs from the engine and from Slack."""

from contextlib import suppress
from dataclasses import dataclass

from sayso.base.errors import Unavailable
from sayso.base.principals import REQUESTER, is_channel, is_user
from sayso.interface.engine import Engine
from sayso.queries.status import Situation
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso_bot.slack.connection import Workspace
from sayso_bot.slack.directory import SlackDirectory
from sayso_bot.slack.views import blocks, run_messages
from sayso_bot.slack.views.blocks import Message
from sayso_bot.slack.views.cards import Card


@dataclass(frozen=True)
class Presenter:
    engine: Engine
    directory: SlackDirectory
    workspace: Workspace

    async def card(self, question: Question) -> Card:
        electorate = await self.engine.questions.approvers(question)
        approvers: list[str] = []
        for name in electorate.names:
            if name == REQUESTER:
                approvers += filter(is_user, question.requesters)
            else:
                approvers.append(await self._identify(name))
        barred = [] if electorate.policy.lets_requester_answer else question.requesters
        awaited = [who for who in dict.fromkeys(approvers) if who not in barred]
        return Card(question, electorate.policy, awaited or approvers)

    async def status(self, run: Run, gist: str) -> Message:
        found = await self.engine.status.situation(run)
        until, retrying = found.delay
        aside = f"waits until {blocks.when(until)}" if until else await self._elsewhere(run, found)
        if run.finished and (cleanup := await self.engine.status.cleanup(run)):
            cleaned = all(each.status == "completed" for each in cleanup)
            aside = "cleaned up" if cleaned else "*its clean-up did not finish*"
        return run_messages.status(run, found.phase, gist, aside, retrying)

    async def result(self, run: Run) -> Message:
        standing = self.engine.status
        phase = (await standing.situation(run)).phase
        return run_messages.result(run, phase, await standing.report(run))

    async def _elsewhere(self, run: Run, found: Situation) -> str:
        """Where the card is, if it is not beside the run's own message."""
        if run.finished or not found.waiting:
            return ""
        question = found.waiting[0]
        if (await self.engine.questions.approvers(question)).policy.direct:
            return "asked in direct messages"
        if question.channel in (None, run.channel) or not is_channel(question.channel or ""):
            return ""
        with suppress(Unavailable):
            here = await self.directory.channel_id(run.channel or "")
            there = await self.directory.channel_id(question.channel or "")
            return f"asked in <#{there}>" if there not in (None, here) else ""
        return ""

    async def links(self, subjects: list[str], reader: str | None = None) -> dict[str, str]:
        """A link to each subject's message: the reader's own copy, or else the channel's."""
        shown = [each for each in await self.engine.store.outbox.about(*subjects) if each.receipt]
        public = [each for each in reversed(shown) if is_channel(each.address)]
        return {
            each.subject: self.workspace.permalink(each.receipt["channel"], each.receipt["ts"])
            for each in [*public, *(each for each in shown if each.address == reader)]
            if each.subject and each.receipt
        }

    async def _identify(self, name: str) -> str:
        try:
            return await self.directory.identify(name)
        except Unavailable:  # The card is worth more than a live mention on it.
            return name
