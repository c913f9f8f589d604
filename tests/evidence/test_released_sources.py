"""Sources as devtwin 0.1.0 stored them, which hold hashes of lines and none of tokens."""

import json

import pytest

from tests.evidence.test_citing import FILES
from tests.support.released import Released
from tests.support.world import Clone, new_repository

STALE = "needs-revalidation"
CLOSE = "    def close(self):\n        self.handle = None\n"
CODE = (
    "LIMIT = 3\n\ndef kept():\n    return 'a'\n\ndef tidied():\n    return 'b'\n\n"
    "def edited():\n    return 1\n\ndef grown():\n    pass\n\ndef limited():\n    return LIMIT\n\n"
    f"class A:\n{CLOSE}class B:\n{CLOSE}"
)
LATER = (
    CODE.replace("= 3", "= 4")
    .replace("'b'", '"b"')
    .replace("return 1", "return 2")
    .replace("pass", "pass\n    pass")
    .replace("None", "0", 1)
)
OLD_LANGUAGES = ("a.js", "a.ts", "a.tsx", "a.go", "a.rs", "A.java", "a.md")
UNCHANGED = [f"{path}#{name}" for path in OLD_LANGUAGES for name in FILES[path][1]]
# With the old blob, and without.
LABELS = {
    "a.py#kept": ("current", "current"),
    "a.py#tidied": ("current", STALE),
    "a.py#edited": (STALE, STALE),
    "a.py#grown": (STALE, STALE),
    "a.py#limited": (STALE, "current"),
    "a.py#A.close": (STALE, STALE),
    "a.py#B.close": ("current", "current"),
    "a.py:12-13": (STALE, STALE),
    "a.py:19-20": (STALE, STALE),
    "a.py:22-23": ("current", "current"),
    **dict.fromkeys(UNCHANGED, ("current", "current")),
}


@pytest.fixture
def ana(tmp_path):
    clone = new_repository(tmp_path / "ana", files=None)
    for path, text in {"a.py": CODE, **{p: FILES[p][0] for p in OLD_LANGUAGES}}.items():
        clone.write(path, text)
    clone.commit()
    adds = ({"command": "record add", "title": s, "kind": "map", "source": [s]} for s in LABELS)
    Released(clone.path).run("init")
    Released(clone.path).run("batch", "-", stdin="\n".join(map(json.dumps, adds)))
    for path, text in {"a.py": LATER, **{p: FILES[p][0] + "\n" for p in OLD_LANGUAGES}}.items():
        clone.write(path, text)
    clone.commit()
    return clone


def labels(clone):
    return {r.title: r.freshness for r in clone.store().list_records(kind="map", limit=0).items}


def test_they_are_judged_by_text_until_the_old_blob_is_at_hand(ana, tmp_path):
    Clone(tmp_path).git("clone", "-q", "--depth=1", ana.path.as_uri(), "ben")
    ben = Clone(tmp_path / "ben").known_as("ben")
    ben.store().init()
    ben.store().check()
    with_blob, without = ({s: pair[n] for s, pair in LABELS.items()} for n in (0, 1))
    assert (labels(ana), labels(ben)) == (with_blob, without)
    ben.git("fetch", "-q", "--unshallow")
    assert labels(ben) == with_blob
