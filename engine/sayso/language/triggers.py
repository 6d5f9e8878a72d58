"""What starts a definition besides a command: a webhook, a timetable, or words in Slack."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from sayso.base.specs import Mistake, Spec, nearest
from sayso.language.conditions import Condition
from sayso.language.schedule import Cron
from sayso.language.templates import SECRET_KEY, Template, TextTemplate

WebhookSender = Literal["github", "stripe", "standard", "pagerduty", "bearer"]
SlackWay = Literal["mention", "dm", "shortcut"]

_SECRET = f"orgconfig:({SECRET_KEY})"


def _secret_key(written: object) -> str:
    # The message never repeats what was written, which may be the secret itself.
    if not (found := re.fullmatch(_SECRET, str(written).strip())):
        raise ValueError(
            "must be orgconfig:KEY, never the secret itself. Store it with `sayso secrets set KEY`."
        )
    return found[1]


class WebhookTrigger(Spec):
    """Starts a run for each event that is sent to POST /triggers/NAME."""

    webhook: WebhookSender
    secret: Annotated[
        str,
        BeforeValidator(_secret_key),
        WithJsonSchema({"type": "string", "pattern": f"^{_SECRET}$"}),
    ]
    when: Condition | None = None
    input: Template | None = None
    requested_by: TextTemplate | None = None


class SlackTrigger(Spec):
    """Starts a run with what somebody wrote in Slack, as the input `text`."""

    slack: Annotated[
        list[SlackWay],
        Field(min_length=1),
        BeforeValidator(lambda ways: [ways] if isinstance(ways, str) else ways),
    ]


_SHAPES: dict[str, type[Spec]] = {"webhook": WebhookTrigger, "cron": Cron, "slack": SlackTrigger}


def _of_its_shape(written: object) -> Spec:
    """So that its mistakes are told for the shape that was meant, and not for all three."""
    keys = [str(key) for key in written] if isinstance(written, dict) else []
    misspelt = filter(None, (nearest(key, _SHAPES) for key in keys[:20]))
    if len(shapes := _SHAPES.keys() & keys or set(misspelt)) != 1:
        raise Mistake("A trigger has exactly one of the keys webhook, cron and slack.")
    return _SHAPES[shapes.pop()].model_validate(written)


Trigger = Annotated[WebhookTrigger | Cron | SlackTrigger, BeforeValidator(_of_its_shape)]
