"""Outgoing HTTP for actions and webhooks. Private addresses are reached only through `allow_hosts`.

A name is resolved once, judged, and the connection goes to the very address that was judged.
A proxy is given the name only where a second answer from DNS could do no harm.
"""

import asyncio
import base64
import ipaddress
import socket
import ssl
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import httpx

from sayso.actions.bodies import Garbled, read_body
from sayso.actions.proxies import port_of, proxy_for
from sayso.base.errors import ActionFailed, NotDone, OutcomeUnknown

Address: TypeAlias = ipaddress.IPv4Address | ipaddress.IPv6Address

_REDIRECTS = 5
_CONNECT_SECONDS = 10
_LONGEST_RETRY_AFTER = 3_600
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Python releases disagree about whether these are global.
_RESERVED = [ipaddress.ip_network(each) for each in ("192.0.0.0/24", "64:ff9b:1::/48", "::/96")]


def is_public(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        nat64 = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or nat64:
            return is_public(inner)
        if address.is_site_local:
            return False
    reserved = any(address in network for network in _RESERVED)
    return address.is_global and not address.is_multicast and not reserved


class Network:
    def __init__(self, allow_hosts: Iterable[str], most_bytes: int) -> None:
        self.configure(allow_hosts, most_bytes)
        self._transports: dict[httpx.URL | None, httpx.AsyncHTTPTransport] = {}

    def configure(self, allow_hosts: Iterable[str], most_bytes: int) -> None:
        self._allowed = {each.lower() for each in allow_hosts}
        self.most_bytes = most_bytes

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        context = httpx.create_ssl_context()
        context.load_default_certs()  # A company's own authority is in the system's store.
        return context

    def _transport(self, proxy: httpx.URL | None) -> httpx.AsyncHTTPTransport:
        if proxy not in self._transports:
            # No connection is reused: one that had gone stale would turn a POST into an unknown
            # outcome, and one to a shared address would skip the check of the next host's name.
            limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
            trust = self._trust if proxy and proxy.scheme == "https" else None
            through = httpx.Proxy(proxy, ssl_context=trust) if proxy else None
            self._transports[proxy] = httpx.AsyncHTTPTransport(
                self._trust, limits=limits, proxy=through
            )
        return self._transports[proxy]

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    async def send(self, request: httpx.Request, *, harmless: bool = False) -> httpx.Response:
        """Send a request and follow its redirects. The caller sets the deadline."""
        if credentials := basic_credentials(request.url):
            request.headers.setdefault("Authorization", f"Basic {credentials}")
        response = await self._exchange(request)
        if harmless or _redirected(request, response) is None:
            return await self._follow(request, response)
        # The server may have done the work before it redirected, whatever goes wrong afterwards.
        try:
            if (response := await self._follow(request, response)).is_success:
                return response
            cause = f"{request.url.host} answered {response.status_code}."
        except ActionFailed as error:
            cause = str(error)
        raise OutcomeUnknown(f"After a redirect: {cause}")

    async def _follow(self, request: httpx.Request, response: httpx.Response) -> httpx.Response:
        followed = 0
        while following := _redirected(request, response):
            if (followed := followed + 1) > _REDIRECTS:
                raise ActionFailed(f"{request.url.host} redirected more than {_REDIRECTS} times.")
            request, response = following, await self._exchange(following)
        return response

    async def addresses(self, url: httpx.URL) -> list[Address]:
        """Where a URL leads, provided that sayso may go there."""
        if url.scheme not in ("http", "https") or not url.host:
            raise ActionFailed("The URL must start with http:// or https:// and name a host.")
        port = port_of(url)
        try:
            found = await asyncio.get_running_loop().getaddrinfo(
                url.raw_host.decode(), port, type=socket.SOCK_STREAM
            )
        except (OSError, UnicodeError) as error:
            hint = " If only the proxy can, add it to allow_hosts." if proxy_for(url) else ""
            raise NotDone(f"Could not find {url.host}: {error}.{hint}") from None
        addresses = list(dict.fromkeys(ipaddress.ip_address(each[4][0]) for each in found))
        for address in addresses:
            listed = self._lists(url.host, port) or self._lists(str(address), port)
            if not is_public(address) and not listed:
                raise ActionFailed(
                    f"{url.host} is a private address ({address}). To reach it, add "
                    f'"{_bracketed(url.host)}:{port}" to allow_hosts in sayso.yaml.'
                )
        return addresses

    def _lists(self, host: str, port: int) -> bool:
        name = _bracketed(host.lower())
        return not self._allowed.isdisjoint([name, f"{name}:{port}"])

    async def _hosts(self, url: httpx.URL, proxied: bool) -> list[str]:
        """What to connect to, or to ask the proxy for, in order."""
        if proxied and url.scheme in ("http", "https") and self._lists(url.host, port_of(url)):
            return [url.host]
        addresses = await self.addresses(url)
        # Proxies allow by name. Should they find another address, its certificate will not fit.
        return [url.host] if proxied and url.scheme == "https" else list(map(str, addresses))

    async def _exchange(self, request: httpx.Request) -> httpx.Response:
        host, failure, proxy = request.url.host, "", proxy_for(request.url)
        # With a proxy, this name would be expected of the proxy's own certificate.
        named = {} if proxy else {"sni_hostname": request.url.raw_host.decode()}
        for each in await self._hosts(request.url, proxied=proxy is not None):
            pinned = httpx.Request(
                request.method,
                request.url.copy_with(host=each, userinfo=b""),
                headers=request.headers,
                content=request.content,
                extensions={
                    **request.extensions,
                    "timeout": {"connect": _CONNECT_SECONDS},
                    **named,
                },
            )
            try:
                return await self._read(await self._transport(proxy).handle_async_request(pinned))
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                failure = str(error) or "it timed out"
            except httpx.LocalProtocolError:
                raise ActionFailed("A header holds a character that HTTP forbids.") from None
            except (httpx.TransportError, Garbled) as error:
                cause = str(error) or type(error).__name__
                raise OutcomeUnknown(f"{host} gave no clear answer: {cause}") from None
        through = f" through the proxy {proxy.netloc.decode()}" if proxy else ""
        raise NotDone(f"Could not connect to {request.url.netloc.decode()}{through}: {failure}")

    async def _read(self, response: httpx.Response) -> httpx.Response:
        raw, encoding = response.aiter_raw(), response.headers.pop("content-encoding", "")
        try:
            body = await read_body(response.status_code, encoding, raw, self.most_bytes)
        finally:
            await response.aclose()
        return httpx.Response(response.status_code, headers=response.headers, content=body)


def _redirected(request: httpx.Request, response: httpx.Response) -> httpx.Request | None:
    if response.status_code not in (301, 302, 303, 307, 308) or "location" not in response.headers:
        return None
    url = request.url.join(response.headers["location"])
    same_origin = (url.scheme, url.netloc) == (request.url.scheme, request.url.netloc)
    # Headers may hold secrets, and a body was approved for one server only.
    headers = [
        (name, value)
        for name, value in request.headers.raw
        if same_origin and name.lower() not in (b"host", b"content-length")
    ]
    if request.method in ("GET", "HEAD") or response.status_code == 303:
        return httpx.Request("GET", url, headers=headers)
    if same_origin and response.status_code in (307, 308):
        return httpx.Request(request.method, url, headers=headers, content=request.content)
    return None


def on_sending(tell: Callable[[], None]) -> Callable[[str, dict[str, Any]], Awaitable[None]]:
    """A request's `trace` extension, which tells just before its first byte is written."""
    connected: list[Any] = []

    async def trace(event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            connected.append(details["return_value"])
        elif event.endswith("start_tls.failed"):
            await connected[-1].aclose()  # httpcore leaves it open if the handshake is cancelled.
        # A CONNECT only asks a proxy for a tunnel.
        if (
            event.endswith("send_request_headers.started")
            and details["request"].method != b"CONNECT"
        ):
            tell()

    return trace


def basic_credentials(url: httpx.URL) -> str:
    """A URL's `user:password@` as it goes into the Authorization header, or nothing."""
    return (
        base64.b64encode(f"{url.username}:{url.password}".encode()).decode() if url.userinfo else ""
    )


def retry_after(headers: Mapping[str, str]) -> float | None:
    wait = headers.get("retry-after", "")
    return min(float(wait), _LONGEST_RETRY_AFTER) if wait.isdecimal() else None


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
