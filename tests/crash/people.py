"""Those who answer in Slack. An answer is noted before it is sent: it may count unacknowledged."""

import asyncio
import json
import re
import time

from tests.crash.configuration import MOST_USES
from tests.crash.evidence import Answer, Offer
from tests.kit.definitions import APPROVER, COLLEAGUE, FINANCE, LEAD

_NAMES = {"@Approver": APPROVER, "@Finance": FINANCE, "@Colleague": COLLEAGUE}
_ALLOW = "Approve and allow…"
_AT_ONCE = 4


class People:
    def __init__(self, evidence, dice, slack):
        self.evidence, self.dice, self.slack = evidence, dice, slack

    def cards(self):
        """The messages that wait for somebody."""
        return [x for x in self.slack.messages() if x.buttons and "Revoke" not in x.buttons]

    async def answer_some(self):
        clicks, forms = [], {}  # A person has one form open at a time.
        cards = self.cards()
        for card in self.dice.sample(cards, min(len(cards), _AT_ONCE)):
            if "retry_run" in str(card.blocks):
                clicks.append(self.slack.click(LEAD, card, "Retry"))
                continue
            awaited = card.content.rpartition("Waiting for")[2]
            person = self.dice.choice([id for name, id in _NAMES.items() if name in awaited])
            if "🗂️" in card.content:
                forms[person] = self._review, card
            elif _ALLOW in card.buttons and self.dice.random() < 0.8:
                forms.setdefault(person, (self._allow, card))
            else:
                clicks.append(self._click(person, card))
        for summary in self.slack.messages():
            if "Revoke" in summary.buttons and self.dice.random() < 0.03:
                clicks.append(self._revoke(summary))
        await asyncio.gather(*clicks, *(fill(who, card) for who, (fill, card) in forms.items()))

    def count_refusals(self):
        told = [x.content for who in _NAMES.values() for x in self.slack.ephemerals(who)]
        refusals = ("Nothing was recorded", "That may not have been recorded")
        self.evidence.told_to_repeat = sum(any(x in each for x in refusals) for each in told)

    def _answer(self, question, person, offered):
        approving = "Approve" in offered
        options = ["Approve"] * 3 + ["Deny"] if approving else ["Retry", "Treat as done", "Fail"]
        self.evidence.answers.append(answer := Answer(question, person, self.dice.choice(options)))
        return answer

    async def _click(self, person, card):
        answer = self._answer(re.search(r"'(q-\w+):", str(card.blocks))[1], person, card.buttons)
        if (await self.slack.click(person, card, answer.option)).ok:
            answer.acknowledged_at = time.time()

    async def _open(self, person, card, label):
        """The form, or None if a strike or a decision came first."""
        if self.slack.modal(person):
            await self.slack.close(person)
        if (await self.slack.click(person, card, label)).ok:
            for _ in range(100):
                if view := self.slack.modal(person):
                    return view
                await asyncio.sleep(0.02)
        return None

    async def _submit(self, person, view, entries=None):
        """Whether it was acknowledged. A form that came late may have taken this one's place."""
        shown = self.slack.modal(person)
        if not (shown and shown.id == view.id and "submit" in shown.definition):
            return False
        return (await self.slack.submit(person, entries)).ok

    async def _review(self, person, fold):
        """Answers one page of its list."""
        if not (view := await self._open(person, fold, "Review…")):
            return
        rows = {x["block_id"]: str(x) for x in view.blocks if x["block_id"].startswith("q-")}
        answers = {id: self._answer(id.partition(":")[0], person, x) for id, x in rows.items()}
        marks = {id: each.option for id, each in answers.items()}
        if not (marks and await self._submit(person, view, marks)):
            return
        checking = self.slack.modal(person)
        if checking.title != "Check your answers" or not await self._submit(person, view):
            return
        # The acknowledgement may come before the answers are taken. The page after it tells.
        told = self.slack.modal(person).content
        if "Recorded." in told and "Not answered" not in checking.content + told:
            self.evidence.counts["review lists"] += 1
            for each in answers.values():
                each.acknowledged_at = time.time()

    async def _allow(self, person, card):
        view = await self._open(person, card, _ALLOW)
        if not view or view.title != "Approve and allow":
            return
        question = json.loads(view.definition["private_metadata"])["seen"][0]
        roll = self.dice.randint
        offer = Offer(uses=roll(1, MOST_USES), each=roll(5, 9), total=roll(8, 20))
        self.evidence.offers.setdefault(question, []).append(offer)
        self.evidence.answers.append(answer := Answer(question, person, "Approve"))
        terms = {
            "How many more calls": offer.uses,
            "May have any value": "tag",
            "Limit on amount, each time": offer.each,
            "Limit on amount, in total": offer.total,
        }
        # The first submission shows the new terms. The form closes once the second has counted.
        submitted = await self._submit(person, view, terms) and await self._submit(person, view)
        if submitted and not self.slack.modal(person):
            answer.acknowledged_at = time.time()

    async def _revoke(self, summary):
        if (await self.slack.click(COLLEAGUE, summary, "Revoke")).ok:
            grant = re.search(r"grant-\w+", summary.content)[0]
            self.evidence.revoked.setdefault(grant, time.time())
