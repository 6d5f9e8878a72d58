"""Starts the playground and the service on one loopback port."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from sayso.base.private_files import make_private
from sayso_bot import starter
from sayso_bot.api import server
from sayso_bot.api.dispatch import KEYLESS
from sayso_bot.demo import model
from sayso_bot.demo.casting import recast
from sayso_bot.demo.clock import FastForward
from sayso_bot.demo.console import CONSOLE, play
from sayso_bot.demo.samples import SAMPLES
from sayso_bot.demo.tips import STARTER_TIPS, tips_for
from sayso_bot.environment import Environment
from sayso_bot.playground import APP_TOKEN, BOT_TOKEN, About, Playground
from sayso_bot.service import app as service
from sayso_bot.service.reloading import Source


@web.middleware
async def _only_from_this_machine(request: web.Request, handler: Handler) -> web.StreamResponse:
    """The demo takes calls without a key, so other sites' pages must not be able to make them."""
    local = request.url.host in ("127.0.0.1", "localhost")
    if not local or request.headers.get("Origin") not in (None, f"http://{request.host}"):
        raise web.HTTPForbidden(text="The demo answers only its own page, on this machine.")
    return await handler(request)


async def _echo(request: web.Request) -> web.Response:
    """Something for a first HTTP action to call."""
    said = {"url": str(request.url), "method": request.method, "args": dict(request.query)}
    return web.json_response(said | {"data": await request.text()})


@asynccontextmanager
async def running(
    port: int, data: Path, folder: Path | None, found: Environment
) -> AsyncIterator[str]:
    """Of the environment that it finds, the demo uses only the model and the secret key."""
    config = (source := Source(folder or starter.folder())).load()
    if not (key_file := data / "secret.key").exists():
        key_file.touch(mode=0o600)
        key_file.write_text(secrets.token_urlsafe(32))
    scripted = not (found.openai_api_key or found.openai_base_url)
    named = config.settings.model.name or "none is named"
    label = "Scripted model: no AI is running" if scripted else f"Model: {named}"
    scopes = set(starter.manifest()["oauth_config"]["scopes"]["bot"])
    app = server.application()
    app.middlewares.insert(0, _only_from_this_machine)
    app[KEYLESS] = True
    app.router.add_route("*", "/anything{path:.*}", _echo)
    app.router.add_post("/model/chat/completions", model.complete)
    app.router.add_post(CONSOLE.tell, play)
    clock = FastForward(data / "clock")
    tips = tips_for(config.catalog) if folder else STARTER_TIPS
    about = About(label, tips, clock, SAMPLES, CONSOLE)
    Playground(data / "slack.jsonl", scopes, about).mount(app)
    make_private(data / "slack.jsonl")
    async with server.listening(app, "127.0.0.1", port) as url:
        environment = Environment.model_construct(
            slack_bot_token=BOT_TOKEN,
            slack_app_token=APP_TOKEN,
            slack_api_url=f"{url}/slack/api/",
            openai_api_key=found.openai_api_key,
            openai_base_url=f"{url}/model" if scripted else found.openai_base_url,
            sayso_public_url=url,
            sayso_database_url=str(data / "sayso.db"),
            sayso_secret_key=found.sayso_secret_key or key_file.read_text(),
        )
        source.adapt = partial(recast, own_host=url.removeprefix("http://"))
        config = source.adapt(config)
        async with service.running(config, environment, clock=clock) as started:
            started.reload_from(source)
            app[server.SERVICE].set_result(started)
            yield url
