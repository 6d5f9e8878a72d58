"""Who may answer one question, right now."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from sayso.base.errors import Refused
from sayso.base.principals import CHANNEL, REQUESTER, is_key, is_user
from sayso.policies.directory import Directory, includes
from sayso.policies.policy import Level, last_resort
from sayso.records.effects import Person
from sayso.records.questions import OPERATORS, Question, Vote


class NotAnApprover(Refused):
    def __init__(self, approvers: list[str], policy: str) -> None:
        super().__init__(
            f"You are not an approver of this question. Its policy, {policy}, lists: "
            f"{', '.join(approvers)}."
        )
        self.approvers, self.policy = approvers, policy


@dataclass(slots=True)
class Approvers:
    question: Question
    policy: Level
    """The question's level of its policy."""
    operators: list[str]
    directory: Directory
    channel: str | None
    """What `channel` means here. The configuration names it, and never a requester."""
    covers: Mapping[str, str] = field(default_factory=dict)
    """Who covers for each person who is away."""

    @property
    def names(self) -> list[str]:
        """As the policy writes them, with everyone that the question has been escalated to."""
        escalated = self.policy.escalated_to(slice(self.question.stage), self.operators)
        return list(dict.fromkeys([*self.first_asked, *escalated]))

    @property
    def first_asked(self) -> list[str]:
        if not (found := self.question.looked_up) or self.looking_up:
            return self.policy.approvers
        operators = last_resort(self.operators) if OPERATORS in found else []
        return [*self.policy.approvers, *(x for x in found if x != OPERATORS), *operators]

    @property
    def looking_up(self) -> bool:
        """What the question holds is not, or not yet, what its level's lookups found."""
        return self.question.lookups_key != self.policy.lookups_key

    async def seat(self, who: str) -> tuple[Person, str]:
        """The person, and whose voice they have. Raises `Refused` if they have none."""
        if is_key(who):
            self._require_uncounted(who)
            if who not in self.names or who in self.policy.exclude:
                raise self._not_an_approver()
            return Person(id=who, name=who), who
        person = await self._unbarred(who)
        if await self.includes(self.names, who):
            return person, who
        taken = {vote.seat for vote in self.question.votes if vote.by.id != who}
        absent = [each for each in self.covers if self.stand_in(each) == who]
        for each in sorted(absent, key=lambda each: each in taken):
            if await self._is_approver(each):
                return person, each
        raise self._not_an_approver()

    def _require_uncounted(self, who: str) -> None:
        if level := self.question.counted_at(who):
            raise Refused(
                f"You already count at the level {level}. "
                f"The level {self.question.level} needs someone else."
            )

    def _not_an_approver(self) -> Refused:
        if self.looking_up:
            return Refused("sayso is still looking up who approves this. Try again in a moment.")
        names = [(self.channel or each) if each == CHANNEL else each for each in self.names]
        policy, level = self.question.policy, self.question.level
        return NotAnApprover(names, f"{policy}, at its present level {level}" if level else policy)

    async def may_answer(self, who: str) -> bool:
        try:
            await self.seat(who)
        except Refused:
            return False
        return True

    async def valid_votes(self) -> list[Vote]:
        return [vote for vote in self.question.votes if await self._still_counts(vote)]

    async def _still_counts(self, vote: Vote) -> bool:
        """Not once its voter, or the person whom they covered for, has lost the right."""
        if vote.seat == vote.by.id:
            return await self.may_answer(vote.seat)
        try:
            await self._unbarred(vote.by.id)
        except Refused:
            return False
        return await self._is_approver(vote.seat)

    def stand_in(self, who: str) -> str:
        """Follow the chain of cover to someone who is here. A cycle covers for nobody."""
        chain = [who]
        while chain[-1] in self.covers:
            if self.covers[chain[-1]] in chain:
                return who
            chain.append(self.covers[chain[-1]])
        return chain[-1]

    async def everyone(self, names: Iterable[str] | None = None, enough: int = 0) -> list[str]:
        """The ids of those who may answer, among `names`. It stops looking at `enough`."""
        found: dict[str, None] = {}
        for name in self.names if names is None else names:
            for who in sorted(await self._members(name)):
                if await (self.may_answer if is_key(who) else self._is_approver)(who):
                    found[who] = None
                if enough and len(found) >= enough:
                    return list(found)
        return list(found)

    async def awaited(self, names: Iterable[str]) -> list[str]:
        """Whom to chase among `names`: those who may answer and have not.

        Someone's cover is chased in their place, but only if the cover can still answer.
        """
        heard = {who for vote in self.question.votes for who in (vote.seat, vote.by.id)}
        found: dict[str, None] = {}
        for who in await self.everyone(names):
            if who not in heard and not is_key(who):
                cover = self.stand_in(who)
                covered = cover != who and cover not in heard and await self.may_answer(cover)
                found[cover if covered else who] = None
        return list(found)

    async def includes(self, names: Iterable[str], who: str) -> bool:
        return await includes(self.directory, self._spelt_out(names), who)

    async def _is_approver(self, who: str) -> bool:
        try:
            await self._unbarred(who)
        except Refused:
            return False
        return await self.includes(self.names, who)

    async def _unbarred(self, who: str) -> Person:
        profile, name = await self.directory.profile(who), self.question.policy
        if not profile.full_member:
            raise Refused(
                "Only full members of this workspace can answer, not guests or outsiders."
            )
        self._require_uncounted(who)
        if who in self.question.requesters and not self.policy.lets_requester_answer:
            raise Refused(
                "You asked for this run, so someone else has to answer. "
                f"To allow it, set self_approval: true in the policy {name}."
            )
        if await self.includes(self.policy.exclude, who):
            raise Refused(f"The policy {name} lists you under exclude, so you cannot answer.")
        return profile.person

    async def _members(self, name: str) -> set[str]:
        found: set[str] = set()
        for each in self._spelt_out([name]):
            found |= {each} if is_user(each) or is_key(each) else await self.directory.members(each)
        return found

    def _spelt_out(self, names: Iterable[str]) -> list[str]:
        """With `requester` and `channel` replaced by what they mean for this question."""
        meanings = {
            REQUESTER: list(filter(is_user, self.question.requesters)),
            CHANNEL: [self.channel] if self.channel else [],
        }
        return [each for name in names for each in meanings.get(name, [name])]
