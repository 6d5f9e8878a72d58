"""Exports traces, if the standard OTEL_* variables ask for that. Only then is the SDK imported."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sayso.interface import Engine
    from sayso_bot.tracing.spans import Spans

log = logging.getLogger(__name__)


@asynccontextmanager
async def exporting(engine: "Engine") -> AsyncIterator[None]:
    if not _wanted() or (spans := _open()) is None:
        yield
        return
    try:
        with engine.subscribe(spans.on_event):
            yield
    finally:
        await asyncio.to_thread(spans.close)


def _open() -> "Spans | None":
    """A fault only warns, since these variables are often set for every program on a host."""
    try:
        from sayso_bot.tracing.spans import Spans

        if (protocol := _otlp("PROTOCOL").lower()) in ("", "http/protobuf"):
            return Spans()
        fault = f"Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf, and not {protocol}."
    except ImportError:
        fault = "They need an extra. In a clone of sayso, run: pip install '.[otel]'"
    except ValueError as error:
        fault = f"An OTEL_* variable is wrong: {error}"
    log.warning("No traces are exported. %s", fault)
    return None


def _wanted() -> bool:
    if _variable("OTEL_SDK_DISABLED").lower() == "true":
        return False
    if exporters := _variable("OTEL_TRACES_EXPORTER").lower():
        return "otlp" in map(str.strip, exporters.split(","))
    return bool(_otlp("ENDPOINT"))


def _otlp(name: str) -> str:
    return _variable(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or _variable(f"OTEL_EXPORTER_OTLP_{name}")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
