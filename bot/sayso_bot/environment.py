"""Settings that differ between machines, from the environment and from `.env`."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from dotenv import load_dotenv
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from sayso.base.clock import Clock
from sayso.base.errors import Invalid, Problem
from sayso.base.private_files import make_private

if TYPE_CHECKING:
    from sayso.config.config import Config
    from sayso.interface import Engine
    from sayso.policies.directory import Directory

_PUBLIC_URL = re.compile(
    r"(?P<host>https?://[\w.:\[\]-]+)(?P<path>(?:/[\w.~%-]+)*?)(?:/console)?/?",
    re.IGNORECASE | re.ASCII,
)


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, str_strip_whitespace=True)

    slack_bot_token: str | None = Field(None, repr=False)
    slack_app_token: str | None = Field(None, repr=False)
    slack_signing_secret: str | None = Field(None, repr=False)
    slack_api_url: str = "https://slack.com/api/"
    openai_api_key: str | None = Field(None, repr=False)
    openai_base_url: str | None = None
    sayso_config: Path = Path("config")
    sayso_database_url: str = Field("sqlite:///sayso.db", repr=False)
    sayso_host: str = "127.0.0.1"
    sayso_port: int = Field(3009, ge=0, le=65535)
    sayso_public_url: str | None = None
    sayso_log_format: Literal["text", "json"] = "text"
    sayso_secret_key: str | None = Field(None, repr=False)

    @field_validator("slack_bot_token", "slack_app_token", "slack_signing_secret", "openai_api_key")
    @classmethod
    def _must_fit_a_header(cls, value: str | None) -> str | None:
        if value and not (value.isascii() and value.isprintable()):
            raise ValueError(
                "holds characters that no key has, such as curly quotes. Copy it again."
            )
        return value

    @field_validator("sayso_public_url")
    @classmethod
    def _must_be_an_address(cls, value: str | None) -> str | None:
        if value is None:
            return None
        if not (found := _PUBLIC_URL.fullmatch(value)):
            raise ValueError("must be where browsers reach sayso, like https://sayso.example.com")
        return found["host"].lower() + found["path"]

    @field_validator("sayso_log_format", mode="before")
    @classmethod
    def _in_any_case(cls, value: str) -> str:
        return value.strip().lower()

    @classmethod
    def read(cls, config: Path | None = None) -> "Environment":
        make_private(Path(".env"))
        # Into the process's environment, so that Python actions find their own variables too.
        try:
            load_dotenv(".env", encoding="utf-8-sig")
            return cls(sayso_config=config) if config else cls()
        except UnicodeDecodeError:
            raise Invalid(".env is not UTF-8. Save it as UTF-8.") from None
        except ValidationError as error:
            problems = [
                Problem(e["msg"].removeprefix("Value error, "), source=str(e["loc"][0]).upper())
                for e in error.errors()
            ]
            raise Invalid(problems) from None

    @property
    def secrets(self) -> list[str]:
        tokens = (self.slack_bot_token, self.slack_app_token, self.slack_signing_secret)
        own = (*tokens, self.openai_api_key, self.sayso_secret_key)
        # Servers that need no key are given a word such as "local", which is no secret.
        return [each for each in own if each and len(each) >= 16]


@asynccontextmanager
async def open_engine(
    config: "Config",
    environment: Environment,
    directory: "Directory | None",
    clock: Clock,
    *,
    work: bool = True,
) -> AsyncIterator["Engine"]:
    # Imported here, so that commands which only call a service start quickly.
    from sayso.actions.models.openai import OpenAIModel
    from sayso.interface import Engine
    from sayso_bot.tracing import exporting

    opening = Engine.open(
        config,
        environment.sayso_database_url,
        directory=directory,
        model=OpenAIModel(environment.openai_api_key, environment.openai_base_url),
        clock=clock,
        secret_key=environment.sayso_secret_key,
        hidden=environment.secrets,
        work=False,
    )
    # Exporting outlasts the work, so that what ends during a shutdown is traced too.
    async with opening as engine, exporting(engine), engine.working() if work else nullcontext():
        yield engine
