"""Which proxy a request goes through, by HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY."""

import ipaddress
from urllib.request import getproxies_environment

import httpx

from sayso.base.errors import ActionFailed


def proxy_for(url: httpx.URL) -> httpx.URL | None:
    variables = getproxies_environment()
    written = (variables.get(url.scheme) or variables.get("all", "")).strip()
    # A proxy's loopback is another machine's.
    direct = ["localhost", "127.0.0.0/8", "::1", *variables.get("no", "").replace(",", " ").split()]
    if not written or any(_covers(each.lower(), url) for each in direct):
        return None
    try:
        proxy = httpx.URL(written if "://" in written else f"http://{written}")
        if proxy.scheme in ("http", "https") and proxy.host:
            return proxy
    except httpx.InvalidURL:
        pass
    # The variable is not quoted, since it may hold a password.
    name = f"{url.scheme if url.scheme in variables else 'all'}_proxy".upper()
    raise ActionFailed(f"{name} must be like http://HOST:PORT. SOCKS is not supported.")


def port_of(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def _covers(entry: str, url: httpx.URL) -> bool:
    """An entry of NO_PROXY is `*`, a domain, an address or a range, perhaps with a port."""
    name = (
        entry
        if entry.count(":") > 1 and "]" not in entry
        else entry.removesuffix(f":{port_of(url)}")
    )
    try:
        return ipaddress.ip_address(url.host) in ipaddress.ip_network(
            name.strip("[]"), strict=False
        )
    except ValueError:
        return entry == "*" or f".{url.host}".endswith(f".{name.lstrip('*.')}")
