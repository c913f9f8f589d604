import pytest

from tests.support.world import new_repository


class Scene:
    """A repository with a board, in which a test cites something and then changes things."""

    def __init__(self, clone):
        self.clone, self.store = clone, clone.store()
        self.store.init()

    def commit(self, files=None, message="work"):
        self.edit(files or {})
        return self.clone.commit(message)

    def edit(self, files):
        """A content of None deletes the file."""
        for name, content in files.items():
            if content is None:
                (self.clone.path / name).unlink()
            else:
                self.clone.write(name, content)

    def cite(self, *sources, **fields):
        fields = {"kind": "fact", "sources": sources, **fields}
        return self.store.add_record(f"About {' and '.join(sources)}", **fields)

    def label(self, record):
        """The label, with the new place of a source that has moved."""
        (listed,) = (r for r in self.store.list_records(limit=0).items if r.id == record.id)
        moves = [source.moved_to for source in listed.sources if source.moved_to]
        return " at ".join([listed.freshness, *moves])


@pytest.fixture
def scene(tmp_path):
    clone = new_repository(tmp_path / "work", files=None)
    clone.commit("start")
    return Scene(clone)
