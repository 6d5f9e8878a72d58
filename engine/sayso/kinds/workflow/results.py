"""What steps and loops leave behind."""

from sayso.base.errors import LimitPassed
from sayso.base.sizes import size_of
from sayso.base.values import Json, JsonObject
from sayso.kinds.transition import Transition
from sayso.kinds.workflow.scope import follow
from sayso.kinds.workflow.state import Frame, Loop
from sayso.kinds.workflow.step import Foreach
from sayso.kinds.workflow.steps.base import Done
from sayso.records.effects import Outcome

_PAGE = 100


def step_status(done: Done | None) -> str:
    if done is None:
        return "skipped"
    return "completed" if done.outcome.status == "ok" else done.outcome.status


def note_item(loop: Loop, foreach: Foreach, index: int, item: Frame, now: Transition) -> None:
    """Move an ended item from the checkpoint into the journal."""
    status = item.stop.status if item.stop else "completed"
    loop.counts[status] = loop.counts.get(status, 0) + 1
    if not foreach.collect_results:
        return
    own = item.values.keys() - {"item", foreach.item_variable_name}
    values = {name: pointer for name, pointer in item.values.items() if name in own}
    pointers = {each for each in (item.last, *values.values()) if each}
    now.read_many({seq for seq, _ in pointers})
    loop.collected_bytes += sum(size_of(follow(each, now)) for each in pointers)
    error = item.stop.error if item.stop else None
    entry = {"index": index, "status": status, "error": error, "last": item.last, "values": values}
    loop.ended.append(now.record("item", entry))
    if len(loop.ended) == _PAGE:
        loop.pages.append(now.record("items", {"seqs": loop.ended}))
        loop.ended = []


def of_loop(loop: Loop, foreach: Foreach, now: Transition) -> Outcome:
    if loop.stop:
        return Outcome(status=loop.stop.status, error=loop.stop.error)
    if not foreach.collect_results:
        return Outcome(status="ok", value={"total": loop.total, "completed": 0, **loop.counts})
    if loop.collected_bytes > (most := now.limits.value_bytes):
        what = "Every item has run, but their results are too many bytes for collect_results"
        return Outcome(status="failed", error=str(LimitPassed(what, "value_bytes", most)))
    seqs = [seq for page in now.read_many(loop.pages) for seq in page["seqs"]] + loop.ended
    items = sorted(now.read_many(seqs), key=lambda item: item["index"])
    pointers = [each for item in items for each in (item["last"], *item["values"].values())]
    now.read_many({pointer[0] for pointer in pointers if pointer})  # One load, not one an item.
    return Outcome(status="ok", value=[_collected(item, now) for item in items])


def _collected(item: JsonObject, now: Transition) -> JsonObject:
    def value(pointer: Json) -> Json:
        return follow((pointer[0], tuple(pointer[1])), now) if pointer else None

    return {
        "index": item["index"],
        "status": item["status"],
        "error": item["error"],
        "result": value(item["last"]),
        "context": {name: value(pointer) for name, pointer in item["values"].items()},
    }
