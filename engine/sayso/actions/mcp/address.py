"""Where an MCP server is: a command to start, or a URL."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import field_validator, model_validator

from sayso.actions.http_templates import Filling
from sayso.base.specs import Mistake, Spec
from sayso.base.values import as_text
from sayso.language.templates import TransportTemplate


@dataclass(frozen=True)
class Address:
    """With its secrets filled in."""

    name: str
    command: list[str] | None
    url: str = field(repr=False)
    values: dict[str, str] = field(repr=False)
    """A command's environment, or a URL's headers."""


class Addressed(Spec):
    command: list[str] | None = None
    env: TransportTemplate | None = None
    url: TransportTemplate | None = None
    headers: TransportTemplate | None = None

    @field_validator("command", mode="before", json_schema_input_type=list[str | int] | str)
    @classmethod
    def _in_words(cls, command: Any) -> Any:
        if isinstance(command, list):
            return [as_text(x) if isinstance(x, int | float) else x for x in command]
        return shlex.split(command) if isinstance(command, str) else command

    @model_validator(mode="after")
    def _check_address(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise Mistake("Give either `command`, to start a server, or `url`, to reach one.")
        for key, owner in (("env", "command"), ("headers", "url")):
            if (values := getattr(self, key)) and not getattr(self, owner):
                raise Mistake(f"goes only with `{owner}`.", key)
            if values and not isinstance(values.source, dict):
                raise Mistake("should be a mapping of names to values.", key)
        for key in ("env", "url", "headers"):
            if (template := getattr(self, key)) and template.references:
                raise Mistake("is the same for every call, so it cannot hold an argument.", key)
        if self.url and not str(self.url.source).startswith(("http://", "https://", "orgconfig:")):
            raise Mistake("must start with https:// or http://.", "url")
        if any("orgconfig:" in word for word in self.command or []):
            raise Mistake("can be seen by every process. Put the secret under `env`.", "command")
        return self

    def address(self, name: str, secrets: Mapping[str, str]) -> Address:
        template = self.env or self.headers
        values = template.render({}, secrets) if template else {}
        url = Filling({}, secrets).url(self.url) if self.url else ""
        texts = {key: as_text(value) for key, value in values.items() if value is not None}
        return Address(name, self.command, url, texts)
