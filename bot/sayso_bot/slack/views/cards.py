"""A question's card. It is a pure function of the stored question and its policy."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sayso.base.masking import for_display
from sayso.base.values import shorten
from sayso.policies import grants
from sayso.policies.deadlines import Deadlines
from sayso.policies.policy import Level
from sayso.policies.voting import needs_confirming, needs_reason
from sayso.records.effects import Decision
from sayso.records.questions import Question, verdict
from sayso_bot.slack.views import blocks, levels, questions
from sayso_bot.slack.views.blocks import (
    Block,
    Cutter,
    Message,
    context,
    line,
    quote,
    rich,
    styled,
)
from sayso_bot.slack.views.forms import Form

OPTION, REPLY, EDIT, FILL = "option", "reply", "edit", "fill"
CHOOSE, REVIEW, SHOW_ALL, ASK = "choose", "review", "show_all", "ask"
ALLOW = "allow"

# The words in the value of an option's button.
WHOLE = "whole"
"""Its card showed the whole question."""
CONFIRMED = "confirmed"
"""Slack delivers it only after its own "Are you sure?"."""

_STYLES = {True: "primary", False: "danger", None: None}


class Seen(NamedTuple):
    """What a person was looking at when they clicked. It travels in the buttons' block id."""

    question_id: str
    revision: int

    @classmethod
    def read(cls, block_id: str) -> "Seen":
        question_id, revision, *_ = block_id.split(":")
        return cls(question_id, int(revision))


@dataclass(frozen=True)
class Card:
    question: Question
    policy: Level
    approvers: list[str]
    """As ids, where Slack knows them."""
    url: str | None = None
    """Of its page in the console."""
    run_url: str | None = None

    @property
    def lacking(self) -> int:
        """How many more people the option that leads needs."""
        tally = Counter(vote.option for vote in self.question.votes)
        return max(self.policy.quorum - max(tally.values(), default=0), 1)

    def message(self, *, escalated: bool = False, room: int = blocks.MESSAGE_ROOM) -> Message:
        built = blocks.fit(lambda cutter: self._blocks(cutter, escalated, room), room)
        return Message(self._lead(escalated) + self.question.shown.text, built)

    def _lead(self, escalated: bool) -> str:
        """Its state in words, for those who do not see the icon and the small print."""
        question = self.question
        if decision := question.decision:
            return f"{_verb(decision)} by {' and '.join(each.name for each in decision.by[:10])}: "
        if question.status == "open":
            return "Escalated: " * escalated
        return "Expired: " if question.status == "expired" else "Withdrawn: "

    def _blocks(self, cutter: Cutter, escalated: bool, room: int) -> list[Block]:
        question = self.question
        waited = f"⏰ *Escalated:* nobody has settled this since {blocks.when(question.asked_at)}."
        top = [context(waited)] if escalated and question.status == "open" else []
        body = [rich(*questions.heading(question, cutter)), *questions.edits(question, cutter)]
        cutter.has_cut |= any(blocks.length(label) > 75 for label in question.shown.options)
        is_open = question.status == "open"
        buttons = list(self._answers(room, is_whole=not cutter.has_cut)) if is_open else []
        outcome = [*self._outcome(cutter), *self._allowing(cutter)]
        others = self._other_actions() if is_open else {}
        if is_open and not (cutter.has_cut or grants.why_not_offered(question, self.policy)):
            others[ALLOW] = "Approve and allow…"
        others |= {SHOW_ALL: "Show all"} if cutter.has_cut else {}
        buttons = blocks.with_menu(buttons, [_opener(*each) for each in others.items()])
        rows = blocks.button_rows(buttons, f"{question.id}:{question.revision}")
        whole = f"<{self.url}|Read it whole in the console>" if self.url and cutter.has_cut else ""
        return [*top, *body, context(*self.origin(), whole), *rows, *outcome]

    def origin(self) -> Iterator[str]:
        question, ask = self.question, self.question.ask
        yield " › ".join(f"`{name}`" for name in filter(None, [*question.chain, ask.action]))
        yield f"<{self.run_url}|{question.root_id}>" if self.run_url else question.root_id
        first, *others = question.requesters
        through = "".join(f" through {blocks.mention(who)}" for who in others)
        yield f"started by {blocks.mention(first)}{through}"
        if ask.by_model:
            verb = "asked" if ask.purpose == "pause" else "proposed"
            yield f"🤖 {verb} by an AI agent" + ", *then edited*" * bool(question.edits)
        if ask.urgency == "high":
            yield "*urgent*"

    def _answers(self, room: int, *, is_whole: bool) -> Iterator[Block]:
        ask = self.question.shown
        # Saying no to what one has not read is safe. Any other option waits in the review.
        options = [
            self._option(index, label)
            for index, label in enumerate(ask.options)
            if is_whole or verdict(label) is False
        ]
        if not is_whole and len(options) < len(ask.options):
            yield blocks.button("Review…", REVIEW, "primary")
        # Slack cannot show them all, so the rest are chosen from a list in a modal.
        if blocks.size(options) > room * 0.6:
            options = [*options[:2], blocks.button("More options…", CHOOSE)]
        yield from options

    def _other_actions(self) -> dict[str, str]:
        """Labels by action id, the most used first: those that do not fit go into the menu."""
        return form_buttons(self.question) | {ASK: "Ask…"}

    def _option(self, index: int, label: str) -> Block:
        approves = verdict(label)
        made = blocks.button(label, f"{OPTION}:{index}", _STYLES[approves])
        said = [] if approves is False else [WHOLE]
        if needs_confirming(self.policy, approves) and not needs_reason(self.policy, approves):
            said.append(CONFIRMED)
            made["confirm"] = {
                "title": blocks.plain("Are you sure?", 100),
                "text": blocks.plain(self.question.shown.text, 300),
                "confirm": blocks.plain(label, 30),
                "deny": blocks.plain("Go back", 30),
            }
        return made | ({"value": " ".join(said)} if said else {})

    def _outcome(self, cutter: Cutter) -> Iterator[Block]:
        question = self.question
        closed = blocks.when(question.closed_at or 0)
        yield from levels.standing(question)
        if question.status == "open":
            yield from self._progress()
            yield context(*self._waiting())
        elif question.decision:
            yield from self._decision(question.decision, cutter)
        elif question.status == "expired":
            yield from self._progress()
            heard = question.votes or question.passed
            yield context(
                f"⌛ *Expired* with {'too few answers' if heard else 'no answer'}", closed
            )
        else:
            yield context("🚫 *Withdrawn*", closed)
        if question.note:
            yield rich(line(styled(cutter.text(question.note), "italic")))

    def _allowing(self, cutter: Cutter) -> Iterator[Block]:
        question, ask = self.question, self.question.shown
        if question.grant:
            yield context(f"🔓 Further calls were allowed, as {question.grant}")
        elif question.status == "open" and (terms := grants.offer(question)):
            allows = grants.sentence(terms, "the same requester", ask.action or "", ask.fields)
            lead = "🔓 If all the others use *Approve and allow…* too:"
            yield context(lead, words=cutter.text(allows))
        elif any(vote.allow for vote in grants.approvals(question)):
            yield context("No grant was made: that needs every approver.")

    def _progress(self) -> Iterator[Block]:
        votes = self.question.votes
        for option, count in Counter(vote.option for vote in votes).most_common(3):
            tally = f"{shorten(option or 'Approve', 75)}: {count} of {self.policy.quorum}"
            voters = [vote.by.id for vote in votes if vote.option == option]
            yield context(
                f"🗳️ {', '.join(map(self._voter, voters[:10]))} chose", words=for_display(tally)
            )

    def _waiting(self) -> Iterator[str]:
        question, deadlines = self.question, Deadlines(self.question, self.policy)
        voted = {vote.seat for vote in question.votes}
        awaited = questions.awaited([who for who in self.approvers if who not in voted])
        if question.stale:
            yield "*Stale*"
        if question.lookups_key != self.policy.lookups_key:
            yield "Looking up who approves…"
        elif question.unreachable:
            yield "⚠️ *Too few people may answer this*"
        elif awaited:
            count = f"{self.policy.quorum} of " if self.policy.quorum > 1 else ""
            count = f"{self.lacking} more of " if voted else count
            yield f"Waiting for {count}{awaited}"
        if deadlines.escalates_at and not deadlines.expired(deadlines.escalates_at):
            yield f"escalates {blocks.when(deadlines.escalates_at)}"
        if deadlines.expires_at:
            yield f"expires {blocks.when(deadlines.expires_at)}"

    def _decision(self, decision: Decision, cutter: Cutter) -> Iterator[Block]:
        who = " and ".join(self._voter(person.id) for person in decision.by[:10])
        yield context(f"*{_verb(decision)}* by {who}", blocks.when(decision.at))
        said = [decision.option] if decision.approved is None else []
        if words := "\n".join(filter(None, [*said, decision.text])):
            yield rich(quote(cutter.text(for_display(words))))
        if self.question.ask.purpose == "form" and decision.data:
            yield rich(*blocks.field_lines(for_display(decision.data), cutter))

    def _voter(self, who: str) -> str:
        seat = next((vote.seat for vote in self.question.votes if vote.by.id == who), who)
        return questions.voter(who, seat)


def _opener(action_id: str, label: str) -> Block:
    return blocks.button(label, action_id, "primary" if action_id == FILL else None)


def _verb(decision: Decision) -> str:
    if decision.approved is not None:
        return "Approved" if decision.approved else "Denied"
    return "Not approved" if decision.declined else "Answered"


def is_cut(drawn: list[Block], question_id: str) -> bool:
    """Whether these blocks leave out a part of the question."""
    return any(
        SHOW_ALL in (element.get("action_id"), *(x["value"] for x in element.get("options", [])))
        for block in drawn
        if block["type"] == "actions" and block["block_id"].startswith(f"{question_id}:")
        for element in block["elements"]
    )


def form_buttons(question: Question) -> dict[str, str]:
    """The labels, by action id, of the answers that are typed into a modal."""
    ask = question.shown
    if ask.form and not ask.options:
        return {FILL: "Fill in…"}
    if not ask.words:
        return {}
    edit = {EDIT: "Edit…"} if ask.editable and ask.fields and form_of(question).fields else {}
    return edit | {REPLY: "Deny with reason…" if ask.words_decline else "Reply…"}


def form_of(question: Question) -> Form:
    ask = question.shown
    return Form(ask.form or {}, ask.fields if ask.editable else {}, in_parts=True)
