"""PostgreSQL URLs as hosts hand them out, for sayso's own database and for datasources.

No message here quotes the URL: in one that cannot be read, any part may be the password.
"""

import re
import ssl
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import quote, unquote, unquote_plus, urlencode

from sayso.base.errors import Invalid

_SCHEME = re.compile(r"\s*(?:jdbc:)?postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_QUERY = re.compile(r"\?(?=[\w.]+=|$)")
_HOST = r"(?:\[[\w:.%]+\]|[\w.%-]*)(?::\d{1,5})?"
_ADDRESS = re.compile(rf"{_HOST}(?:,{_HOST})*(?:/[^/?#]*)?")
_UNREADABLE = (
    "The PostgreSQL URL cannot be read. Write postgresql://USER:PASSWORD@HOST:PORT/NAME, "
    "and percent-encode the password (@ is %40, ? is %3F, & is %26)."
)
_MAY_HOLD_AT = re.compile(r"user|password|host|dbname|application_name|options|ssl\w*")
# They tune other clients. asyncpg would send them to the server, which refuses them.
_FOR_OTHER_CLIENTS = re.compile(
    r"keepalives\w*|tcp_user_timeout|sslsni|sslcompression|load_balance_hosts|client_encoding"
    r"|fallback_application_name|pgbouncer|connection_limit|pool_timeout|pool_mode|supa"
    r"|statement_cache_size|prepared_statement_cache_size|prepareThreshold|uselibpqcompat"
)


def is_postgres(url: str) -> bool:
    return bool(_SCHEME.match(url))


@dataclass(frozen=True)
class PostgresUrl:
    address: str
    """The hosts and the database's name, which are safe to show."""
    login: str = field(repr=False)
    parameters: dict[str, str] = field(repr=False)
    timeout: float
    verifies_for_binding: bool

    @classmethod
    def parse(cls, url: str) -> Self:
        """A password may hold `#`, `/` or `@` as it is, wherever only one reading is possible."""
        rest, *query = _QUERY.split(_SCHEME.sub("", url.strip(), count=1), maxsplit=1)
        login, _, address = rest.rpartition("@")
        user, colon, password = login.partition(":")
        if "/" in user or "/" in password.partition("@")[2] or not _ADDRESS.fullmatch(address):
            raise Invalid(_UNREADABLE)
        parameters = _parameters("".join(query))
        timeout = parameters.pop("connect_timeout", "0")
        if not timeout.isdecimal():
            raise Invalid("connect_timeout in the PostgreSQL URL must be a number of seconds.")
        binding = parameters.pop("channel_binding", None) == "require"
        if binding:
            # asyncpg has no channel binding. A verified certificate keeps out the same impostor.
            parameters["sslmode"] = "verify-full"
            parameters.setdefault("sslrootcert", "system")
        login = quote(user, safe="%") + colon + quote(password, safe="%")
        return cls(address, login, parameters, int(timeout) or 5, binding)

    async def connect(self, **options: Any) -> Any:
        import asyncpg

        parameters = {"application_name": "sayso", **self.parameters}
        try:
            if parameters.get("sslrootcert") == "system":
                options["ssl"] = _system_trust(parameters)
            url = f"postgresql://{self.login}@{self.address}?{urlencode(parameters)}"
            return await asyncpg.connect(url, timeout=self.timeout, **options)
        except ssl.SSLCertVerificationError as error:
            fix = "Name the file of its authority with sslrootcert=FILE"
            if self.verifies_for_binding:
                fix += ", since sayso meets channel_binding=require by checking the certificate"
            cause = f"The certificate of {self.address} is not trusted ({error.verify_message})"
            raise Invalid(f"{cause}. {fix}.") from None
        except (ValueError, OverflowError) as error:
            raise Invalid(f"The URL of {self.address} cannot be used: {error}.") from None


def _parameters(query: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in filter(None, query.split("&")):
        name, equals, value = pair.partition("=")
        # Either would be the rest of a password that was cut at a ? or an &.
        stray = "@" in value or ("password" in found and not re.search("_|^port$", name))
        if not equals or (stray and not _MAY_HOLD_AT.fullmatch(name)):
            raise Invalid(_UNREADABLE)
        if not _FOR_OTHER_CLIENTS.fullmatch(name):
            found[name] = unquote(value) if name.endswith("password") else unquote_plus(value)
    if found.pop("gssencmode", None) == "require":
        raise Invalid("sayso cannot encrypt with GSSAPI. Replace gssencmode with sslmode.")
    # The spellings of Prisma, JDBC and node-postgres.
    for name in ("schema", "currentSchema"):
        if name in found:
            found["search_path"] = found.pop(name)
    if mode := found.pop("ssl", None):
        modes = {"true": "verify-full", "1": "verify-full", "false": "disable", "0": "disable"}
        if found.setdefault("sslmode", modes.get(mode, mode)) == "verify-full":
            found.setdefault("sslrootcert", "system")
    if found.get("sslmode") == "no-verify":
        found["sslmode"] = "require"
    return found


def _system_trust(parameters: dict[str, str]) -> ssl.SSLContext:
    """As in libpq, `system` always checks the host's name too."""
    context = ssl.create_default_context()
    context.set_alpn_protocols(["postgresql"])
    if certificate := parameters.get("sslcert"):
        password = parameters.get("sslpassword", "")
        context.load_cert_chain(certificate, parameters.get("sslkey"), password)
    return context
