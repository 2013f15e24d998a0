import pytest

from terminal_universe.api.base import Document
from terminal_universe.errors import SetupError
from terminal_universe.store.base import blob_path
from terminal_universe.store.folder import FolderStore
from terminal_universe.store.journal import Journal, JournalTaken


class Note(Document):
    text: str


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path)


async def test_a_damaged_blob_is_never_handed_out(store):
    digest = await store.put_blob(b"right")
    await store.put(blob_path(digest), b"wrong")
    with pytest.raises(SetupError, match="does not match"):
        await store.get_blob(digest)
    with pytest.raises(SetupError, match="does not match"):
        _ = [chunk async for chunk in store.get_stream(digest)]


async def test_a_stream_that_fails_leaves_nothing(store):
    async def chunks():
        yield b"half"
        raise EOFError

    with pytest.raises(EOFError):
        await store.put_stream(chunks())
    assert await store.paths("") == []


async def test_a_document_of_a_later_release_is_refused_by_name(store):
    with pytest.raises(SetupError, match=r"not a Note that this release can read: version"):
        await store.load(Note, await store.put_blob(b'{"version": 2, "text": ""}'))


async def test_a_second_writer_stops_at_another_entry_but_not_at_its_own(store):
    first, same, other = [await Journal.latest(store, "key", "solve") for _ in range(3)]
    await first.append(Note(text="a"))
    await same.append(Note(text="a"))
    with pytest.raises(JournalTaken):
        await other.append(Note(text="b"))


async def test_only_the_latest_attempt_is_read_back(store):
    journal = await Journal.latest(store, "key", "solve")
    for attempt in range(1, 12):
        await journal.append(Note(text=str(attempt)))
        journal = journal.successor()
    latest = await Journal.latest(store, "key", "solve")
    assert (await latest.recall(Note)).text == "11"
    assert not latest.replaying
