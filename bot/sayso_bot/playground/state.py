"""All that the Web API, the people and the page share."""

import time
from dataclasses import dataclass
from pathlib import Path

from .about import About
from .archive import Archive
from .changes import Changes
from .history import History
from .protocol import Json, SlackError, string
from .views import Views
from .workspace import TEAM, starter_workspace

# Without chat:write.public, which would let the bot post where it has not been invited.
USUAL_SCOPES = frozenset(
    {"commands", "chat:write", "app_mentions:read", "files:read", "files:write"}
    | {"channels:read", "groups:read", "im:read", "im:write", "im:history"}
    | {"users:read", "users:read.email", "usergroups:read"}
)


@dataclass
class Upload:
    """A file that was announced, and is not yet shared."""

    name: str
    length: int
    content: bytes | None = None


class State:
    def __init__(self, path: Path | None, scopes: set[str] | None, about: About) -> None:
        self.about = about
        self.scopes = USUAL_SCOPES if scopes is None else frozenset(scopes)
        self.now = about.clock.now if about.clock else time.time
        self.origin = ""
        """The address at which the bot last reached us, and so the base of the URLs it is given."""
        self.changes = Changes()
        self.workspace = starter_workspace()
        self.archive = Archive(path)
        self.history = History(self.workspace, self.archive, self.changes, self.now)
        self.views = Views(self.workspace, self.archive, self.changes)
        self.uploads: dict[str, Upload] = {}

    def team(self, args: Json) -> str:
        """The workspace that a listing is of. Only an org-wide token has to say."""
        if self.workspace.org_teams is None:
            return TEAM
        if not (team := string(args, "team_id", "")):
            raise SlackError("missing_argument", arg="team_id")
        if team not in self.workspace.org_teams:
            raise SlackError("team_access_not_granted")
        return team

    def require_scope(self, scope: str) -> None:
        if scope not in self.scopes:
            raise SlackError("missing_scope", needed=scope, provided=",".join(sorted(self.scopes)))
