"""Reads the body of a server's reply, and stops at `limits.value_bytes`."""

from collections.abc import AsyncIterable, AsyncIterator

import httpx2

from sayso.base.errors import LimitPassed


class Garbled(Exception):
    """The body is not compressed as its header says."""


class _Stream(httpx2.AsyncByteStream):
    def __init__(self, chunks: AsyncIterable[bytes]) -> None:
        self._chunks = chunks

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._chunks)


async def read_body(status: int, encoding: str, raw: AsyncIterable[bytes], most: int) -> bytes:
    """Decompressed. An error's is cut at the limit, since its status still says what happened."""
    # httpx2 expands a megabyte at a time. httpx would expand a whole chunk, however far it goes.
    decoding = httpx2.Response(status, headers={"content-encoding": encoding}, stream=_Stream(raw))
    chunks, size = [], 0
    try:
        async for chunk in decoding.aiter_bytes():
            chunks.append(chunk)
            if (size := size + len(chunk)) > most:
                if decoding.is_success:
                    raise LimitPassed("The reply has too many bytes", "value_bytes", most)
                break
    except httpx2.DecodingError as error:
        raise Garbled(str(error)) from None
    return b"".join(chunks)
