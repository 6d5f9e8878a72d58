"""Compares the configuration with the workspace, and says how to fix what does not fit."""

from collections.abc import AsyncIterator

from sayso.config.config import Config
from sayso.errors import Problem
from sayso_bot.slack.connection import Workspace
from sayso_bot.slack.directory import SlackDirectory
from sayso_bot.starter import manifest


def missing_scopes(workspace: Workspace) -> list[Problem]:
    needed = manifest()["oauth_config"]["scopes"]["bot"]
    absent = [] if workspace.scopes is None else sorted(set(needed) - workspace.scopes)
    fix = "Add them on the app's page, OAuth & Permissions, and reinstall the app."
    return [Problem(f"The bot token lacks the scopes {', '.join(absent)}. {fix}")] if absent else []


async def channel_problems(config: Config, directory: SlackDirectory) -> AsyncIterator[Problem]:
    settings = config.settings
    if settings.channel is None:
        yield Problem('sayso.yaml names no channel. Add a line like: channel: "#approvals"')
    used = {each.parsed.channel: name for name, each in config.catalog.definitions.items()}
    used |= {each.channel: f"the policy {name}" for name, each in settings.policies.items()}
    for channel, user in (used | {settings.channel: "sayso.yaml"}).items():
        if channel and (fault := await channel_fault(channel, directory)):
            yield Problem(f"{fault} (It is named by {user}.)")


async def channel_fault(channel: str, directory: SlackDirectory) -> str | None:
    channel_id = await directory.channel_id(channel)
    found = await directory.channel(channel_id) if channel_id else {}
    if channel_id and not found.get("is_member"):  # Someone may have just invited the bot.
        found = await directory.channel(channel_id, afresh=True)
    if not found:
        return (
            f"sayso cannot find {channel}. Check the name; if it is private, /invite @sayso there."
        )
    if found.get("is_archived"):
        return f"#{found['name']} is archived. Unarchive it, or name another channel."
    if not found.get("is_member"):
        return f"sayso is not in #{found['name']}. Type /invite @sayso there, and try again."
    return None
