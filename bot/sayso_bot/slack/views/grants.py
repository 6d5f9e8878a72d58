"""Grants in Slack: the form that gives one, its summary, and the list."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

from sayso.base.clock import format_duration
from sayso.base.errors import Invalid
from sayso.base.specs import parse
from sayso.base.values import JsonObject, fingerprint
from sayso.policies import grants
from sayso.policies.grants import Allow
from sayso.policies.policy import Ceilings
from sayso.records.grants import Grant
from sayso.records.questions import Question
from sayso_bot.slack.views import blocks, cards, inputs, modals, questions
from sayso_bot.slack.views.blocks import Block, Cutter, Message, bold, context, line, rich

SUBMIT, REVOKE = "allow", "revoke_grant"
_MOST_LISTED = 10
_MOST_BOUNDED = 5
_MOST_CHECKBOXES = 10


@dataclass(frozen=True)
class AllowForm:
    """Slack cannot redraw a sentence as one types, so changed terms are shown before they count."""

    question: Question
    ceilings: Ceilings
    holder: str
    needs_reason: bool

    def first(self) -> JsonObject:
        """What an earlier approver offered, or else the narrowest terms."""
        if (terms := grants.offer(self.question)) is None:
            lasting = min(grants.USUAL_SECONDS, self.ceilings.seconds)
            return {"for": _duration(lasting), "uses": self.ceilings.uses}
        bounds = {"each": terms.each, "total": terms.total}
        free = [name for name in terms.free if name not in terms.each | terms.total]
        lasting, uses = (
            min(terms.seconds, self.ceilings.seconds),
            min(terms.uses, self.ceilings.uses),
        )
        return {"for": _duration(lasting), "uses": uses, "any": free, **bounds}

    def sentence(self, allow: JsonObject) -> str:
        ask = self.question.shown
        terms = parse(Allow, allow).terms(self.ceilings, self.question.ask.fields)
        return grants.sentence(terms, self.holder, ask.action or "", ask.fields)

    def view(self, allow: JsonObject, *, again: bool = False) -> Block:
        sentence, question = self.sentence(allow), self.question
        lead = "Not approved yet. Read what your changes allow:" if again else "You also allow:"
        content = [
            rich(*questions.heading(question, Cutter(sys.maxsize))),
            {"type": "divider"},
            rich(line(bold(lead)), blocks.quote(sentence)),
            *self._inputs(allow),
            context("If you change these, you will see the new sentence before it counts."),
        ]
        seen, shown = cards.Seen(question.id, question.revision), fingerprint(sentence)
        title = "Approve and allow"
        return modals.modal(title, content, title, SUBMIT, seen=seen, shown=shown)

    def _inputs(self, allow: JsonObject) -> Iterator[Block]:
        most = f"Like 30m or 2h. At most {format_duration(self.ceilings.seconds)}."
        yield inputs.block("for", "For how long", _text(allow.get("for")), hint=most)
        count = _number(allow.get("uses")) | {"is_decimal_allowed": False, "min_value": "1"}
        yield inputs.block(
            "uses", "How many more calls", count, hint=f"At most {self.ceilings.uses}."
        )
        if names := self._names:
            options = inputs.options(names)
            ticked = [
                x for x, name in zip(options, names, strict=True) if name in allow.get("any", [])
            ]
            boxes = {"type": "checkboxes", "options": options}
            boxes |= {"initial_options": ticked} if ticked else {}
            yield inputs.block("any", "May have any value", boxes, optional=True)
        for n, name in enumerate(self._numbers):
            for key, label in (("each", "each time"), ("total", "in total")):
                element = _number(allow.get(key, {}).get(name))
                yield inputs.block(
                    f"{key}-{n}", f"Limit on {name}, {label}", element, optional=True
                )
        if self.needs_reason:
            yield inputs.block("reason", "Reason", _text(None))

    @property
    def _names(self) -> list[str]:
        return list(self.question.ask.fields)[:_MOST_CHECKBOXES]

    @property
    def _numbers(self) -> list[str]:
        fields = self.question.shown.fields
        return [x for x in fields if grants.amount(fields[x]) is not None][:_MOST_BOUNDED]

    def read(self, state: JsonObject) -> JsonObject:
        ticked = inputs.held(state, "any").get("selected_options") or []
        uses = inputs.typed(state, "uses") or ""
        bounds = {
            key: {
                name: most
                for n, name in enumerate(self._numbers)
                if (most := inputs.typed(state, f"{key}-{n}"))
            }
            for key in ("each", "total")
        }
        return {
            "for": inputs.typed(state, "for"),
            "uses": int(uses) if uses.isdecimal() and len(uses) < 20 else uses,
            "any": [self._names[int(each["value"])] for each in ticked],
            **bounds,
        }

    def errors(self, error: Invalid) -> dict[str, str]:
        """Each problem under its input, or else under the first."""
        places: dict[tuple[str | int, ...], str] = {("for",): "for", ("uses",): "uses"}
        for n, name in enumerate(self._numbers):
            places |= {(key, name): f"{key}-{n}" for key in ("each", "total")}
        return {places.get(x.at, "for"): blocks.clip(x.message, 1_000) for x in error.problems}


def _duration(seconds: float) -> str:
    """Exactly, unlike `format_duration`, whose rounding could pass a ceiling."""
    for unit, size in (("h", 3_600), ("m", 60)):
        if not seconds % size:
            return f"{seconds // size:.0f}{unit}"
    return f"{seconds:.12g}s"


def _text(value: object) -> Block:
    return {"type": "plain_text_input"} | ({} if value is None else {"initial_value": str(value)})


def _number(value: object) -> Block:
    return _text(value) | {"type": "number_input", "is_decimal_allowed": True, "min_value": "0"}


def summary(grant: Grant) -> Message:
    """The one message in the card's thread that tells of all its uses."""
    gist = f"{'Grant ended' if grant.ended else 'Allowed'}: {grants.describe(grant)}"
    return Message(gist, blocks.fit(lambda cutter: _blocks(grant, cutter)))


def listed(live: list[Grant]) -> Message:
    def build(cutter: Cutter) -> list[Block]:
        shown = cutter.some(live)[:_MOST_LISTED]
        rest = f"…and {len(live) - len(shown):,} more, which `sayso grants` lists in a terminal"
        more = [context(rest)] * (len(live) > len(shown))
        return [*(block for each in shown for block in _blocks(each, cutter)), *more]

    if not live:
        return blocks.just_text("There is no live grant that you gave, hold or could give.")
    return Message("Live grants", blocks.fit(build))


def _blocks(grant: Grant, cutter: Cutter) -> list[Block]:
    lead = "🔒 Grant ended: " if grant.ended else "🔓 Allowed: "
    lines = [
        line(bold(lead), cutter.text(grants.describe(grant))),
        line(cutter.text(f"{grants.usage(grant)}. {grant.ended or ''}".strip())),
    ]
    about = context(
        grant.id,
        f"from {blocks.mentions(grant.givers)}",
        "" if grant.ended else f"until {blocks.when(grant.until)}",
        f"latest: {', '.join(grant.latest_runs)}" if grant.latest_runs else "",
    )
    revoke = [] if grant.ended else [blocks.button("Revoke", REVOKE, value=grant.id)]
    return [rich(*lines), about, *blocks.button_rows(revoke, grant.id)]
