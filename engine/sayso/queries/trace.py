"""A run's trace: what was thought, called and answered, in order, children included."""

from collections.abc import Iterator
from dataclasses import replace

from sayso.base.masking import for_display
from sayso.base.values import as_text
from sayso.kinds.registry import BY_KIND
from sayso.kinds.trace_lines import Line as Line
from sayso.kinds.trace_lines import shown
from sayso.kinds.transition import STARTED_SEQ
from sayso.queries.outcomes import phase_with_result
from sayso.records.notices import AuditEntry
from sayso.records.runs import Entry, Run
from sayso.records.spending import Spending
from sayso.store import spending
from sayso.store.excerpts import Excerpts
from sayso.store.store import Store

_MOST_CHILDREN = 50
_MOST_ENTRIES = 2_000
_QUESTION_NOTES = {
    "escalated": "The question went stale, and was escalated",
    "expired": "The question expired",
    "withdrawn": "The question was withdrawn",
}


async def trace(store: Store, excerpts: Excerpts, run: Run) -> list[Line]:
    """The latest entries of a very long run, and its first children."""
    tree = dict(list((await store.listings.subtree(run)).items())[: _MOST_CHILDREN + 1])
    answers = [x.result for x in tree.values() if BY_KIND[x.kind].answer(x.result) is not None]
    told: list[tuple[Run, Line]] = []
    for each in tree.values():
        entries = await excerpts.journal(each.id, last=_MOST_ENTRIES)
        told += ((each, _started(each, x)) for x in entries[:1] if x.seq == STARTED_SEQ)
        told += ((each, x) for x in BY_KIND[each.kind].trace_lines(entries, answers.__contains__))
    for entry in await store.listings.audit(root_id=run.root_id, limit=_MOST_ENTRIES):
        if entry.run_id in tree:
            asker = tree[entry.run_id]
            told += ((asker, line) for line in audit_lines(entry))
    for each in reversed(tree.values()):
        if each.ended_at is not None:
            how = each.status.replace("_", " ")
            if each.status == "completed":
                how = str(await phase_with_result(store, each))
            label = f"{each.chain[-1]} {how}"
            ended = Line(each.ended_at, "ended", label, each.error or "")
            told.append((each, ended))
    last = max((line.at for _, line in told), default=run.created_at)
    lines = list(_readable(told, run))
    end = len(lines) - (run.ended_at is not None)  # How it ended stays the last line.
    lines[end:end] = _usage_lines(await spending.of_run(store.database, run), run.ended_at or last)
    masked = (replace(x, label=for_display(x.label), text=for_display(x.text)) for x in lines)
    return sorted(masked, key=lambda line: line.at)


def _readable(told: list[tuple[Run, Line]], run: Run) -> Iterator[Line]:
    """Whoever may read a run may know only that a private child of it started and ended."""
    for each, flat in told:
        line = replace(flat, depth=len(each.chain) - len(run.chain))
        if each.id == run.id or not each.private:
            yield line
        elif line.type in ("started", "ended"):
            yield replace(line, text=f"in private, as {each.id}")


def _usage_lines(models: list[Spending], at: float) -> Iterator[Line]:
    for each in models:
        yield Line(at, "note", f"Used {each.of or 'a model'}", each.text())
    if len(models) > 1:
        yield Line(at, "note", "Used in all", Spending.total(models).text())


def _started(run: Run, entry: Entry) -> Line:
    by, given = f" by {run.origin.requester.name}", entry.data["input"]
    if run.parent_id:
        by, given = "", given.get("objective", given)
    return Line(entry.at, "started", f"{run.chain[-1]} started{by}", shown(given or ""))


def audit_lines(entry: AuditEntry) -> Iterator[Line]:
    data, at = entry.data, entry.at
    if entry.type == "asked":
        yield Line(at, "asked", "Asked", data["text"])
    elif entry.type == "voted":
        cover = f" (for {data['on_behalf_of']})" if "on_behalf_of" in data else ""
        chose = f"chose {data['option']}" if "option" in data else "answered"
        level = f" at the level {data['level']}" if "level" in data else ""
        yield Line(at, "answer", f"{data['name']}{cover} {chose}{level}", data.get("text", ""))
    elif entry.type == "edited":
        yield Line(at, "answer", f"{data['name']} edited the call", as_text(data["after"]))
    elif entry.type == "commented":
        who = f"{data['name']}, an AI agent," if data.get("by_model") else data["name"]
        used = f" (checked with {', '.join(data['used'])})" if "used" in data else ""
        yield Line(at, "note", f"{who} commented{used}", data["text"])
    elif entry.type == "level" and data["level"]:
        yield Line(at, "note", f"The question came to the level {data['level']}")
    elif entry.type == "looked_up":
        said = data["fault"] and f"{data['fault']} The operators were asked."
        yield Line(at, "note", "Approvers were looked up", said or ", ".join(data["found"]))
    elif entry.type == "granted":
        yield Line(at, "answer", f"Allowed ahead, as {data['grant']}", data["allows"])
    elif entry.type == "grant_used":
        yield Line(at, "answer", f"{data['action']} was allowed by {data['grant']}")
    elif entry.type == "retried":
        yield Line(at, "note", f"Retried by {entry.who}", f"as {data['retry']}")
    elif entry.type == "retry_started":
        yield Line(at, "note", f"This retries {data['retry_of']}")
    elif entry.type in _QUESTION_NOTES:
        yield Line(at, "note", _QUESTION_NOTES[entry.type])
