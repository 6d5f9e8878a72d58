"""The people, groups and channels of the playground."""

from dataclasses import dataclass, field

BOT_TOKEN = "xoxb-playground"
APP_TOKEN = "xapp-playground"
TEAM = "T0SAYSO"
ORGANISATION = "E0SAYSO"
DOMAIN = "playground"
APP = "A0SAYSO"
BOT = "B0SAYSO"
BOT_USER = "U0SAYSO"
COMMAND = "/sayso"
SHORTCUT, SHORTCUT_ID = "Send to sayso", "start_from_message"


@dataclass
class User:
    id: str
    real_name: str
    description: str = ""
    team_id: str = TEAM
    is_restricted: bool = False
    is_ultra_restricted: bool = False
    is_bot: bool = False
    deleted: bool = False
    name: str = ""
    email: str = ""

    def __post_init__(self) -> None:
        self.name = self.name or self.real_name.lower()
        self.email = self.email or f"{self.name}@example.com"


@dataclass
class Group:
    id: str
    handle: str
    members: list[str] = field(default_factory=list)
    team_id: str = TEAM


@dataclass
class Channel:
    id: str
    name: str
    members: list[str] = field(default_factory=list)
    topic: str = ""
    is_private: bool = False
    is_archived: bool = False
    is_im: bool = False
    is_mpim: bool = False
    team_id: str = TEAM


@dataclass
class Workspace:
    users: dict[str, User]
    groups: dict[str, Group]
    channels: dict[str, Channel]
    org_teams: list[str] | None = None
    """The workspaces that the token reaches, if the app is installed for a whole organisation."""

    def dm(self, user: str) -> Channel:
        """A person's conversation with the bot. Its id derives from theirs, so none is stored."""
        return Channel(f"D{user[1:]}", "directmessage", [user, BOT_USER], "", True, is_im=True)

    def channel(self, id: str) -> Channel | None:
        if id.startswith("D"):
            return next((self.dm(user) for user in self.users if user[1:] == id[1:]), None)
        return self.channels.get(id)

    def channels_of(self, user: str) -> list[Channel]:
        return [*(c for c in self.channels.values() if user in c.members), self.dm(user)]

    def channel_named(self, name: str) -> Channel | None:
        return next((c for c in self.channels.values() if c.name == name), None)

    def handle(self, name: str) -> User | Group | None:
        """Whom `@name` stands for."""
        name = name.lower()
        user = next((u for u in self.users.values() if u.name == name), None)
        return user or next((g for g in self.groups.values() if g.handle == name), None)

    def is_shared(self, channel: Channel) -> bool:
        return any(self.users[m].team_id != TEAM for m in channel.members if m in self.users)


def starter_workspace() -> Workspace:
    people = [
        User("U0REQUESTER", "Requester", "Starts runs and waits for an answer"),
        User("U0APPROVER", "Approver", "Answers questions, as one of @approvers"),
        User("U0FINANCE", "Finance", "In @approvers and the private #finance"),
        User("U0LEAD", "Lead", "Hears of what nobody else answered"),
        User("U0COLLEAGUE", "Colleague", "A full member who is in no group"),
        User("U0GUEST", "Guest", "A guest of this workspace", is_restricted=True),
        User("U0PARTNER", "Partner", "From another company, by Slack Connect", "T0PARTNER"),
    ]
    everyone = [person.id for person in people]
    groups = [
        Group("S0APPROVERS", "approvers", ["U0APPROVER", "U0FINANCE"]),
        Group("S0EMPTY", "nobody"),
    ]
    channels = [
        Channel("C0APPROVALS", "approvals", [*everyone, BOT_USER], "Where questions are asked"),
        Channel("C0GENERAL", "general", [*everyone, BOT_USER], "Everyone is here"),
        Channel("C0PRIVATE", "finance", ["U0FINANCE", "U0LEAD", BOT_USER], "Money matters", True),
        Channel("C0RANDOM", "random", everyone, "The bot has not been invited here"),
    ]
    return Workspace(
        users={user.id: user for user in [*people, User(BOT_USER, "sayso", is_bot=True)]},
        groups={group.id: group for group in groups},
        channels={channel.id: channel for channel in channels},
    )
