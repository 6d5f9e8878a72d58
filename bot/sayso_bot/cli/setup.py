"""Commands that set sayso up and run it: demo, init, check, schema, doctor and serve."""

import asyncio
import secrets
import shutil
from contextlib import aclosing
from pathlib import Path
from typing import Annotated

import typer

from sayso.base.errors import Invalid
from sayso.base.private_files import create_private
from sayso_bot.cli.options import ConfigFolder

app = typer.Typer()

_ENV = """\
# From the Slack app's page: OAuth & Permissions, Bot User OAuth Token.
SLACK_BOT_TOKEN=
# From Basic Information, App-Level Tokens, with the scope connections:write.
SLACK_APP_TOKEN=
# For agents. For a compatible server, set OPENAI_BASE_URL too.
OPENAI_API_KEY=
"""
_SECRET_KEY = """\
# Encrypts stored secrets, which cannot be read without it. Back it up.
SAYSO_SECRET_KEY={}
"""


@app.command()
def demo(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 3009,
    data: Annotated[Path, typer.Option(metavar="DIR", help="Where it keeps its runs.")] = Path(
        ".sayso-demo"
    ),
    config: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Try your own configuration.")
    ] = None,
) -> None:
    """Try sayso in a local Slack. Needs no account or key."""
    from sayso_bot.demo import demo
    from sayso_bot.environment import Environment
    from sayso_bot.service import app as service
    from sayso_bot.service import logs

    async def run() -> None:
        async with demo.running(port, data, config, environment) as url:
            print(f"The sayso playground is at {url}  (Ctrl-C stops it)", flush=True)
            if config:
                cast = "Its @approvers stand in for your approvers, except those who exist there."
                print(f"{cast} Check yours with: sayso doctor", flush=True)
            await service.until_stopped()

    environment = Environment.read()
    logs.configure(environment)
    data.mkdir(0o700, parents=True, exist_ok=True)
    asyncio.run(run())


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path()) -> None:
    """Write the starter configuration and a .env. Says how to create the Slack app."""
    from sayso_bot import starter
    from sayso_bot.cli import editor_schemas

    config = folder / "config"
    if config.exists() and (config.is_file() or any(config.iterdir())):
        raise Invalid(f"{config} already exists, and was left alone. Name another folder.")
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(starter.folder(), config, ignore=ignored, dirs_exist_ok=True)
    editor_schemas.write(config)
    create_private(env := folder / ".env")
    present = env.read_bytes()
    with env.open("a") as file:
        file.write("\n" if present else _ENV)
        if b"SAYSO_SECRET_KEY" not in present:
            file.write(_SECRET_KEY.format(secrets.token_urlsafe(32)))
    if not (ignore := folder / ".gitignore").exists():
        ignore.write_text(".env\nsayso.db*\n.sayso-demo/\n")
    enter = "" if folder == Path() else f"cd {folder} && "
    print(
        f"Wrote {config} and {env}.\n\n"
        "1. Create the Slack app, and install it in your workspace:\n\n"
        f"{starter.create_app_link()}\n\n"
        f"2. Put its two tokens into {env}.\n"
        "3. In Slack, create #approvals and type there: /invite @sayso\n"
        f"4. Check the set-up: {enter}sayso doctor\n"
        "5. Start the service: sayso serve\n"
        "6. In Slack, type: /sayso run hello\n\n"
        f"{config / 'test_config.py'} tests the configuration without Slack. "
        f"With pytest installed, run: pytest {config}"
    )


@app.command()
def check(config: ConfigFolder = None) -> None:
    """Validate the configuration, offline."""
    from sayso.base.clock import Clock
    from sayso.config.catalog import Deferred
    from sayso.config.config import Config
    from sayso.config.model_uses import model_uses, users
    from sayso_bot.environment import Environment

    folder = Environment.read(config).sayso_config
    catalog = (loaded := Config.load(folder)).catalog
    counts = {
        "definitions": catalog.definitions,
        "actions": [x for x, each in catalog.actions.items() if not isinstance(each, Deferred)],
        **({"sources of tools": catalog.sources} if catalog.sources else {}),
        "policies": catalog.policies,
    }
    print(f"{folder} is valid.")
    for what, names in counts.items():
        print(f"  {what}: {', '.join(names) or 'none'}")
    for name, each in catalog.definitions.items():
        for words in each.parsed.triggers_in_words(Clock().now()):
            print(f"  {name}: {words}")
    if unnamed := users(each for each in model_uses(loaded) if not each.model):
        print(
            f"No model is named for {unnamed}. Unless your server has only one, add "
            "`model: NAME` to sayso.yaml. `sayso doctor` lists the names."
        )


@app.command()
def schema(config: ConfigFolder = None) -> None:
    """Write JSON Schema for editors. They then complete the configuration files."""
    from sayso_bot.cli import editor_schemas
    from sayso_bot.environment import Environment

    if not (folder := Environment.read(config).sayso_config).is_dir():
        raise Invalid(f"There is no folder {folder}. Run `sayso init`, or name it with --config.")
    print("Wrote", ", ".join(map(str, editor_schemas.write(folder))))


@app.command()
def doctor(config: ConfigFolder = None) -> None:
    """Try the set-up, and say how to fix it. Covers Slack, the database and the model."""
    from sayso_bot.cli.doctor import Doctor
    from sayso_bot.cli.printing import print_line
    from sayso_bot.environment import Environment

    async def examine() -> bool:
        healthy = True
        async with aclosing(Doctor(Environment.read(config)).examine()) as findings:
            async for finding in findings:
                mark = ("✓ ", "green") if finding.ok else ("✗ ", "red")
                detail = finding.detail.replace("\n", "\n  ")
                print_line(mark, (f"{finding.what}: ", "bold"), detail)
                healthy &= finding.ok
        return healthy

    raise typer.Exit(not asyncio.run(examine()))


@app.command()
def serve(config: ConfigFolder = None) -> None:
    """Run the service against Slack."""
    from sayso_bot.api import server
    from sayso_bot.environment import Environment
    from sayso_bot.service import app as service
    from sayso_bot.service import logs
    from sayso_bot.service.reloading import Source
    from sayso_bot.slack import checks

    async def run() -> None:
        site = server.application()
        async with (
            service.running(loaded, environment) as started,
            server.listening(site, environment.sayso_host, environment.sayso_port) as url,
        ):
            started.presenter.console.own_url = url
            site[server.SERVICE].set_result(started)
            started.reload_from(source)
            await checks.warn_of_people(loaded, started.directory)
            service.favour_latency()
            slack = "Socket Mode" if started.socket else f"{url}/slack/events"
            print(f"sayso is serving at {url}, and hears Slack through {slack}", flush=True)
            await service.until_stopped()

    environment = Environment.read(config)
    loaded = (source := Source(environment.sayso_config)).load()
    logs.configure(environment)
    asyncio.run(run())
