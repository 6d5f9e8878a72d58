"""Tests this configuration, with no Slack and no real deploy. Run it with: pytest config"""

from pathlib import Path

import pytest

import sayso
from sayso.testing import sandbox

REQUESTER, APPROVER, OUTSIDER = "requester@example.com", "approver@example.com", "other@example.com"
PEOPLE = {REQUESTER: ["#approvals"], APPROVER: ["#approvals"], OUTSIDER: []}
DEPLOY = {"service": "checkout", "version": "2.4.1", "environment": "production"}


def test_a_deploy_waits_for_someone_else_in_the_channel() -> None:
    with sandbox(Path(__file__).parent, people=PEOPLE, stubs={"roll_out": "Live."}) as box:
        run = box.start("deploy", DEPLOY, by=REQUESTER)
        for person in (REQUESTER, OUTSIDER):
            with pytest.raises(sayso.SaysoError):
                box.answer(run, "Approve", by=person)
        assert box.calls == []

        assert box.answer(run, "Approve", by=APPROVER).status == "completed"
        assert box.calls == [("roll_out", DEPLOY)]
