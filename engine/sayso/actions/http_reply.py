"""Reads an HTTP reply as its content type says: as JSON, as text, or as a file."""

import mimetypes
from email.message import Message

import httpx

from sayso.actions.http_request import ContentType
from sayso.actions.network import retry_after
from sayso.base.errors import ActionFailed, LimitPassed, NotDone, OutcomeUnknown, ResultLost
from sayso.base.files import File
from sayso.base.masking import Masker
from sayso.base.sizes import check_json
from sayso.base.values import Json, loads, shorten

_TEXT_ENDINGS = (
    "/xml",
    "+xml",
    "yaml",
    "toml",
    "javascript",
    "urlencoded",
    "/graphql",
    "/sql",
    "/csv",
    "/jwt",
)


def read_reply(
    response: httpx.Response, host: str, masker: Masker, read_as: str | None = None
) -> Json:
    """The result of a call, or the error that its status stands for."""
    if response.is_success:
        return masker.mask(_value(response, read_as))
    said = shorten(masker.mask(response.text), 2_000)
    message = f"{host} answered {response.status_code}: {said}".rstrip(": ")
    if response.status_code in (408, 429):
        raise NotDone(message, retry_after(response.headers))
    # A server error or a redirect can come after the work was done.
    raise (ActionFailed if response.is_client_error else OutcomeUnknown)(message)


def _value(response: httpx.Response, read_as: str | None) -> Json:
    if not response.content:
        return None
    stated = ContentType.parse(response.headers.get("content-type", ""))
    type = ContentType.parse(read_as) if read_as else stated
    is_text = type.name.startswith("text/") or type.name.endswith(_TEXT_ENDINGS)
    if type.name and not (is_text or type.is_json or type.is_json_lines):
        return _file(response, stated)
    try:
        text = response.content.decode(type.charset or stated.charset or "utf-8")
    except (ValueError, LookupError):
        return _file(response, stated)  # No byte is replaced.
    if type.is_json or (not type.name and text.lstrip().startswith(("{", "["))):
        try:
            return loads(check_json(text, "its reply").removeprefix("\ufeff"))
        except LimitPassed as error:
            raise ResultLost(f"The call went through, but {error}") from None
        except ValueError:
            pass  # The work is done, and some servers call a bare OK JSON.
    return text


def _file(response: httpx.Response, type: ContentType) -> Json:
    header = Message()
    header["Content-Disposition"] = response.headers.get("content-disposition", "")
    given = (header.get_filename() or "").replace("\\", "/").rpartition("/")[2]
    # The URL's last part would be a better name, but may be a piece of a secret.
    name = given or f"file{mimetypes.guess_extension(type.name) or ''}"
    return File(name, type.written or "application/octet-stream", response.content).to_json()
