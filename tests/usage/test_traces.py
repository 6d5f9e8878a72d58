"""The real SDK and exporter, with a collector on loopback."""

import sys

import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.kit.definitions import react, step, workflow
from tests.kit.servers import call, complete, turn

PRIVATE = "a-private-word"


@pytest.fixture
def collector(remote, monkeypatch):
    remote.otherwise = lambda _: web.Response(content_type="application/x-protobuf")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", remote.url)
    return remote


def batches(collector):
    requests = (ExportTraceServiceRequest.FromString(each.body) for each in collector.received)
    return [batch for each in requests for batch in each.resource_spans]


def spans(collector):
    return [x for batch in batches(collector) for scope in batch.scope_spans for x in scope.spans]


def attributes(of):
    return {x.key: getattr(x.value, x.value.WhichOneof("value")) for x in of.attributes}


async def test_a_run_is_one_trace_across_a_restart_with_no_content(collector, bot, model):
    model.will(turn(call("do", what=PRIVATE), text=PRIVATE), complete(PRIVATE))
    gated = {"name": "do", "approval": True}
    await bot.up(workflow(react(gated, objective=PRIVATE)), model="gpt-4o")
    await bot.start(note=PRIVATE)
    await bot.restart()
    await bot.later("10m")
    assert (await bot.answer(text=PRIVATE)).status == "completed"
    await bot.down()

    every = spans(collector)
    names = {x.span_id: x.name for x in every}
    agent = next(x.name for x in every if x.name.startswith("invoke_agent "))
    assert sorted((x.name, names.get(x.parent_span_id)) for x in every) == [
        ("chat gpt-4o", agent),
        ("chat gpt-4o", agent),
        ("execute_tool do", agent),
        (agent, "invoke_workflow flow"),
        ("invoke_workflow flow", None),
        ("wait_for_people default", agent),
    ]
    assert (len({x.trace_id for x in every}), len(names)) == (1, 6)
    chat, wait = (next(x for x in every if x.name.startswith(y)) for y in ("chat", "wait"))
    assert (wait.end_time_unix_nano - wait.start_time_unix_nano) / 1e9 == pytest.approx(600)
    assert attributes(wait)["sayso.question.approved"] is True
    wanted = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.usage.input_tokens": 10,
        "gen_ai.usage.output_tokens": 3,
        "sayso.cost.dollars": 0.000055,
    }
    assert wanted.items() <= attributes(chat).items()
    assert {attributes(x.resource)["service.name"] for x in batches(collector)} == {"sayso"}
    assert not any(PRIVATE.encode() in each.body for each in collector.received)


async def test_a_sampler_keeps_or_drops_whole_runs(collector, bot, monkeypatch):
    monkeypatch.setenv("OTEL_TRACES_SAMPLER", "parentbased_traceidratio")
    monkeypatch.setenv("OTEL_TRACES_SAMPLER_ARG", "0.5")
    monkeypatch.setenv("OTEL_SERVICE_NAME", "ours")
    await bot.up(workflow(step("do")))
    for _ in range(30):
        await bot.start()
    await bot.down()
    roots = {x.trace_id for x in spans(collector) if not x.parent_span_id}
    assert 0 < len(roots) < 30
    assert {x.trace_id for x in spans(collector) if x.parent_span_id} == roots
    assert attributes(batches(collector)[0].resource)["service.name"] == "ours"


@pytest.mark.parametrize(
    ("variable", "value", "warning"),
    [
        ("OTEL_SDK_DISABLED", "TRUE", ""),
        ("OTEL_TRACES_EXPORTER", "none", ""),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "to http/protobuf"),
        ("OTEL_TRACES_EXPORTER", "otlp", "pip install '.[otel]'"),
    ],
)
async def test_runs_go_on_without_traces(
    collector, bot, monkeypatch, caplog, variable, value, warning
):
    monkeypatch.setenv(variable, value)
    if "install" in warning:
        monkeypatch.setitem(sys.modules, "sayso_bot.tracing.spans", None)
    await bot.up(workflow(step("do")))
    assert (await bot.start()).status == "completed"
    await bot.down()
    assert collector.received == []
    assert warning in caplog.text if warning else "traces" not in caplog.text
