"""Hands each span to the SDK once it has ended.

A run may wait for days, and end in another process. So no span is kept open, and the ids of traces
and spans are derived from sayso's own, which gives every process the same ones.
"""

import hashlib

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import IdGenerator
from opentelemetry.sdk.trace.sampling import Decision

from sayso.records.events import Event
from sayso_bot.tracing.described import Described, describe


class _NextIds(IdGenerator):
    """The SDK takes a span's ids only from its generator."""

    trace_id = span_id = 0

    def generate_trace_id(self) -> int:
        return self.trace_id

    def generate_span_id(self) -> int:
        return self.span_id


class Spans:
    def __init__(self) -> None:
        named = "service.name" in OTELResourceDetector().detect().attributes
        resource = Resource.create({} if named else {"service.name": "sayso"})
        self._ids = _NextIds()
        # Not the global provider, which belongs to whatever a Python action sets up.
        self._provider = TracerProvider(
            resource=resource, id_generator=self._ids, shutdown_on_exit=False
        )
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("sayso")

    def on_event(self, event: Event) -> None:
        if (told := describe(event)) is None:
            return
        self._ids.trace_id, self._ids.span_id = _number(told.root_id, 16), _number(told.id, 8)
        attributes = told.attributes | {"error.type": told.error}
        span = self._tracer.start_span(
            told.name,
            self._parent(told),
            trace.SpanKind.CLIENT if told.remote else trace.SpanKind.INTERNAL,
            {name: value for name, value in attributes.items() if value is not None},
            start_time=int(told.began * 1e9),
        )
        if told.error:
            span.set_status(trace.StatusCode.ERROR)
        span.end(int(event.at * 1e9))

    def close(self) -> None:
        """Sends what is left, so it may block."""
        self._provider.shutdown()

    def _parent(self, told: Described) -> Context:
        if told.parent_id is None:
            return Context()
        # The root's span comes last, so ask now what the sampler will say of it.
        root = self._provider.sampler.should_sample(Context(), self._ids.trace_id, told.name)
        kept = root.decision is Decision.RECORD_AND_SAMPLE
        flags = trace.TraceFlags(trace.TraceFlags.SAMPLED if kept else 0)
        parent = trace.SpanContext(self._ids.trace_id, _number(told.parent_id, 8), False, flags)
        return trace.set_span_in_context(trace.NonRecordingSpan(parent), Context())


def _number(id: str, size: int) -> int:
    return int.from_bytes(hashlib.sha256(id.encode()).digest()[:size])
