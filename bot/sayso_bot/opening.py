"""Opens the engine on what the environment names."""

from contextlib import AbstractAsyncContextManager

from sayso.actions.models.openai import OpenAIModel
from sayso.base.clock import Clock
from sayso.config.config import Config
from sayso.interface.engine import Engine
from sayso.policies.directory import Directory
from sayso_bot.environment import Environment


def open_engine(
    config: Config,
    environment: Environment,
    directory: Directory | None,
    clock: Clock,
    *,
    work: bool = True,
) -> AbstractAsyncContextManager[Engine]:
    return Engine.open(
        config,
        environment.sayso_database_url,
        directory=directory,
        model=OpenAIModel(environment.openai_api_key, environment.openai_base_url),
        clock=clock,
        secret_key=environment.sayso_secret_key,
        hidden=environment.secrets,
        work=work,
    )
