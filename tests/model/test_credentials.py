"""Secrets are refused, and what only looks like one is not."""

import pytest

from devtwin.model.credentials import refuse_credentials
from devtwin.model.errors import DevtwinError
from tests.model.secret_shapes import HARMLESS, HELD_OUT, SEEN


def refusal(text):
    try:
        refuse_credentials(text)
    except DevtwinError as error:
        return error.message
    return None


@pytest.mark.parametrize("frame", ["{}", "To reproduce:\n\n```\n{}\n```\n"])
def test_every_ordinary_shape_is_refused(frame):
    shapes = SEEN | HELD_OUT
    assert [name for name, text in shapes.items() if not refusal(frame.format(text))] == []


def test_placeholders_examples_hashes_and_ids_pass():
    assert [text for text in HARMLESS if refusal(text)] == []


def test_a_refusal_says_where_the_secret_is_without_repeating_it():
    _, secret = SEEN["env password"].split("=")
    message = refusal(SEEN["env password"])
    assert ("PASSWORD=" in message, secret in message) == (True, False)


def test_no_real_sample_is_refused(samples):
    files = [path for path in samples.rglob("*") if path.is_file()]
    assert files
    assert [path for path in files if refusal(path.read_text(errors="replace"))] == []
