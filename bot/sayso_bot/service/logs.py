"""The service's log. Each line that concerns a run carries its id."""

import json
import logging

from sayso.base.clock import iso
from sayso.base.masking import Masker, for_display
from sayso.base.tasks import RUN_ID
from sayso.records.events import Event, QuestionEvent, RunEnded, RunStarted
from sayso_bot.environment import Environment

log = logging.getLogger(__name__)


class _Formatter(logging.Formatter):
    def __init__(self, environment: Environment) -> None:
        super().__init__()
        self._as_json, self._masker = (
            environment.sayso_log_format == "json",
            Masker(environment.secrets),
        )

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": iso(record.created),
            "level": record.levelname,
            "run_id": getattr(record, "run_id", None) or RUN_ID.get(),
            "message": for_display(self._masker.mask(super().format(record))),
        }
        return json.dumps(line) if self._as_json else " ".join(filter(None, line.values()))


def configure(environment: Environment) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(environment))
    # Other libraries log whole requests, tokens and URLs included, below WARNING.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for own in ("sayso", "sayso_bot"):
        logging.getLogger(own).setLevel(logging.INFO)
    # Bolt says that it ignores the token, which it gets from our client and `authorize`.
    bolt = logging.getLogger("slack_bolt.AsyncApp")
    bolt.addFilter(lambda record: "`token`" not in str(record.msg))


def on_event(event: Event) -> None:
    """Names and ids only. What was asked and said is in the audit."""
    match event:
        case RunStarted(run=run):
            log.info("%s started by %s", run.chain[-1], run.started_by, extra={"run_id": run.id})
        case QuestionEvent(question=question):
            about = (question.id, event.name, event.by.who)
            log.info("%s %s (%s)", *about, extra={"run_id": question.run_id})
        case RunEnded(run=run) if run.status == "failed":
            see = f"sayso show {run.id}"
            log.warning("%s failed. See: %s", run.chain[-1], see, extra={"run_id": run.id})
        case RunEnded(run=run):
            log.info("%s %s", run.chain[-1], run.status, extra={"run_id": run.id})
