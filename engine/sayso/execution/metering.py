"""Counts the model calls of one attempt. They are stored whatever becomes of its run."""

import asyncio
import logging
import time
from dataclasses import dataclass, field

from sayso.actions.models.base import Completion, Model, ModelSettings, Prompt
from sayso.actions.models.prices import priced
from sayso.base.clock import Clock
from sayso.base.errors import Unavailable
from sayso.base.ids import new_id
from sayso.records.runs import Run
from sayso.records.usage import ModelCall
from sayso.store.change import Change
from sayso.store.store import Store

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Meter:
    model: Model
    settings: ModelSettings
    clock: Clock
    calls: list[tuple[ModelCall, str | None]] = field(default_factory=list)
    """Each with its server's address."""

    async def complete(self, prompt: Prompt, key: str | None) -> Completion:
        """A request that fails is not counted. One that is given up on may still be charged for."""
        name, began = prompt.model or self.settings.name, time.monotonic()
        call = ModelCall(id=new_id("call"), at=self.clock.now(), model=name)
        try:
            completion = await self.model.complete(prompt, self.settings, key)
        except asyncio.CancelledError:
            self.calls.append((call.replace(seconds=time.monotonic() - began), None))
            raise
        call = call.replace(
            model=name or completion.model,
            answered_by=completion.model,
            replied=True,
            seconds=time.monotonic() - began,
            input_tokens=completion.input_tokens,
            cached_tokens=min(completion.cached_tokens, completion.input_tokens),
            output_tokens=completion.output_tokens,
        )
        self.calls.append((call, completion.url))
        return completion

    async def save(self, store: Store, run: Run) -> None:
        """Before the attempt's result, so that a run's next step finds them counted."""
        calls = [await priced(call, url, self.settings.prices) for call, url in self.calls]
        while calls:
            change = Change()
            for call in calls:
                change.count_call(run, call)
            try:
                return await store.commit(change)
            except Unavailable as error:
                log.warning("The count of a model call has to wait: %s", error)
                await asyncio.sleep(1)
        return None
