"""The text and sources of a record, which events name by their hash."""

from devtwin.model import limits
from devtwin.model.checks import HASH, check_ids, require
from devtwin.model.record import Applicability
from devtwin.model.source import Source, check_source
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Kind


@frozen(kw_only=True)
class RecordContent:
    """The immutable blob that a record's hash names."""

    kind: Kind
    title: str
    body: str = ""
    sources: tuple[Source, ...] = ()
    applicability: Applicability = Applicability()
    supersedes: tuple[str, ...] = ()
    when: str | None = None
    #: None in what is read from a file, of which every clone makes the same content.
    salt: str | None = None

    def __attrs_post_init__(self) -> None:
        limits.check_title(self.title)
        limits.check_body(self.body)
        check_ids("rec_", *self.supersedes)
        limits.check_names("source", list(map(str, self.sources)), limits.REFERENCE_CHARACTERS)
        limits.check_names("branch", [self.applicability.branch or ""])
        limits.check_names("error text", [self.when or ""])
        level = self.applicability.level
        require(level in ("project", "branch", "revision"), "level", level)
        for source in self.sources:
            check_source(source)
        if (revision := self.applicability.revision) is not None:
            require(HASH.fullmatch(revision), "revision", revision)
