"""What starts a definition besides a command: a webhook, a timetable, or words in Slack."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from sayso.base.specs import Mistake, Spec, nearest
from sayso.language.conditions import Condition
from sayso.language.schedule import Cron
from sayso.language.templates import SECRET_KEY, Reference, Template, TextTemplate

WebhookSender = Literal["github", "stripe", "standard", "pagerduty", "bearer"]
SlackWay = Literal["mention", "dm", "shortcut"]

_SECRET = f"orgconfig:({SECRET_KEY})"
_CREDENTIAL = re.compile("auth|cookie|credential|jwt|key|oidc|passw|secret|session|signature|token")
_HARMLESS = ("content-type", "user-agent", "webhook-", "x-github-", "x-webhook-")


def is_credential(header: str) -> bool:
    return _CREDENTIAL.search(header.lower()) is not None


def _secret_key(written: object) -> str:
    # The message never repeats what was written, which may be the secret itself.
    if not (found := re.fullmatch(_SECRET, str(written).strip())):
        raise ValueError(
            "must be orgconfig:KEY, never the secret itself. Store it with `sayso secret set KEY`."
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

    def references(self) -> Iterator[tuple[str, Reference]]:
        """Each with the key that it stands under."""
        for key in ("when", "input", "requested_by"):
            if written := getattr(self, key):
                yield from ((key, each) for each in written.references)

    def readable(self, headers: dict[str, str]) -> dict[str, str]:
        """What `@headers` holds. A proxy may add credentials under any name, so not every one."""
        named = [x.path[1] for _, x in self.references() if x.path[0] == "headers" and x.path[1:]]
        wanted = [*(name for name in headers if name.startswith(_HARMLESS)), *named]
        sent = (name for name in wanted if name.lower() in headers)
        return {name: headers[name.lower()] for name in sent if not is_credential(name)}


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
