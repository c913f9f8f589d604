"""How large things may be. The same limits hold for what is typed and what is fetched."""

from collections.abc import Collection

from devtwin.model.errors import Code, DevtwinError, invalid

TITLE_CHARACTERS = 500
BODY_BYTES = 256 * 1024
NAME_CHARACTERS = 200
REFERENCE_CHARACTERS = 4096
LIST_ITEMS = 1000
BRIEF_ITEMS = 12
BLOB_BYTES = 8 * 1024 * 1024


def too_large(message: str) -> DevtwinError:
    return DevtwinError(Code.TOO_LARGE, message)


def byte_length(text: str) -> int:
    try:
        return len(text.encode())
    except UnicodeEncodeError:
        raise invalid("the text is not valid UTF-8; convert it and try again") from None


def check_title(title: str) -> None:
    if not title.strip():
        raise invalid("the title is empty; say in one line what this is")
    if len(title) > TITLE_CHARACTERS:
        raise too_large(
            f"the title has {len(title):,} characters and the limit is {TITLE_CHARACTERS}; "
            "move the rest into the body"
        )


def check_body(body: str) -> None:
    if (size := byte_length(body)) > BODY_BYTES:
        raise too_large(
            f"the text has {size:,} bytes and the limit is 256 KiB; "
            "commit it as a file and cite that"
        )


def check_names(what: str, names: Collection[str], limit: int = NAME_CHARACTERS) -> None:
    if len(names) > LIST_ITEMS:
        raise too_large(f"{len(names):,} {what}s were given and the limit is {LIST_ITEMS:,}")
    for name in names:
        if len(name) > limit:
            raise too_large(f"the {what} {name[:20]!r}... is over {limit:,} characters; shorten it")
