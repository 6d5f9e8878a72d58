import pytest
from slack_sdk.errors import SlackApiError

from tests.playground.kit import CHANNEL, USER


async def test_a_file_is_shared_in_a_thread(pg, client):
    ts = (await client.chat_postMessage(channel=CHANNEL, text="card"))["ts"]
    await client.files_upload_v2(channel=CHANNEL, thread_ts=ts, content="Zürich", filename="a.txt")
    (reply,) = pg.messages(thread_ts=ts)
    assert [(each["name"], each["text"]) for each in reply.files] == [("a.txt", "Zürich")]


@pytest.mark.parametrize(
    ("channel", "error"),
    [
        (USER, "channel_not_found"),
        ("#general", "channel_not_found"),
        ("C0RANDOM", "not_in_channel"),
    ],
)
async def test_sharing_takes_the_id_of_a_channel_that_the_bot_is_in(client, channel, error):
    with pytest.raises(SlackApiError, match=error):
        await client.files_upload_v2(channel=channel, content="text", filename="a.txt")


async def test_an_upload_has_the_announced_length_and_is_completed_once(client, http):
    with pytest.raises(SlackApiError, match="missing_argument"):
        await client.files_getUploadURLExternal(filename="a.txt", length=0)
    upload = await client.files_getUploadURLExternal(filename="a.txt", length=4)
    files = [{"id": upload["file_id"]}]
    assert (await http.post(upload["upload_url"], data=b"too long")).status == 400
    with pytest.raises(SlackApiError, match="file_not_found"):
        await client.files_completeUploadExternal(files=files)
    await http.post(upload["upload_url"], data=b"text")
    await client.files_completeUploadExternal(files=files)
    with pytest.raises(SlackApiError, match="file_not_found"):
        await client.files_completeUploadExternal(files=files)
