"""What a server's address tells about how to talk to it."""

from dataclasses import dataclass
from typing import Literal, Self
from urllib.parse import parse_qsl, urlsplit

from sayso.actions.models.base import ModelSettings

_AZURE = (".azure.com", ".azure.us", ".azure.cn")


@dataclass(frozen=True)
class Endpoint:
    url: str
    query: dict[str, str]
    """Kept apart, because the `openai` package would add its path after it."""
    openai: bool
    azure: bool
    usual_api: Literal["chat", "responses"]

    @classmethod
    def at(cls, address: str | None) -> Self:
        parts = urlsplit(address or "https://api.openai.com/v1")
        host, path = f".{parts.hostname}", parts.path.rstrip("/")
        query, openai = dict(parse_qsl(parts.query)), host.endswith(".api.openai.com")
        # Azure's portal hands out the address of the call itself.
        base = path.removesuffix("/chat/completions").removesuffix("/responses")
        return cls(
            url=f"{parts.scheme}://{parts.netloc}{base or ('/v1' if openai else '')}",
            query=query,
            openai=openai,
            azure="api-version" in query or (host.endswith(_AZURE) and base.startswith("/openai")),
            usual_api="responses" if openai or path.endswith("/responses") else "chat",
        )

    def api(self, settings: ModelSettings) -> Literal["chat", "responses"]:
        return settings.api or self.usual_api

    def max_tokens_field(self, settings: ModelSettings) -> str:
        if self.api(settings) == "responses":
            return "max_output_tokens"
        usual = "max_completion_tokens" if self.openai or self.azure else "max_tokens"
        return settings.max_tokens_field or usual
