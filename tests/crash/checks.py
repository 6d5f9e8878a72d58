"""The promises of docs/guarantees.md, each checked against the evidence of a storm."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from itertools import pairwise

from tests.crash.configuration import FINANCE_ABOVE, PERIODS
from tests.kit.definitions import APPROVER, FINANCE

_LATEST_START_SECONDS = 10
"""From reading the clock for a slot to storing its run. A freeze can come between the two."""


def _grouped(items, key):
    groups = defaultdict(list)
    for each in items:
        groups[key(each)].append(each)
    return groups


def _first_runs(evidence):
    return _grouped((x for x in evidence.runs if not x.retry_of), lambda run: run.tag)


def _uses(evidence):
    return _grouped(evidence.audit("grant_used"), lambda use: use["data"]["grant"])


def _granted_tags(evidence):
    return [use["data"]["fields"]["tag"] for use in evidence.audit("grant_used")]


def _tags_answered(evidence, option):
    return Counter(x.tag for x in evidence.questions if x.tag and x.option == option)


def every_decision_was_given_by_those_who_must(evidence):
    given = {(x.question, x.person, x.option) for x in evidence.answers}
    chosen = {(question, option) for question, _, option in given}
    for each in filter(lambda x: x.option, evidence.questions):
        assert (each.id, each.option) in chosen, f"Nobody gave this answer: {each}"
        if each.policy == "levels" and each.option in ("Approve", "Retry"):
            for person in [APPROVER] + [FINANCE] * (each.amount > FINANCE_ABOVE):
                assert (each.id, person, each.option) in given, f"A level was left out: {each}"


def no_acknowledged_answer_was_lost(evidence):
    """By then its question was closed or, where levels go on asking, the person's vote stored."""
    questions = {each.id: each for each in evidence.questions}
    votes = _grouped(evidence.audit("voted"), lambda vote: (vote["question_id"], vote["who"]))
    lost = []
    for answer in evidence.answers:
        times = [(question := questions[answer.question]).closed_at]
        if question.policy == "levels":
            times += [vote["at"] for vote in votes[question.id, answer.person]]
        if min(times) > answer.acknowledged_at:
            lost.append(answer)
    assert len(lost) <= evidence.told_to_repeat, f"Answers were lost: {lost}"


def no_call_was_sent_unapproved(evidence):
    allowed = _tags_answered(evidence, "Approve") + Counter(_granted_tags(evidence))
    sent = Counter(each.tag for each in evidence.calls if each.action != "close")
    assert not sent.keys() - allowed.keys(), f"Sent unapproved: {sent.keys() - allowed.keys()}"
    assert not (more := sent - allowed - _tags_answered(evidence, "Retry")), f"Too often: {more}"


def no_call_was_sent_twice_unasked(evidence):
    """Not even with a second approval, as in a retry that forgot what had succeeded."""
    sent, runs = Counter(each.tag for each in evidence.calls), _first_runs(evidence)
    asked_for = Counter({tag: max(len(runs[tag]), 1) for tag in sent})
    assert not (more := sent - asked_for - _tags_answered(evidence, "Retry")), f"Repeated: {more}"


def every_approved_call_was_sent(evidence):
    """Unless a person was asked whether it was, or it was stopped because another had failed."""
    doubted = {x.tag for x in evidence.questions if x.purpose == "unknown_outcome"}
    sent, runs = {each.tag for each in evidence.calls}, _first_runs(evidence)
    for tag in {*_tags_answered(evidence, "Approve"), *_granted_tags(evidence)} - doubted - sent:
        own = runs[tag.partition(".")[0]]
        assert any(run.status == "failed" for run in own), f"{tag} was never sent."


def no_grant_was_exceeded(evidence):
    """Its terms are those that were typed, and its amounts those that the server received."""
    given = {each["data"]["grant"]: each for each in evidence.audit("granted")}
    ended = {each["data"]["grant"]: each["id"] for each in evidence.audit("grant_ended")}
    approved = {each.id for each in evidence.questions if each.option == "Approve"}
    received = {each.tag: each.amount for each in evidence.calls}
    for grant, uses in _uses(evidence).items():
        question = given[grant]["question_id"]
        # A call that a kill stopped has used its share too.
        calls = [use["data"]["fields"] for use in uses]
        amounts = [received.get(each["tag"], each["amount"]) for each in calls]
        assert question in approved, f"{grant} came of no approval."
        assert any(
            len(amounts) <= x.uses and max(amounts) <= x.each and sum(amounts) <= x.total
            for x in evidence.offers.get(question, [])
        ), f"{grant} allowed {amounts}, beyond {evidence.offers.get(question)}."
        last = uses[-1]
        assert last["id"] <= ended.get(grant, last["id"]), f"{grant} was used after its end."
        assert last["at"] <= evidence.revoked.get(grant, last["at"]), f"{grant} was revoked."


def one_command_or_delivery_made_one_run(evidence):
    runs = _first_runs(evidence)
    assert not (lost := evidence.started - runs.keys()), f"Acknowledged, but not started: {lost}"
    for same in runs.values():
        assert len(same) == 1 or same[0].name == "single-call", f"Started twice: {same}"
    for tag, replies in _grouped(evidence.deliveries, lambda reply: reply.tag).items():
        named = {each.run for each in replies}
        assert named == {run.id for run in runs[tag]}, f"Not the event's run: {replies}"
        assert sum(each.outcome == "started" for each in replies) <= 1, f"Twice: {replies}"


def one_slot_made_at_most_one_run(evidence):
    """Each run is given the earliest slot that can be its own, which must have come by then."""
    for name, period in PERIODS.items():
        slot = -1
        for at in sorted(x.created_at for x in evidence.runs if x.name == name and not x.retry_of):
            slot = max(slot + 1, (at - _LATEST_START_SECONDS) // period)
            assert slot * period <= at, f"{name} had more runs than slots by {at}."


def the_gateway_joined_a_repeated_call(evidence):
    """Only a result that is lost on its way may lead to a second run, and its card says so."""
    runs, sent = _first_runs(evidence), {each.tag for each in evidence.calls}
    assumed = _tags_answered(evidence, "Treat as done")
    for tag, replies in _grouped(evidence.gateway, lambda reply: reply.tag).items():
        own, outcomes = runs[tag], [each.outcome for each in replies]
        assert 1 <= len(own) <= 1 + outcomes.count("lost"), f"Not joined: {own}"
        assert {x.run for x in replies if x.run} <= {x.id for x in own}, f"Forgotten: {replies}"
        for earlier, later in pairwise(own):
            assert earlier.ended_at <= later.created_at, f"Not joined: {own}"
            assert later.warned or earlier.status != "completed", f"No warning: {later}"
        done = outcomes[-1] == "done"
        assert done == (own[-1].status == "completed"), f"Not the result of {own[-1]}: {replies}"
        assert not done or tag in sent or tag in assumed, f"{tag} was told as done, but never sent."


def every_run_ended_as_it_should(evidence):
    for run in evidence.runs:
        explained = run.status == "failed" and re.search("chose to fail|400", run.error)
        assert run.status in ("completed", "denied") or explained, f"A wrong end: {run}"
    retries = Counter(run.retry_of for run in evidence.runs if run.retry_of)
    assert max(retries.values(), default=1) == 1, f"Retried twice: {retries.most_common(1)}"
    for run in evidence.runs:
        if run.name == "retried":
            assert (run.status == "failed") == (run.id in retries), f"A retry is amiss: {run}"


def slack_shows_how_everything_ended(evidence):
    ended = (x.content for x in evidence.messages if " is " not in x.text)
    named = set(re.findall(r"\w+-\w+", " ".join(ended)))
    for run in evidence.runs:
        assert run.id in named or run.route != "command", f"Its end was not shown: {run}"
    for card in (each.content for each in evidence.messages if "` · " in each.content):
        assert re.search(r"\*(Approved|Denied|Answered|Withdrawn)\*", card), f"Still open: {card}"


def the_audit_is_whole(evidence):
    """The chain is computed here, by the manual's recipe and not by sayso's code."""
    hash, heads = "0" * 64, {f"0:{'0' * 64}"}
    for number, line in enumerate(evidence.export, 1):
        link, entry = json.loads(line), line.partition('"entry":')[2].removesuffix("}")
        hash = hashlib.sha256(f"{hash} {link['id']} {entry}".encode()).hexdigest()
        assert (link["number"], link["hash"]) == (number, hash), f"The chain breaks at {line}"
        heads.add(f"{link['id']}:{hash}")
    assert not (gone := set(evidence.heads) - heads), f"The chain has lost the heads {gone}."
    for type, expected in {
        "asked": [each.id for each in evidence.questions],
        "settled": [each.id for each in evidence.questions if each.option],
    }.items():
        found = [each["question_id"] for each in evidence.audit(type)]
        assert sorted(found) == sorted(expected), f"Not one entry `{type}` for each question."


CHECKS = [
    every_decision_was_given_by_those_who_must,
    no_acknowledged_answer_was_lost,
    no_call_was_sent_unapproved,
    no_call_was_sent_twice_unasked,
    every_approved_call_was_sent,
    no_grant_was_exceeded,
    one_command_or_delivery_made_one_run,
    one_slot_made_at_most_one_run,
    the_gateway_joined_a_repeated_call,
    every_run_ended_as_it_should,
    slack_shows_how_everything_ended,
    the_audit_is_whole,
]


def broken(evidence):
    """What each check that fails has to say."""
    found = {}
    for check in CHECKS:
        try:
            check(evidence)
        except AssertionError as error:
            found[check.__name__] = str(error)
    return found
