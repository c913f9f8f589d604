"""An object's size is known before it is inflated, however git stores it."""

import random

import pytest

from devtwin.git.objects import Objects, OversizedError
from devtwin.git.repository import Repository


@pytest.mark.parametrize("offsets", [None, "true", "false"], ids=["loose", "offset", "ref"])
def test_a_blob_is_read_up_to_its_limit_and_refused_beyond(plain_repo, offsets):
    base = random.Random(0).randbytes(50_000)
    contents = [base + bytes(n) for n in (0, 100, 200)]
    for content in contents:
        plain_repo.write("data", content)
        plain_repo.commit()
    if offsets:
        plain_repo.git("-c", f"repack.useDeltaBaseOffset={offsets}", "repack", "-adq")
    objects = Objects(Repository(plain_repo.path))
    for content in contents:
        with pytest.raises(OversizedError):
            objects.blob(objects.blob_id(content), 49_000)
        assert objects.blob(objects.blob_id(content), 51_000) == content


def test_the_limit_holds_for_borrowed_objects_and_a_repack_loses_none(plain_repo):
    plain_repo.write("data", content := bytes(50_000))
    plain_repo.commit()
    plain_repo.git("repack", "-adq")
    plain_repo.git("clone", "-q", "--shared", ".", "../borrower")
    objects = Objects(Repository(plain_repo.path.parent / "borrower"))
    with pytest.raises(OversizedError):
        objects.blob(objects.blob_id(content), 49_000)
    plain_repo.commit("so that the new pack has another name")
    plain_repo.git("repack", "-adq")
    assert objects.blob(objects.blob_id(content)) == content
