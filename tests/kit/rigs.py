"""The real engine, alone or behind real Bolt, on a real database, with a clock that tests move."""

import re
from contextlib import AsyncExitStack

import aiohttp

import sayso
from sayso.actions.models.openai import OpenAIModel
from sayso.interface import SERVICE, AuditQuery, Key, QuestionFilter, RunFilter
from sayso.store.connect import open_database
from sayso.store.store import Store
from sayso.testing import MovableClock
from sayso_bot.api import server
from sayso_bot.environment import Environment
from sayso_bot.playground import APP_TOKEN, BOT_TOKEN
from sayso_bot.service import app as service
from sayso_bot.slack.rate_limits import RateLimits
from tests.kit.definitions import APPROVALS, APPROVER, REQUESTER, settings

SECRET_KEY = "a key of thirty-two characters or more"
SIGNING_SECRET = "a signing secret for the tests"


class Rig:
    requester = sayso.Caller(who=REQUESTER, route="test")

    def __init__(self, database, model):
        self.database, self.model = database, model
        self.clock, self.stack = MovableClock(1_800_000_000), AsyncExitStack()
        self._store = None
        self.secret_key, self.done = SECRET_KEY, []
        """The arguments of every call of the action `do`."""

    @property
    def me(self):
        """A session that may do everything."""
        return self.engine.session(SERVICE)

    @property
    def store(self):
        """The same database, opened again, for tests of what is stored. It closes with the rig."""
        if self._store is None:
            self._store = Store(open_database(self.database))
            self.stack.push_async_callback(self._store.close)
        return self._store

    async def up(self, *definitions, actions=(), **options):
        """Start, or restart with another configuration."""

        async def do(what=None):
            self.done.append(what)
            return what

        self.config = sayso.Config.of(
            settings(**options), actions=[do, *actions], definitions=definitions
        )
        await self.restart()

    async def restart(self):
        await self.down()
        await self.open()
        await self.settle()

    async def down(self):
        await self.stack.aclose()
        self._store = None

    async def open(self):
        model = OpenAIModel(base_url=self.model.url)
        opening = sayso.Engine.open(
            self.config, self.database, model=model, clock=self.clock, secret_key=self.secret_key
        )
        self.engine = await self.stack.enter_async_context(opening)

    async def settle(self):
        await self.engine.settle()

    async def later(self, duration):
        self.clock.advance(duration)
        await self.settle()

    async def start(self, name="flow", /, who=REQUESTER, requested_by=None, **input):
        caller = sayso.Caller(who=who, route="test")
        run = await self.engine.start(name, input, caller, requested_by=requested_by)
        return await self.refreshed(run)

    async def refreshed(self, run):
        await self.settle()
        return await self.engine.run(run.id, None)

    async def runs(self, **wanted):
        await self.settle()
        return await self.me.runs.newest(RunFilter(org=None, **wanted), 1_000)

    async def questions(self, status="open"):
        await self.settle()
        found = await self.me.questions.newest(QuestionFilter(None, status=status), 2_000)
        return sorted(found, key=lambda each: (each.asked_at, each.effect_id))

    async def question(self):
        (only,) = await self.questions()
        return only

    async def answer(self, option="Approve", question=None, who=APPROVER, **more):
        """Answer the one open question, or the given one. Returns its root run afterwards."""
        question = question or await self.question()
        caller, more = sayso.Caller(who=who, route="test"), {"revision": question.revision} | more
        await self.engine.answer(
            sayso.Answer(question_id=question.id, caller=caller, option=option, **more)
        )
        await self.settle()
        return await self.engine.run(question.root_id)

    async def cancel(self, run, who=REQUESTER):
        await self.engine.cancel(run.id, sayso.Caller(who=who, route="test"))
        return await self.refreshed(run)

    async def audit(self, *types):
        entries = self.me.audit(AuditQuery(), every_org=True)
        return [each async for each in entries if not types or each.type in types]


class SlackRig(Rig):
    """The whole service, connected to the playground."""

    def __init__(self, database, model, slack):
        super().__init__(database, model)
        self.slack, self.over_http, self.speed, self.port = slack, False, 1_000, 0
        self.public_url = None

    async def open(self):
        environment = Environment.model_construct(
            slack_bot_token=BOT_TOKEN,
            slack_app_token=None if self.over_http else APP_TOKEN,
            slack_signing_secret=SIGNING_SECRET,
            slack_api_url=self.slack.api_url,
            openai_base_url=self.model.url,
            sayso_database_url=self.database,
            sayso_secret_key=SECRET_KEY,
            sayso_public_url=self.public_url,
        )
        running = service.running(
            self.config, environment, clock=self.clock, rate_limits=RateLimits(self.speed)
        )
        self.service = await self.stack.enter_async_context(running)
        self.engine, site = self.service.engine, server.application()
        site[server.SERVICE].set_result(self.service)
        self.url = await self.stack.enter_async_context(
            server.listening(site, "127.0.0.1", self.port)
        )
        self.service.presenter.console.own_url = self.url
        self.port = int(self.url.rpartition(":")[2])
        self.http = await self.stack.enter_async_context(aiohttp.ClientSession(self.url))
        if self.over_http:
            self.slack.send_over_http(f"{self.url}/slack/events", SIGNING_SECRET)
        else:
            await self.slack.connected()

    async def settle(self):
        await self.service.listeners.finish()
        await self.engine.settle()
        await self.engine.flush()

    async def api(self, *scopes, name="robot", **more):
        """A client of the HTTP API, with a new key."""
        key = Key(name=name, scopes=list(scopes or ["admin"]), **more)
        return Api(self, await self.me.keys.create(key))

    async def type(self, text, user=REQUESTER, channel=APPROVALS):
        """Type a command. Returns the reply that came with its acknowledgement, if any."""
        before = {each.ts for each in self._seen_by(user)}
        ack = await self.slack.command(user, channel, text)
        assert ack.ok, ack
        reply = [each for each in self._seen_by(user) if each.ts not in before] if ack.body else []
        await self.settle()
        return reply[-1] if reply else None

    def _seen_by(self, user):
        return sorted([*self.slack.messages(), *self.slack.ephemerals(user)], key=lambda m: m.ts)

    def cards(self, channel=APPROVALS):
        """The messages there that show a question, open or not."""
        top = [each for each in self.slack.messages(channel) if not each.thread_ts]
        return [each for each in top if re.search(r"` · [\w-]+ · started by", each.content)]

    def card(self, channel=APPROVALS):
        (only,) = self.cards(channel)
        return only

    async def click(self, label, user=APPROVER, card=None):
        ack = await self.slack.click(user, card or self.card(), label)
        assert ack.ok, ack
        await self.settle()

    async def submit(self, values, user=APPROVER):
        ack = await self.slack.submit(user, values)
        assert ack.ok, ack
        await self.settle()

    def whispered(self, user):
        """The latest private reply to someone."""
        return self.slack.ephemerals(user)[-1].content

    def direct(self, user):
        return self.slack.messages(self.slack.dm(user))


class Api:
    def __init__(self, rig, token):
        self.rig, self.token = rig, token

    async def __call__(self, line, body=None, expect=None, data=None, **headers):
        """Returns the reply's JSON, or the message of the error that was expected."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        sending = self.rig.http.request(*line.split(), json=body, data=data, headers=headers)
        async with sending as response:
            reply = await response.json()
        assert response.status == expect if expect else response.ok, (response.status, reply)
        await self.rig.settle()
        return reply["error"]["message"] if "error" in reply and expect else reply
