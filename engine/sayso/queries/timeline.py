"""A run's timeline: what it worked on and waited for, a page of its journal at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from sayso.base.errors import NotFound
from sayso.base.masking import for_display
from sayso.base.values import Json
from sayso.kinds.registry import BY_KIND
from sayso.kinds.trace_lines import LineType, arguments_of, shown
from sayso.kinds.transition import STARTED_SEQ
from sayso.queries.trace import audit_lines
from sayso.records.effects import CallAction, CallModel, Wait, Work
from sayso.records.questions import Question
from sayso.records.runs import Effect, Entry, Run
from sayso.records.usage import ModelCall
from sayso.store.excerpts import Excerpts
from sayso.store.store import Store
from sayso.store.timeline import MOST_ROWS, Stretch

PAGE_ENTRIES = 200
_MOST_UNFOLDED, _MOST_ITEMS, _ROOM = 10, 50, 500_000
_AUDITED = ("grant_used", "retried", "retry_started")

Activity: TypeAlias = Literal["working", "waiting", "child", "moment"]


@dataclass(frozen=True, kw_only=True)
class Span:
    """One row. Its texts are masked."""

    key: str
    type: LineType | Literal["model", "child"]
    label: str
    at: float
    """When it was recorded, which gives its place in the list."""
    activity: Activity = "moment"
    began: float
    ended: float | None
    """None while it goes on."""
    arguments: str = ""
    text: str = ""
    depth: int = 0
    entry: tuple[str, int] | None = None
    """The run and the `seq` under which `step` gives it whole."""
    question: Question | None = None
    child: str | None = None
    model_call: ModelCall | None = None
    inside: list["Span"] = field(default_factory=list)


@dataclass(frozen=True)
class Timeline:
    spans: list[Span]
    page: int
    pages: int
    complete: bool
    """False if this page has too many questions or children to show them all."""
    now: float

    def periods(self, activity: Activity) -> list[tuple[float, float]]:
        """In which any span was doing that. They do not overlap."""
        found: list[tuple[float, float]] = []
        for each in sorted(self.spans, key=lambda span: span.began):
            if each.activity == activity:
                began, ended = each.began, self.end_of(each)
                if found and began <= found[-1][1]:
                    began, ended = found[-1][0], max(ended, found.pop()[1])
                found.append((began, ended))
        return found

    def seconds(self, activity: Activity) -> float:
        return sum(ended - began for began, ended in self.periods(activity))

    def end_of(self, span: Span) -> float:
        return max(span.began, self.now if span.ended is None else span.ended)


class Timelines:
    """Serves one request."""

    def __init__(self, store: Store, now: float) -> None:
        self._store, self._now = store, now
        self._excerpts = Excerpts(store.database, _ROOM)
        self._unfolded, self._complete = 0, True

    async def page(self, run: Run, page: int | None) -> Timeline:
        """By default the last, where the trouble or the news is, unless the run has completed."""
        pages = max(1, -(-run.journal_length // PAGE_ENTRIES))
        page = min(max(page or (1 if run.status == "completed" else pages), 1), pages)
        spans = await self._spans(run, (page - 1) * PAGE_ENTRIES)
        return Timeline(list(_flat(spans, 0)), page, pages, self._complete, self._now)

    async def step(self, run: Run, seq: int, excerpts: Excerpts) -> Span:
        wanted = [seq] if 0 <= seq < run.journal_length else []
        entries = await _with_turns(excerpts, run, await excerpts.entries(run.id, wanted))
        for span in _journal_spans(run, entries, []):
            if span.entry == (run.id, seq):
                return span
        raise NotFound(f"The run {run.id} has no such step.")

    async def _spans(self, run: Run, first: int) -> list[Span]:
        end = first + PAGE_ENTRIES
        entries = await self._excerpts.entries(run.id, range(max(first - 1, 0), end))
        is_last = end >= run.journal_length
        since, until = entries[0].at if first else None, None if is_last else entries[-1].at
        stretch = Stretch(self._store.database, run, since, until)
        entries = await _with_turns(self._excerpts, run, [x for x in entries if x.seq >= first])
        for each in entries:
            each.data |= {x: abridged(each.data[x]) for x in ("input", "value") if x in each.data}
        calls = await stretch.model_calls()
        spans = [
            each
            for each in _journal_spans(run, entries, calls)
            if not each.entry or each.entry[1] >= first
        ]
        spans += list(_other_model_calls(calls, spans))
        questions, children = await stretch.questions(), await stretch.children()
        self._complete &= max(len(questions), len(children)) < MOST_ROWS
        for entry in await stretch.audit(_AUDITED):
            for line in audit_lines(entry):
                spans.append(
                    _moment(f"audit-{entry.id}", line.type, line.label, line.at, line.text)
                )
        spans += map(_question_span, questions)
        spans += [await self._child(each, len(children)) for each in children]
        spans.sort(key=lambda each: (each.at, each.entry is None))
        if is_last and not run.finished:
            latest = max((each.ended or each.began for each in spans), default=run.created_at)
            effects = await self._store.listings.timed_effects(run.id)
            own = (each for each in effects if each.run_id == run.id)
            spans += filter(None, (_under_way(each, latest) for each in own))
        return spans

    async def _child(self, child: Run, siblings: int) -> Span:
        """Whoever may read a run may know only that a private child of it started and ended."""
        few = max(siblings, self._unfolded + 1) <= _MOST_UNFOLDED
        unfolds = few and not child.private and child.journal_length <= PAGE_ENTRIES
        self._unfolded += unfolds
        how = child.status.replace("_", " ") if child.status != "completed" else ""
        return Span(
            key=child.id,
            type="child",
            label=child.chain[-1] + ", in private" * child.private,
            at=child.created_at,
            activity="child",
            began=child.created_at,
            ended=child.ended_at,
            text=how if child.finished else "",
            child=child.id,
            inside=await self._spans(child, 0) if unfolds else [],
        )


def abridged(value: Json) -> Json:
    """Less the ends of its long lists, which would be slow to mask and would not be shown."""
    if isinstance(value, dict):
        return {name: abridged(item) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    more = len(value) - _MOST_ITEMS
    return [*map(abridged, value[:_MOST_ITEMS]), *[f"[{more:,} more, not shown]"] * (more > 0)]


async def _with_turns(excerpts: Excerpts, run: Run, entries: list[Entry]) -> list[Entry]:
    """A call's name and arguments are in the model's turn, which may be on an earlier page."""
    needed = {each.data["turn"] for each in entries if each.type.endswith("observation")}
    lacking = needed - {each.seq for each in entries}
    return [*await excerpts.entries(run.id, lacking), *entries] if lacking else entries


def _journal_spans(run: Run, entries: list[Entry], calls: list[ModelCall]) -> list[Span]:
    by_seq, spans = {each.seq: each for each in entries}, []
    for entry in entries:
        if entry.seq == STARTED_SEQ:
            started = _moment(f"{run.id}-0", "started", "Started", entry.at)
            given = _shown(entry.data["input"])
            spans.append(replace(started, arguments=given, entry=(run.id, entry.seq)))
        elif entry.type == "turn":
            spans.append(_turn_span(entry, calls))
    for number, line in enumerate(BY_KIND[run.kind].trace_lines(entries, lambda _: False)):
        if line.type in ("thought", "call"):  # They are shown with the turn, and with the result.
            continue
        span = _moment(f"{run.id}-line-{number}", line.type, line.label, line.at, line.text)
        if line.seq is not None:
            span = _with_work(span, by_seq[line.seq], by_seq)
        spans.append(span)
    return sorted(spans, key=lambda each: (each.at, each.entry[1] if each.entry else -1))


def _with_work(span: Span, entry: Entry, by_seq: dict[int, Entry]) -> Span:
    data = entry.data
    work = Work.from_json({} if data.get("kept") else data.get("work", {}))
    activity: Activity = "waiting" if work.waited else "working" if work.seconds else "moment"
    return replace(
        span,
        activity=activity,
        began=entry.at - (work.waited or work.seconds),
        arguments=_shown(arguments_of(entry, by_seq)),
        entry=(entry.run_id, entry.seq),
    )


def _turn_span(turn: Entry, calls: list[ModelCall]) -> Span:
    """Its request is the latest that was sent before it, which it takes out of `calls`."""
    earlier = [index for index, each in enumerate(calls) if each.at <= turn.at]
    call = calls.pop(earlier[-1]) if earlier else None
    return Span(
        key=f"{turn.run_id}-{turn.seq}",
        type="model",
        label=f"Model turn {turn.data['iteration'] + 1}",
        at=turn.at,
        activity="working" if call else "moment",
        began=turn.at - (call.seconds if call else 0),
        ended=turn.at,
        text=shown(turn.data["text"] or ""),
        entry=(turn.run_id, turn.seq),
        model_call=call,
    )


def _other_model_calls(calls: list[ModelCall], spans: list[Span]) -> Iterator[Span]:
    """Those of no turn and no step: a script's, a failed one, or an answer to a comment."""
    steps = [each for each in spans if each.activity == "working" and not each.model_call]
    for call in calls:
        if not any(_may_hold(each, call) for each in steps):
            span = _moment(f"model-{call.id}", "note", "Model call", call.at)
            yield replace(span, activity="working", ended=call.at + call.seconds, model_call=call)


def _may_hold(step: Span, call: ModelCall) -> bool:
    """A step is recorded a moment after it has ended, so its bar lies a little late."""
    lag = step.at - (call.at + call.seconds)
    return step.at - step.began >= call.seconds - 0.001 and step.at >= call.at and lag < 2


def _question_span(question: Question) -> Span:
    return Span(
        key=question.id,
        type="asked",
        label=question.shown.text,
        at=question.asked_at,
        activity="waiting",
        began=question.asked_at,
        ended=None if question.status == "open" else question.closed_at or question.asked_at,
        question=question,
    )


def _under_way(effect: Effect, since: float) -> Span | None:
    """Its start is not stored, so it is drawn from the run's latest news."""
    request = effect.request
    span = _moment(effect.id, "call", "Model turn", since, effect.hold_up or "")
    span = replace(
        span, activity="working" if effect.status == "started" else "waiting", ended=None
    )
    if isinstance(request, CallAction):
        arguments = _shown(Work.brief(request.arguments))
        return replace(span, label=request.action, arguments=arguments)
    if isinstance(request, Wait) and request.since is not None:
        return replace(span, label="Wait", began=request.since)
    return span if isinstance(request, CallModel) else None


def _moment(key: str, type: LineType, label: str, at: float, text: str = "") -> Span:
    label, text = for_display(label), for_display(text)
    return Span(key=key, type=type, label=label, at=at, began=at, ended=at, text=text)


def _shown(value: Json) -> str:
    return shown(value) if value else ""


def _flat(spans: list[Span], depth: int) -> Iterator[Span]:
    for each in spans:
        yield replace(each, depth=depth, inside=[])
        yield from _flat(each.inside, depth + 1)
