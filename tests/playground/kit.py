"""Short ways to write Block Kit, and other things that these tests share."""

import pytest
from slack_sdk.errors import SlackApiError

CHANNEL = "C0APPROVALS"
USER = "U0APPROVER"


class StoppedClock:
    def __init__(self, time):
        self.time = time

    def now(self):
        return self.time

    async def advance(self, seconds):
        self.time += seconds


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text, **more):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **more}}


def button(label, **more):
    return {"type": "button", "text": plain(label), "action_id": label.lower(), **more}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def rich(*spans, type="rich_text_section"):
    return {"type": "rich_text", "elements": [{"type": type, "elements": list(spans)}]}


def options(*labels):
    return [{"text": plain(label), "value": label.lower()} for label in labels]


def field(label, type="plain_text_input", optional=False, **more):
    element = {"type": type, "action_id": "it", **more}
    block = {"type": "input", "block_id": label.lower(), "label": plain(label)}
    return {**block, "element": element, "optional": optional}


def modal(*blocks, title="Form", **more):
    view = {"type": "modal", "callback_id": "form", "title": plain(title), "submit": plain("Send")}
    return {**view, "blocks": list(blocks), **more}


async def refusal(call):
    with pytest.raises(SlackApiError) as caught:
        await call
    return caught.value.response


async def error_of(call):
    return (await refusal(call))["error"]
