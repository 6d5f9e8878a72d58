"""Makes one attempt at a claimed call, and says what came of it."""

import asyncio
import copy
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import chain

from msgspec import Struct

from sayso.actions.base import Action, Call
from sayso.actions.context import ActionContext
from sayso.actions.mcp.servers import Servers
from sayso.actions.models.base import SLOW_RETRIES, Model, Prompt, TooLong
from sayso.actions.network import Network
from sayso.actions.trial import TriedAction
from sayso.base.clock import Clock
from sayso.base.errors import (
    ActionFailed,
    BrokeOff,
    Invalid,
    LimitPassed,
    NoSlack,
    NotDone,
    OutcomeUnknown,
    ResultLost,
    SaysoError,
    Unavailable,
)
from sayso.base.masking import Masker
from sayso.base.sizes import LIMITS
from sayso.base.values import Json, JsonObject, shorten
from sayso.delivery import notices
from sayso.execution.explaining import Explaining
from sayso.execution.lifecycle import partner_named
from sayso.execution.metering import Meter
from sayso.kinds.agent.builtins import BUILT_INS
from sayso.policies.directory import Directory, find_person
from sayso.records import history
from sayso.records.effects import CallAction, CallModel, Explain, Outcome, StartChild
from sayso.records.runs import Caller, Effect, Entry, Returned, Run
from sayso.records.tables import Operation
from sayso.records.transcript import Message, Reply
from sayso.registry.catalogs import Catalogs
from sayso.registry.resources import Resources
from sayso.registry.secrets import OrgSecrets, Secrets
from sayso.registry.tables import Tables
from sayso.store import spending
from sayso.store.change import Change
from sayso.store.store import Store

log = logging.getLogger(__name__)

MODEL_KEY = "api:llm_api_key"


_NO_SECRETS = OrgSecrets({}, Masker())


class StoppedUnsent(asyncio.CancelledError):
    """The service is stopping, and nothing of this attempt has left."""


@dataclass(frozen=True)
class Attempts:
    """What every attempt works with."""

    store: Store
    resources: Resources
    catalogs: Catalogs
    secrets: Secrets
    tables: Callable[[Caller, Run, str], Tables]
    directory: Directory
    model: Model
    network: Network
    servers: Servers
    clock: Clock

    def make(self, run: Run, effect: Effect, action: Action | None = None) -> Awaitable[Returned]:
        """An `action` is given for a policy's lookup, which no run pins."""
        return _Attempt(self, run, effect, action).make()


class _Attempt(Struct):
    using: Attempts
    run: Run
    effect: Effect
    action: Action | None
    secrets: OrgSecrets = _NO_SECRETS
    meter: Meter | None = None
    input_tokens: int = 0
    output_tokens: int = 0

    async def make(self) -> Returned:
        LIMITS.set(self.using.catalogs.limits)
        began, outcome = time.monotonic(), Outcome(status="ok")
        returned = Returned(effect_id=self.effect.id, attempt=self.effect.attempt, outcome=outcome)
        try:
            self.secrets = self.using.secrets.of(self.run.org)
            outcome.value = await self._storable(await self._perform())
        except SaysoError as error:
            outcome.status, outcome.error = "failed", self._worded(error)
            returned.went_through = isinstance(error, ResultLost)
            returned.broke_off = isinstance(error, BrokeOff)
            if isinstance(error, NotDone | Unavailable):
                returned.trouble = "not_done"
                returned.retry_after = getattr(error, "retry_after", None)
                returned.most_retries = getattr(error, "most_retries", None)
            elif isinstance(error, OutcomeUnknown):
                returned.trouble = "unknown"
        except Exception as error:
            log.error("%s: unexpected %s", self.effect.id, self._worded(repr(error)))
            outcome.status, outcome.error = "failed", self._worded(repr(error))
            returned.trouble = "unknown"
        outcome.seconds = time.monotonic() - began
        returned.input_tokens, returned.output_tokens = self.input_tokens, self.output_tokens
        if self.meter:
            await self.meter.save(self.using.store, self.run)
        return returned

    async def _perform(self) -> Json:
        request, limits = self.effect.request, self.using.catalogs.limits
        if isinstance(request, CallModel):
            return await self._think(request)
        if isinstance(request, StartChild):
            return await self._find_partner(request)
        if isinstance(request, Explain):
            store, catalogs = self.using.store, self.using.catalogs
            work = Explaining(store, catalogs, self.run, request, self._take_turn, self._call_aside)
            return await work.answer()
        assert isinstance(request, CallAction)
        pinned = await self.using.catalogs.pinned(self.run.version)
        action = self.using.catalogs.config.stand_in(self.action or pinned.action(request.action))
        for key in chain(action.secret_keys, *(slot.parts[1::2] for slot in request.secrets)):
            await self._require_secret(key)
        arguments = _with_secrets(request, self.secrets.values)
        approved, secrets = bool(self.effect.approved_under), self.secrets.values
        call = Call(arguments, self._key, self.run.id, self.run.org, secrets, approved)
        functions = self.using.catalogs.config.functions
        context = ActionContext(
            limits,
            self.using.network,
            self._ask_model,
            self._use_table,
            functions,
            self.using.servers,
            self._alert,
        )
        try:
            async with asyncio.timeout(seconds := action.seconds(limits)):
                if self.effect.attempt == 0:
                    return await _fault_in_trial(action, call, context)
                return await action.perform(call, context)
        except TimeoutError:
            within = f"within {seconds:g} s (its `timeout`, or limits.{action.time_limit})."
            if context.unsent:
                raise NotDone(f"{request.action} could not be sent {within}") from None
            raise OutcomeUnknown(f"{request.action} gave no result {within}") from None
        except asyncio.CancelledError:
            if context.unsent:
                raise StoppedUnsent from None
            raise

    @property
    def _key(self) -> str:
        """The call's idempotency key."""
        request = self.effect.request
        return (isinstance(request, CallAction) and request.earlier_key) or self.effect.id

    async def _call_aside(self, key: str, call: CallAction) -> Outcome:
        effect = self.effect.replace(id=f"{self.effect.attempt_key}.{key}", request=call)
        returned = await self.using.make(self.run, effect)
        self.input_tokens += returned.input_tokens
        self.output_tokens += returned.output_tokens
        return returned.outcome

    async def _require_secret(self, key: str) -> None:
        if key not in self.secrets.values:  # Another process may just have set it.
            await self.using.resources.refresh()
            self.secrets = self.using.secrets.of(self.run.org)
        if key not in self.secrets.values:
            raise ActionFailed(f"The secret {key} is not set. Run: sayso secret set {key}")

    async def _alert(self, key: str, text: str) -> None:
        operators, now = self.using.catalogs.settings.operators, self.using.clock.now()
        notices.alert(change := Change(), operators, key, "", text, now)
        await self.using.store.commit(change)

    async def _find_partner(self, request: StartChild) -> str:
        try:
            named = partner_named(request.input, self.run.requester)
            return (await find_person(self.using.directory, named)).id
        except NoSlack as error:
            raise ActionFailed(str(error)) from None

    async def _use_table(self, operation: Operation) -> Json:
        tables = self.using.tables(self.run.origin.caller, self.run, self._key)
        return await tables.perform(operation)

    async def _think(self, request: CallModel) -> Json:
        if request.budget:
            own = await spending.of_run(self.using.store.database, self.run)
            spent = request.budget.in_all(own)
            if not request.budget.allows(spent):
                return {"spending": spent.to_json()}
        try:
            async with asyncio.timeout(request.seconds):
                if request.prompt is None:
                    entries = await self.using.store.journal(self.run.id, history.ENTRY_TYPES)
                    return (await self._take_turn(request, entries)).to_json()
                alone = Message(role="user", text=request.prompt)
                return (await self._reply_to(request, [alone])).to_json()
        except TimeoutError:
            raise ActionFailed("The agent worked past its timeout_ms.") from None

    async def _take_turn(self, request: CallModel, entries: list[Entry]) -> Reply:
        """The room that proves enough is kept with the turn, so that later turns start from it."""
        room = history.known_room(entries)
        messages = history.messages(entries, room)
        while True:
            sent = history.size(messages)
            try:
                return (await self._reply_to(request, messages)).replace(room=room)
            except TooLong as error:
                room = sent * 2 // 3
                messages = history.messages(entries, room)
                if history.size(messages) >= sent:
                    raise ActionFailed(
                        f"{error} Nothing more can be left out. Use a model with a larger context."
                    ) from None

    async def _reply_to(self, request: CallModel, messages: list[Message]) -> Reply:
        system = [Message(role="system", text=request.system)] if request.system else []
        pinned = await self.using.catalogs.pinned(self.run.version)
        tools = [
            (BUILT_INS.get(each) or pinned.tool(each)) if isinstance(each, str) else each
            for each in request.tools
        ]
        prompt = Prompt(
            request.model,
            [*system, *messages],
            tools,
            request.max_tokens,
            request.temperature,
            request.must_call,
        )
        return await self._ask_model(prompt, self.using.catalogs.limits.model_seconds)

    async def _ask_model(self, prompt: Prompt, seconds: float) -> Reply:
        for message in prompt.messages:
            message.text = self.secrets.masker.mask(message.text)
        key, settings = self.secrets.values.get(MODEL_KEY), self.using.catalogs.settings.model
        self.meter = self.meter or Meter(self.using.model, settings, self.using.clock)
        try:
            async with asyncio.timeout(seconds):
                completion = await self.meter.complete(prompt, key)
        except TimeoutError:
            late = f"The model gave no reply within {seconds:g} s (limits.model_seconds)."
            raise NotDone(late, most_retries=SLOW_RETRIES) from None
        self.input_tokens += completion.input_tokens
        self.output_tokens += completion.output_tokens
        reply = completion.reply
        if reply.finish == "cut_off" and not (reply.calls or reply.text.strip()):
            if most := prompt.max_tokens or settings.max_tokens:
                raise ActionFailed(
                    f"The model spent all {most:,} tokens before it answered, since reasoning "
                    "counts too. Raise max_tokens, or remove it."
                )
            raise TooLong("The model reached the server's limit on tokens before it answered.")
        return reply

    async def _storable(self, result: Json) -> Json:
        name = getattr(self.effect.request, "action", "The model")
        try:
            return await self.secrets.admit(result, "its result", self.using.catalogs.limits)
        except (Invalid, LimitPassed) as error:
            raise ResultLost(f"{name} ran, but sayso cannot keep {error}") from None

    def _worded(self, error: object) -> str:
        text = self.secrets.masker.mask(str(error)).encode(errors="replace").decode()
        return shorten(text, 2_000)


async def _fault_in_trial(action: Action, call: Call, context: ActionContext) -> str | None:
    assert isinstance(action, TriedAction)
    try:
        await action.trial(call, context)
    except Invalid as fault:
        return str(fault)
    return None


def _with_secrets(call: CallAction, secrets: dict[str, str]) -> JsonObject:
    """Fill the slots by position. No text is ever searched for a secret's name."""
    arguments = copy.deepcopy(call.arguments) if call.secrets else call.arguments
    for slot in call.secrets:
        holder: Json = arguments
        for part in slot.at[:-1]:
            holder = holder[part]
        parts = (secrets[part] if index % 2 else part for index, part in enumerate(slot.parts))
        holder[slot.at[-1]] = "".join(parts)
    return arguments
