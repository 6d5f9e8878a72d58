"""Where the console is, for links to it."""

from dataclasses import dataclass
from urllib.parse import urlsplit

PATH = "/console"


@dataclass
class ConsoleLinks:
    public_url: str | None
    own_url: str
    """Where the service listens. With port 0, that is known only once it does."""

    @property
    def url(self) -> str:
        own = self.own_url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        return (self.public_url or own) + PATH

    @property
    def path(self) -> str:
        """As a browser sees it, behind a proxy that may add to it."""
        return urlsplit(self.url).path

    def sign_in(self, token: str) -> str:
        return f"{self.url}/sign-in?token={token}"

    def run(self, id: str) -> str | None:
        """Messages link only to an address that all their readers can reach."""
        return self.public_url and f"{self.url}/runs/{id}"

    def question(self, id: str) -> str | None:
        return self.public_url and f"{self.url}/questions/{id}"
