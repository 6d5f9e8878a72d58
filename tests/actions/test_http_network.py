"""Proxies and certificates. Names are resolved here, and every connection stays on loopback."""

import asyncio
import datetime
import ipaddress
import socket
import ssl

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sayso.actions import network
from sayso.actions.proxies import proxy_for
from sayso.base.errors import ActionFailed, NotDone

PUBLIC, PRIVATE = "127.0.0.2", "127.0.0.1"
ADDRESSES = {"api.test": PUBLIC, "other.test": PUBLIC, "inner.test": PRIVATE, PRIVATE: PRIVATE}


@pytest.fixture(autouse=True)
def _names(monkeypatch):
    def resolve(host, port, *_, **__):
        if (name := host.decode() if isinstance(host, bytes) else host) not in ADDRESSES:
            raise socket.gaierror("unknown name")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (ADDRESSES[name], port))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(network, "is_public", lambda each: each == ipaddress.ip_address(PUBLIC))


@pytest.fixture
def tls(tmp_path):
    """A server's context under a private authority, whose certificate is in ca.pem."""
    keys = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("ca", "server")}
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    names = x509.SubjectAlternativeName([x509.DNSName("api.test"), x509.DNSName("inner.test")])
    signs = x509.KeyUsage(*[False] * 5, True, True, False, False)
    extensions = {"ca": [x509.BasicConstraints(True, None), signs], "server": [names]}
    signer = x509.AuthorityKeyIdentifier.from_issuer_public_key(keys["ca"].public_key())
    for name, key in keys.items():
        issuer, subject = (x509.Name.from_rfc4514_string(f"CN={each}") for each in ("ca", name))
        serial, public = x509.random_serial_number(), key.public_key()
        builder = x509.CertificateBuilder(issuer, subject, public, serial, now - day, now + day)
        for each in [*extensions[name], signer, x509.SubjectKeyIdentifier.from_public_key(public)]:
            builder = builder.add_extension(each, critical=isinstance(each, x509.BasicConstraints))
        signed = builder.sign(keys["ca"], hashes.SHA256())
        (tmp_path / f"{name}.pem").write_bytes(signed.public_bytes(serialization.Encoding.PEM))
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    (tmp_path / "key").write_bytes(
        keys["server"].private_bytes(*form, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem", tmp_path / "key")
    return context


class Proxy:
    """Answers in the far server's place, inside the tunnel too."""

    def __init__(self, tls):
        self.tls, self.heads, self.tunnel, self.reply = tls, [], "200 OK", "204 No Content"

    async def handle(self, reader, writer):
        try:
            self.heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
            if self.heads[-1].startswith("CONNECT"):
                writer.write(f"HTTP/1.1 {self.tunnel}\r\n\r\n".encode())
                await writer.start_tls(self.tls)
                self.heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
            writer.write(f"HTTP/1.1 {self.reply}\r\nContent-Length: 0\r\n\r\n".encode())
        except (OSError, asyncio.IncompleteReadError):
            pass
        finally:
            writer.close()


@pytest.fixture
async def proxy(tls, tmp_path, monkeypatch):
    proxy = Proxy(tls)
    async with await asyncio.start_server(proxy.handle, PRIVATE, 0) as server:
        port = server.sockets[0].getsockname()[1]
        for name in ("HTTP_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://me:pw@{PRIVATE}:{port}")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        yield proxy


async def get(url, *allowed):
    outgoing = network.Network(allowed, 1_000)
    try:
        return (await outgoing.send(httpx.Request("GET", url), harmless=True)).status_code
    finally:
        await outgoing.close()


async def test_https_is_tunnelled_by_name_and_each_password_goes_to_its_own_server(proxy):
    assert await get("https://you:key@api.test/x") == 204
    connect, inner = proxy.heads
    assert connect.startswith("CONNECT api.test:443 ")
    assert ("bWU6cHc=" in connect, "eW91OmtleQ==" in connect) == (True, False)
    assert ("bWU6cHc=" in inner, "eW91OmtleQ==" in inner) == (False, True)


async def test_plain_http_names_the_address_that_was_judged_unless_the_host_is_listed(proxy):
    await get("http://api.test/x")
    await get("http://known-to-the-proxy.test/x", "known-to-the-proxy.test")
    assert proxy.heads[0].startswith(f"GET http://{PUBLIC}/x ")
    assert "Host: api.test" in proxy.heads[0]
    assert proxy.heads[1].startswith("GET http://known-to-the-proxy.test/x ")


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("host", ["inner.test", "known-to-the-proxy.test"])
async def test_the_guard_holds_behind_a_proxy(proxy, scheme, host):
    with pytest.raises(ActionFailed, match="allow_hosts"):
        await get(f"{scheme}://{host}/")
    assert proxy.heads == []


async def test_a_redirect_is_judged_behind_a_proxy(proxy):
    proxy.reply = "302 Found\r\nLocation: http://inner.test/"
    with pytest.raises(ActionFailed, match="private address"):
        await get("http://api.test/")
    assert len(proxy.heads) == 1


async def test_a_refused_tunnel_or_a_wrong_certificate_means_that_nothing_was_sent(proxy):
    with pytest.raises(NotDone, match="mismatch"):
        await get("https://other.test/")
    proxy.tunnel = "407 Who"
    with pytest.raises(NotDone, match=r"through the proxy 127\.0\.0\.1:\d+: 407"):
        await get("https://api.test/")
    assert all(head.startswith("CONNECT") for head in proxy.heads)


async def test_no_proxy_goes_direct_and_the_systems_store_is_trusted(proxy, tls, monkeypatch):
    far = Proxy(tls)
    monkeypatch.setenv("NO_PROXY", "inner.test")
    async with await asyncio.start_server(far.handle, PRIVATE, 0, ssl=tls) as server:
        url = f"https://inner.test:{server.sockets[0].getsockname()[1]}/"
        # OpenSSL takes its own store from this variable. httpx is left with its bundle.
        monkeypatch.setattr(
            httpx, "create_ssl_context", lambda: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        )
        assert await get(url, "inner.test") == 204
        monkeypatch.delenv("SSL_CERT_FILE")
        with pytest.raises(NotDone, match="CERTIFICATE_VERIFY_FAILED"):
            await get(url, "inner.test")
    assert (len(far.heads), proxy.heads) == (1, [])


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("", "localhost 127.0.0.1:8 [::1]", "a.test"),
        ("*", "a.test 10.0.0.1", ""),
        ("x.test, A.test", "a.test b.a.test:8", "ba.test a.test.b.test"),
        (".a.test,*.b.test", "c.a.test c.b.test", "ca.test"),
        ("a.test:8,[fd00::1]:8", "a.test:8 [fd00::1]:8", "a.test [fd00::1]"),
        ("10.0.0.0/8,fd00::443", "10.1.2.3 [fd00::443]", "11.0.0.1"),
    ],
)
def test_what_no_proxy_covers(monkeypatch, no_proxy, direct, proxied):
    monkeypatch.setenv("ALL_PROXY", "proxy.test:3128")
    monkeypatch.setenv("no_proxy", no_proxy)
    for hosts, expected in ((direct, None), (proxied, "http://proxy.test:3128")):
        for host in hosts.split():
            assert proxy_for(httpx.URL(f"https://{host}/")) == expected


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "socks5://me:pw@proxy.test")
    with pytest.raises(ActionFailed, match=r"^HTTPS_PROXY must be like http://HOST:PORT"):
        proxy_for(httpx.URL("https://a.test/"))
