"""How heavy work grows, and how promptly clicks are acknowledged beside it.

python -m tests.bench.scaling [CASE...]

A click is sent every 20 ms, whether or not the last was acknowledged, and timed from when it was
due. Each approves a question of its own, so its acknowledgement waits for a commit.
"""

import asyncio
import json
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sayso
from sayso.base.values import encode
from sayso.interface import QuestionFilter
from sayso_bot.playground import Playground
from sayso_bot.service.app import favour_latency
from tests.kit.definitions import APPROVER, REQUESTER, approval, foreach, step, workflow
from tests.kit.rigs import SlackRig
from tests.kit.servers import ModelServer

INTERVAL, QUESTIONS = 0.02, 1_000
CALLER = sayso.Caller(who=REQUESTER, route="bench")
OPEN = QuestionFilter(None, status="open")
EACH = foreach("@input.rows", step("do", what="@item"), max_concurrency=50, collect_results=True)
SIDES = {"left": "@input.rows", "right": "@input.others", "matchOn": ["currency"]}
DEFINITIONS = [
    workflow(approval(), name="waiting"),
    workflow(EACH, name="foreach"),
    workflow(step("matcher", tolerance=0.5, **SIDES), name="match"),
    workflow(step("matcher", fuzzyThreshold=99, **SIDES), name="fuzzy"),
]


def rows(size, more=0):
    return [{"currency": "EUR", "amount": n + more} for n in range(size)]


def runs(name, input, count=1):
    async def one(rig):
        run = await rig.engine.wait((await rig.engine.start(name, input, CALLER)).id)
        assert run.status == "completed", run.error
        return run.stored_bytes

    async def work(rig):
        return sum(await asyncio.gather(*(one(rig) for _ in range(count))))

    return work


def request(path, body, status=201, method="POST"):
    data = encode(body)

    async def work(rig):
        headers = {"Authorization": f"Bearer {rig.token}"}
        async with rig.http.request(method, path, data=data, headers=headers) as response:
            reply = await response.read()
        assert response.status == status, (response.status, reply[:300])

    return work


def question(value, field, status=200, **more):
    schema = {"properties": {"value": field}, **more}
    body = {"question": "Go?", "fields": {"value": value}, "schema": schema}
    return request("/questions", body, status)


def texts(size, word):
    return [{"currency": "EUR", "description": f"{word} number {n}"} for n in range(size)]


def table_rows(size):
    wide = [{f"field{k}": f"value {n} {k}" for k in range(5)} for n in range(size)]
    alike = [row | {"field0": f"one of {size}"} for row in wide]
    return request("/custom-tables/wide/bulk-insert", {"rows": alike})


def table_update(size):
    """Changes the rows that the case `table` wrote."""
    fields = {"field1": f"changed {size}"}
    body = {"keys": ["field0"], "values": [f"one of {size}"], "fields": fields}
    return request("/custom-tables/wide/update", body, 200, "PUT")


def huge_card(size):
    """An urgent question, whose card is drawn and whose review is opened."""
    fields = {"rows": rows(size), "log": "A line of the log.\n" * size}
    ask = request("/questions", {"question": "Huge?", "fields": fields, "urgency": "high"}, 200)

    async def work(rig):
        await ask(rig)
        while not (cards := [x for x in rig.slack.messages() if "Huge?" in x.text]):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        assert (await rig.slack.click(APPROVER, cards[-1], "Review…")).ok
        await rig.service.listeners.finish()

    return work


def choices(depth):
    levels = {f"n{n}": {"allOf": [{"$ref": f"#/$defs/n{n + 1}"}] * 2} for n in range(depth)}
    return question(1, {"$ref": "#/$defs/n0"}, 413, **{"$defs": levels | {f"n{depth}": True}})


def definition(size):
    steps = [step("do", what=f"Step {n} of {{{{input.order}}}}") for n in range(size)]
    return request("/workflows", workflow(*steps, name=f"long{size}"))


CASES = {
    "foreach": (lambda n: runs("foreach", {"rows": rows(n)}), [1_000, 10_000]),
    "matcher": (
        lambda n: runs("match", {"rows": rows(n), "others": rows(n, 0.25)[::-1]}),
        [1_000, 10_000, 100_000],
    ),
    "six-fuzzy": (
        lambda n: runs("fuzzy", {"rows": texts(n, "invoice"), "others": texts(n, "payment")}, 6),
        [500],
    ),
    "unique": (lambda n: question(rows(n), {"uniqueItems": True}), [4_000, 40_000]),
    "pattern": (lambda n: question("a", {"pattern": f"(a{{1000}}){{{n}}}"}, 413), [4_000]),
    "choices": (choices, [40]),
    "table": (table_rows, [1_000, 10_000]),
    "update": (table_update, [1_000, 10_000]),
    "card": (huge_card, [20_000]),
    "definition": (definition, [500, 5_000]),
}


async def watch_loop(held):
    """Notes the processor time that the loop uses before a timer gets its turn."""
    while True:
        before = time.thread_time()
        await asyncio.sleep(0.001)
        held.append(time.thread_time() - before)


def watch_interpreter(held, done):
    """Notes the processor time that all threads use before one more gets the interpreter."""
    while not done.is_set():
        before = time.process_time()
        time.sleep(0.001)
        held.append(time.process_time() - before)


def watch_writer(database, held):
    """Notes the processor time of each job on the writer's thread, with its commit."""
    submit = ThreadPoolExecutor.submit

    def timed(job, *arguments):
        before = time.thread_time()
        try:
            return job(*arguments)
        finally:
            held.append(time.thread_time() - before)

    database._thread.submit = lambda *job: submit(database._thread, timed, *job)


async def measure(rig, work):
    ids = [x.id for x in await rig.me.questions.newest(OPEN, QUESTIONS) if not x.ask.fields]
    held, clicks = {"loop_ms": [0], "writer_ms": [0], "interpreter_ms": [0]}, []

    async def click(id, due):
        action = rig.payload["actions"][0] | {"block_id": f"{id}:0:0"}
        copy = rig.payload | {"actions": [action], "container": {"type": "view"}}
        assert (await rig.slack.deliver("interactive", copy)).ok
        return time.perf_counter() - due

    watching = asyncio.create_task(watch_loop(held["loop_ms"]))
    watch_writer(rig.engine._parts.store.database, held["writer_ms"])
    done = threading.Event()
    threading.Thread(
        target=watch_interpreter, args=(held["interpreter_ms"], done), daemon=True
    ).start()
    began, working = time.perf_counter(), asyncio.create_task(work(rig))
    for id in ids:
        due = began + len(clicks) * INTERVAL
        await asyncio.wait([working], timeout=max(0, due - time.perf_counter()))
        if working.done() and due > time.perf_counter():
            break
        clicks.append(asyncio.create_task(click(id, due)))
    stored, seconds = await working, time.perf_counter() - began
    times = sorted(await asyncio.gather(*clicks))
    watching.cancel()
    done.set()
    slow = {"p99_ms": times[len(times) * 99 // 100], "max_ms": times[-1]}
    slow |= {name: max(each) for name, each in held.items()}
    figures = {"seconds": round(seconds, 1), "bytes": stored, "clicks": len(times)}
    return figures | {name: round(each * 1e3) for name, each in slow.items()}


async def prepare(rig):
    limits = {"starts_per_person": 10**6}
    await rig.up(*DEFINITIONS, limits=limits)
    api = await rig.api()
    columns = [{"name": f"field{k}", "type": "text"} for k in range(5)]
    await api("POST /custom-tables", {"name": "wide", "fields": columns})
    await rig.start("waiting")
    await rig.slack.click(APPROVER, rig.card(), "Approve")
    rig.token, rig.payload = api.token, rig.slack.last_payload


async def top_up(rig):
    missing = QUESTIONS - len(await rig.me.questions.newest(OPEN, QUESTIONS))
    await asyncio.gather(*(rig.engine.start("waiting", {}, CALLER) for _ in range(missing)))
    await rig.engine.settle()


async def main(folder, names):
    slack = Playground()
    async with slack.serving(), ModelServer() as model:
        rig = SlackRig(str(folder / "sayso.db"), model, slack)
        # Cards go at Slack's own rate, so that the stand-in's work does not count as sayso's.
        rig.speed = 1
        try:
            await prepare(rig)
            favour_latency()  # As `sayso serve` does.
            for name in names or CASES:
                make, sizes = CASES[name]
                for size in sizes:
                    await top_up(rig)
                    figures = await measure(rig, make(size))
                    print(json.dumps({"case": name, "size": size} | figures), flush=True)
        finally:
            await rig.down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder), sys.argv[1:]))
