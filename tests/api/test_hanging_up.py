import asyncio
from urllib.parse import urlsplit


async def test_a_client_that_hangs_up_within_its_request_is_no_error_of_ours(bot, caplog):
    await bot.up()
    api, address = await bot.api(), urlsplit(str(bot.url))
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    head = f"Host: sayso\r\nAuthorization: Bearer {api.token}\r\nContent-Length: 9"
    writer.write(f"POST /questions HTTP/1.1\r\n{head}\r\n\r\n{{".encode())
    writer.write_eof()
    await reader.read()
    writer.close()
    await api("GET /grants")
    assert [each.message for each in caplog.records if each.levelname == "ERROR"] == []
