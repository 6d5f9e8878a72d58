"""Each check of the crash test passes on a sound record, and fails on one fault put into it."""

import hashlib
import json
from types import SimpleNamespace

import pytest

from tests.crash import checks
from tests.crash.evidence import Answer, Call, Evidence, Offer, Question, Reply, Run
from tests.kit.definitions import APPROVER, COLLEAGUE, FINANCE


def entry(type, question=None, who=None, at=1, **data):
    return {"type": type, "question_id": question, "who": who, "at": at, "data": data}


def use(tag, amount):
    return entry("grant_used", at=2, grant="grant-1", fields={"tag": tag, "amount": amount})


def seal(evidence, *entries):
    for each in entries:
        id, text = len(evidence.export) + 1, json.dumps(each)
        before = json.loads(evidence.export[-1])["hash"] if evidence.export else "0" * 64
        hash = hashlib.sha256(f"{before} {id} {text}".encode()).hexdigest()
        evidence.export.append(f'{{"id":{id},"number":{id},"hash":"{hash}","entry":{text}}}')


def sound():
    """A command under levels, a delivery, and gateway calls that get a grant and use it."""
    gateway = {"name": "single-call", "route": "api", "ended_at": 5}
    evidence = Evidence(
        started={"a"},
        deliveries=[Reply("b", "started", "run-b"), Reply("b", "duplicate", "run-b")],
        gateway=[Reply("c", "pending", "run-c"), Reply("c", "lost"), Reply("c", "done")],
        answers=[
            Answer("q-a", APPROVER, "Approve", 1),
            Answer("q-a", FINANCE, "Approve", 3),
            Answer("q-b", APPROVER, "Deny", 1),
            Answer("q-c", COLLEAGUE, "Approve", 1),
        ],
        offers={"q-c": [Offer(uses=2, each=5, total=8)]},
        revoked={"grant-1": 3},
        calls=[Call("spend", "a", 90), Call("tip", "c", 1), Call("tip", "d", 4)],
        messages=[SimpleNamespace(text="Completed", content="run-a `pay` · *Approved*")],
        runs=[
            Run("run-a", "levels", "a"),
            Run("run-b", "github", "b", "denied", route="webhook"),
            Run("run-c", tag="c", **gateway),
            Run("run-d", tag="d", **gateway),
            Run("run-e", "cron", "e", route="schedule", created_at=90),
        ],
        questions=[
            Question("q-a", "run-a", "a", "Approve", policy="levels", amount=90, closed_at=2),
            Question("q-b", "run-b", "b", "Deny"),
            Question("q-c", "run-c", "c", "Approve"),
        ],
    )
    seal(evidence, *(entry(x, f"q-{id}") for x in ("asked", "settled") for id in "abc"))
    seal(evidence, entry("voted", "q-a", APPROVER), entry("granted", "q-c", grant="grant-1"))
    seal(evidence, use("d", 4))
    evidence.heads = ["{id}:{hash}".format(**json.loads(evidence.export[-1]))]
    return evidence


def change(items, at, **fields):
    items[at] = items[at]._replace(**fields)


def again(evidence, at, **fields):
    evidence.runs.append(evidence.runs[at]._replace(id="run-z", **fields))


def approve_and_send_again(evidence):
    evidence.questions.append(evidence.questions[0])
    evidence.calls.append(evidence.calls[0])


FAULTS = {
    "Nobody gave this answer": lambda x: change(x.questions, 1, option="Approve"),
    "A level was left out": lambda x: x.answers.pop(1),
    "Answers were lost: [Answer(question='q-a'": lambda x: x.export.pop(6),
    "Answers were lost: [Answer(question='q-b'": lambda x: change(x.questions, 1, closed_at=2),
    "Sent unapproved": lambda x: x.calls.append(Call("pay", "b")),
    "Too often": lambda x: x.calls.append(x.calls[2]),
    "Repeated": approve_and_send_again,
    "a was never sent": lambda x: x.calls.pop(0),
    "came of no approval": lambda x: change(x.questions, 2, option="Deny"),
    "allowed [4, 1, 1]": lambda x: seal(x, use("y", 1), use("z", 1)),
    "allowed [6]": lambda x: change(x.calls, 2, amount=6),
    "allowed [4, 5]": lambda x: seal(x, use("z", 5)),
    "beyond None": lambda x: x.offers.clear(),
    "used after its end": lambda x: seal(x, entry("grant_ended", grant="grant-1"), use("z", 1)),
    "was revoked": lambda x: x.revoked.update({"grant-1": 1}),
    "Acknowledged, but not started": lambda x: x.started.add("z"),
    "Started twice": lambda x: again(x, 1),
    "Not the event's run": lambda x: x.runs.pop(1),
    "Twice: ": lambda x: x.deliveries.append(x.deliveries[0]),
    "more runs than slots": lambda x: again(x, 4, tag="z", created_at=100),
    "Not joined": lambda x: again(x, 2, created_at=4, warned=True),
    "Forgotten": lambda x: change(x.gateway, 0, run="run-z"),
    "No warning": lambda x: again(x, 2, created_at=6),
    "Not the result": lambda x: change(x.gateway, 2, outcome="error"),
    "told as done, but never sent": lambda x: x.calls.pop(1),
    "A wrong end": lambda x: change(x.runs, 0, status="failed", error="KeyError"),
    "Retried twice": lambda x: [again(x, 0, retry_of="run-a") for _ in range(2)],
    "A retry is amiss": lambda x: change(x.runs, 0, name="retried", status="failed", error="400"),
    "Its end was not shown": lambda x: x.messages.clear(),
    "Still open": lambda x: x.messages.append(SimpleNamespace(text="", content="`pay` · Waiting")),
    "The chain breaks": lambda x: x.export.append(x.export.pop().replace('"at": 2', '"at": 1')),
    "lost the heads": lambda x: x.export.pop(),
    "Not one entry `settled`": lambda x: seal(x, entry("settled", "q-a")),
}


def test_a_sound_record_passes():
    assert checks.broken(sound()) == {}


@pytest.mark.parametrize("complaint", FAULTS)
def test_a_fault_is_found(complaint):
    FAULTS[complaint](evidence := sound())
    assert complaint in "\n".join(checks.broken(evidence).values())
