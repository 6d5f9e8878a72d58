"""What Prometheus reads. Gauges are of the whole database, and the rest of this process."""

from dataclasses import asdict

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from sayso.interface import Engine
from sayso.records.events import DeliveryFailed, Event, QuestionSettled, RunEnded
from sayso.records.usage import ModelCall, ModelCalled

_MINUTES = (1, 5, 15, 60, 240, 1_440, 4_320, 10_080)
_GAUGES = {
    "open_questions": "Questions that wait for an answer, stale ones included.",
    "stale_questions": "Open questions that have been escalated.",
    "delivery_backlog": "Messages and webhook events that are due, and not yet delivered.",
    "parked_runs": "Runs that sayso cannot advance.",
}


class Metrics:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._registry = engine, CollectorRegistry()
        registry = self._registry
        self._gauges = {
            name: Gauge(f"sayso_{name}", text, registry=registry) for name, text in _GAUGES.items()
        }
        self._ended = Counter(
            "sayso_runs_ended", "Runs by how they ended.", ["status"], registry=registry
        )
        self._ended.labels("failed")
        self._undelivered = Counter(
            "sayso_delivery_failures", "Refused deliveries.", registry=registry
        )
        self._answered = Histogram(
            "sayso_time_to_answer_seconds",
            "From a question to its decision.",
            buckets=[minutes * 60 for minutes in _MINUTES],
            registry=registry,
        )
        self._model_seconds = Histogram(
            "sayso_model_call_seconds",
            "From a request to a model to its reply.",
            ["model"],
            buckets=[0.5, 1, 2, 5, 10, 30, 60, 120],
            registry=registry,
        )
        self._tokens = Counter(
            "sayso_model_tokens", "As servers count them.", ["model", "type"], registry=registry
        )
        self._cost = Counter(
            "sayso_model_cost_dollars", "Of the calls with a price.", ["model"], registry=registry
        )
        self._unpriced = Counter(
            "sayso_model_unpriced_calls", "Calls of unknown cost.", ["model"], registry=registry
        )

    def on_event(self, event: Event) -> None:
        match event:
            case RunEnded():
                self._ended.labels(event.run.status).inc()
            case QuestionSettled():
                self._answered.observe(event.at - event.question.asked_at)
            case DeliveryFailed():
                self._undelivered.inc()
            case ModelCalled():
                self._count(event.call)

    def _count(self, call: ModelCall) -> None:
        model = call.model or "unknown"
        self._model_seconds.labels(model).observe(call.seconds)
        self._tokens.labels(model, "input").inc(call.input_tokens)
        self._tokens.labels(model, "output").inc(call.output_tokens)
        if call.cost is None:
            self._unpriced.labels(model).inc()
        else:
            self._cost.labels(model).inc(call.cost)

    async def read(self) -> bytes:
        for name, figure in asdict(await self._engine.health()).items():
            self._gauges[name].set(figure)
        return generate_latest(self._registry)
