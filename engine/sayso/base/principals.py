"""The ways in which settings name people and places."""

import re
from typing import Annotated

from pydantic import AfterValidator

REQUESTER = "requester"
CHANNEL = "channel"
_USER, _KEY = re.compile(r"[UW][A-Z0-9]+"), re.compile(r"key:(webhook/)?[\w-]+")


def is_user(name: str) -> bool:
    return _USER.fullmatch(name) is not None


def is_group(name: str) -> bool:
    return re.fullmatch(r"S[A-Z0-9]+|@[\w.-]+", name) is not None


def is_email(name: str) -> bool:
    return re.fullmatch(r"[^@\s<>|]+@[^@\s<>|]+\.[^@\s<>|]+", name) is not None


def is_key(name: str) -> bool:
    return _KEY.fullmatch(name) is not None


def webhook_of(definition: str) -> str:
    """Who starts the runs of a webhook trigger. No API key can have a slash in its name."""
    return f"key:webhook/{definition}"


def worth_naming(names: list[str]) -> list[str]:
    """For showing who may answer: keys are worth naming only where there is nobody else."""
    return [name for name in names if not is_key(name)] or names


def is_channel(name: str) -> bool:
    return re.fullmatch(r"[CGD][A-Z0-9]+|#[\w.-]+", name) is not None


def is_direct(address: str) -> bool:
    """Whether an address is one person's direct messages."""
    return is_user(address) or address.startswith("D")


def _check_principal(name: str) -> str:
    if name.lower() in (REQUESTER, CHANNEL) or is_email(name) or name.startswith("@"):
        name = name.lower()
    if name in (REQUESTER, CHANNEL) or any(
        test(name) for test in (is_user, is_group, is_email, is_key)
    ):
        return name
    raise ValueError(
        f"{name!r} names nobody. Use a member id (U0123ABCD), an e-mail address, a group "
        '(S0123ABCD or "@handle"), key:NAME, requester or channel.'
    )


def check_channel(name: str) -> str:
    if not is_channel(name):
        raise ValueError(f'{name!r} is not a channel. Use its id (C0123ABCD) or "#name" in quotes.')
    return name.lower() if name.startswith("#") else name


Principal = Annotated[str, AfterValidator(_check_principal)]
Channel = Annotated[str, AfterValidator(check_channel)]
Address = Annotated[
    str,
    AfterValidator(lambda name: (check_channel if is_channel(name) else _check_principal)(name)),
]
