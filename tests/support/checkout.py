"""Cites and checks symbols in files that exist only in memory, as in a clone with no history."""

from hashlib import sha1

from attrs import evolve

from devtwin.evidence.lines import Text, numbered
from devtwin.evidence.meaning import Snapshot, cited_code, symbol_verdict
from devtwin.evidence.ranges import fingerprint_of
from devtwin.evidence.syntax.symbols import find_symbol, spans_of
from devtwin.model.source import Source


class Checkout(Snapshot):
    def __init__(self, files):
        data = {
            path: each.encode() if isinstance(each, str) else each for path, each in files.items()
        }
        super().__init__({path: Text(each) for path, each in data.items()})

    def with_files(self, files):
        changed = Checkout(files)
        changed._texts = {**self._texts, **changed._texts}
        return changed

    def containing(self, word, _):
        return [path for path, text in self._texts.items() if word.encode() in text.data]

    def blob(self, _):
        return None

    def blob_id(self, path):
        return sha1(self.text(path).data).hexdigest()

    def cite(self, path, typed):
        text = self.text(path)
        name = find_symbol(path, text, typed)
        (span,) = spans_of(path, text, name)
        marks = evolve(fingerprint_of(text, span), code=cited_code(self, path, name))
        return Source("file", path, lines=numbered(span), symbol=name, fingerprint=marks)

    def verdict(self, source):
        """None if the file no longer declares the symbol."""
        return symbol_verdict(self, self.text(source.path), source)

    def says(self, source):
        """`current` or `stale`, and then each remark."""
        verdict = self.verdict(source)
        label = "current" if verdict and verdict.path else "stale"
        return ", ".join([label, *map(str, verdict.remarks if verdict else ())])
