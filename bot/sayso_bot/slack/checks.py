"""Compares the configuration with the workspace, and says how to fix what does not fit."""

import logging
import math
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from slack_sdk.web.async_client import AsyncWebClient

from sayso.base.errors import Problem, Unavailable
from sayso.base.principals import CHANNEL, is_channel, is_email, is_group, is_user
from sayso.config.config import Config
from sayso.policies.policy import Policy
from sayso_bot.environment import Environment
from sayso_bot.slack import attachments, downloads
from sayso_bot.slack.connection import Workspace, socket_url, try_socket
from sayso_bot.slack.directory import SlackDirectory
from sayso_bot.starter import manifest

log = logging.getLogger(__name__)

_OPTIONAL_SCOPES = {
    "app_mentions:read": "to hear @mentions",
    downloads.SCOPE: "to take tables as files",
    attachments.SCOPE: "to attach long texts",
}
"""An app that was installed without one works, but for what it is needed for."""


def missing_scopes(workspace: Workspace) -> list[Problem]:
    needed = set(manifest()["oauth_config"]["scopes"]["bot"]) - _OPTIONAL_SCOPES.keys()
    absent = [] if workspace.scopes is None else sorted(needed - workspace.scopes)
    fix = "Add them on the app's page, OAuth & Permissions, and reinstall the app."
    return [Problem(f"The bot token lacks the scopes {', '.join(absent)}. {fix}")] if absent else []


def granted_scopes(workspace: Workspace) -> str:
    """In words, for an app that has every scope that it cannot do without."""
    held = _OPTIONAL_SCOPES if workspace.scopes is None else workspace.scopes
    absent = [f"{name} ({use})" for name, use in _OPTIONAL_SCOPES.items() if name not in held]
    fix = "On the app's page, App Manifest, paste today's manifest, and reinstall the app."
    return f"enough to run, but it lacks {', '.join(absent)}. {fix}" if absent else "all granted"


async def way_in(client: AsyncWebClient, environment: Environment, *, alone: bool) -> str:
    """How Slack reaches sayso, tried as far as it can be from here."""
    if not (url := await socket_url(client, environment)):
        return "HTTP; only a request from Slack can test its secret"
    if not alone:  # Slack gives each click to any one of an app's sockets.
        return "Socket Mode; no socket was opened, since it could take a running service's click"
    others = await try_socket(client, url)
    return "Socket Mode" + f"; sockets of this app already open: {others}" * (others > 0)


async def channel_problems(config: Config, directory: SlackDirectory) -> list[Problem]:
    settings = config.settings
    if settings.channel is None:
        return [Problem('sayso.yaml names no channel. Add a line like: channel: "#approvals"')]
    used = {each.parsed.channel: name for name, each in config.catalog.definitions.items()}
    used |= {each.channel: f"the policy {name}" for name, each in _levels(config)}
    used |= {each: "the digest" for each in _digest_addresses(config) if is_channel(each)}
    return await _problems(used | {settings.channel: "sayso.yaml"}, directory.channel_fault)


async def people_problems(config: Config, directory: SlackDirectory) -> list[Problem]:
    settings = config.settings
    lists = {"operators": settings.operators, "the digest": _digest_addresses(config)}
    for name, policy in _levels(config):
        escalated = policy.escalated_to(slice(None), [])
        lists[f"the policy {name}"] = [*policy.approvers, *policy.exclude, *escalated]
    for name, each in config.catalog.definitions.items():
        lists[f"the started_by of {name}"] = each.parsed.started_by or []
    named = {name: user for user, names in reversed(lists.items()) for name in names}
    return await _problems(named, partial(_person_fault, directory)) or [
        Problem(f"The policy {name} needs {policy.quorum} people, and names only {count}.")
        for name, policy in _levels(config)
        if (count := await _most_who_answer(policy, settings.operators, directory)) < policy.quorum
    ]


def _levels(config: Config) -> list[tuple[str, Policy]]:
    return [
        (f"{name} (level {level.name})" if level.name else name, level)
        for name, policy in config.settings.policies.items()
        for level in policy.every_level
    ]


async def _most_who_answer(
    policy: Policy, operators: list[str], directory: SlackDirectory
) -> float:
    names = [*policy.approvers, *policy.escalated_to(slice(None), operators)]
    if CHANNEL in names or policy.lookups:
        return math.inf
    return len({who for name in names for who in await directory.members(name) or [name]})


async def warn_of_people(config: Config, directory: SlackDirectory) -> None:
    """Only a warning, so that one person's leaving cannot keep the service from starting."""
    try:
        for problem in await people_problems(config, directory):
            log.warning("%s", problem)
    except Unavailable as error:
        log.warning("%s", error)


async def _problems(
    named_by: Mapping[Any, str], fault_of: Callable[[str], Awaitable[str | None]]
) -> list[Problem]:
    return [
        Problem(f"{fault} (It is named by {user}.)")
        for name, user in named_by.items()
        if name and (fault := await fault_of(name))
    ]


async def _person_fault(directory: SlackDirectory, name: str) -> str | None:
    if is_group(name) and not await directory.group(name):
        return f"There is no user group {name}. Check its handle, or create it in Slack."
    if is_group(name) and not await directory.members(name):
        return f"The user group {name} is empty. Add people to it in Slack."
    if is_user(name) or is_email(name):
        who = await directory.identify(name)
        if not (is_user(who) and (await directory.profile(who)).full_member):
            return f"{name} is not a full member of the workspace. Check it, or name someone else."
    return None


def _digest_addresses(config: Config) -> list[str]:
    return (config.settings.digest and config.settings.digest.to) or []
