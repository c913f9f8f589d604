"""Where a set-up goes, in a repository or a home folder, and how its files are read and written."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from attrs import field

from devtwin.agents.hosts import Hook, Host, Layout
from devtwin.agents.setup.entries import SERVER, JsonSettings, PluginFile, Settings, TomlSettings
from devtwin.environment import pilot_path
from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.values import frozen
from devtwin.store.locking import replace_file

MOST_BYTES = 64 * 1024 * 1024
#: A name in the home folder, the variable that moves it, and its place in the new folder.
_MOVABLE = (
    (".claude", "CLAUDE_CONFIG_DIR", ""),
    (".claude.json", "CLAUDE_CONFIG_DIR", ".claude.json"),
    (".codex", "CODEX_HOME", ""),
    (".gemini", "GEMINI_CLI_HOME", ".gemini"),
    (".copilot", "COPILOT_HOME", ""),
    (".config", "XDG_CONFIG_HOME", ""),
)


@frozen
class SetupTarget:
    root: str
    #: The file that keeps what `--remove` cannot work out from the settings alone.
    notes_file: str
    user: bool = False
    #: Names in the home folder, such as `.codex`, that the user has moved, and where to.
    moved: Mapping[str, str] = field(factory=dict)

    @classmethod
    def of(cls, repository: Repository) -> "SetupTarget":
        return cls(repository.root, repository.local_file("setup.json"))

    @classmethod
    def home(cls) -> "SetupTarget":
        moved = {
            name: os.path.abspath(os.path.join(os.path.expanduser(folder), below))
            for name, variable, below in _MOVABLE
            if (folder := os.environ.get(variable))
        }
        notes_file = os.path.join(os.path.dirname(pilot_path()), "setup.json")
        return cls(os.path.expanduser("~"), notes_file, user=True, moved=moved)

    def layout(self, host: Host) -> Layout:
        return host.user if self.user else host.project

    def parts(self, host: Host) -> dict[str, list[str]]:
        """Each settings file, and the parts that belong in it."""
        layout = self.layout(host)
        parts: dict[str, list[str]] = {layout.hooks: [h.value for h in Hook if h in host.events]}
        parts.setdefault(layout.mcp, []).append(SERVER)
        return parts

    def path(self, name: str) -> str:
        first, *rest = name.split("/")
        return os.path.join(self.moved.get(first) or os.path.join(self.root, first), *rest)

    def shown(self, name: str) -> str:
        path, home = self.path(name), os.path.join(self.root, "")
        if not self.user:
            return name
        return "~/" + path.removeprefix(home) if path.startswith(home) else path

    def refusal(self, name: str, cause: str) -> DevtwinError:
        message = f"{self.shown(name)} {cause}; nothing was changed"
        return DevtwinError(Code.INVALID_SETTINGS, message, file=self.path(name))

    def read(self, name: str) -> str | None:
        """None if there is no such file."""
        path = self.path(name)
        if not os.path.lexists(path):
            return None
        if not os.path.isfile(path):
            raise self.refusal(name, "is not a file, or a link to one; move it away")
        if os.path.getsize(path) > MOST_BYTES:
            raise self.refusal(name, "is over 64 MiB; make it smaller")
        try:
            with open(path, encoding="utf-8", newline="") as file:
                return file.read()
        except UnicodeDecodeError as error:
            cause = f"is not UTF-8 (at byte {error.start}); save it as UTF-8"
            raise self.refusal(name, cause) from None
        except OSError as error:
            raise self.refusal(name, f"cannot be read ({error.strerror})") from None

    @contextmanager
    def settings(self, name: str, text: str, host: Host) -> Iterator[Settings]:
        try:
            if name.endswith(".toml"):
                yield TomlSettings(text, host)
            elif name.endswith(".js"):
                yield PluginFile(text, user=self.user)
            else:
                yield JsonSettings(text, host, user=self.user)
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            raise self.refusal(name, f"cannot be parsed ({cause}); correct it") from None

    def check_writable(self, name: str) -> None:
        path = os.path.realpath(self.path(name))
        folder = os.path.dirname(path)
        while not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
            raise self.refusal(name, f"cannot be written, since {folder} is no writable folder")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise self.refusal(name, "is read-only; make it writable")

    def write(self, name: str, text: str | None) -> None:
        """Keeps a link, the permissions and the owner. None removes the file."""
        path = os.path.realpath(self.path(name))
        if text is None:
            os.remove(self.path(name))
        elif not os.path.exists(path):
            # ~/.claude.json comes to hold credentials.
            replace_file(path, [text.encode()], mode=0o600 if self.user else 0o666)
        else:
            before = os.stat(path)
            replace_file(path, [text.encode()], mode=0o600)
            with suppress(OSError):
                os.chown(path, before.st_uid, before.st_gid)
            os.chmod(path, stat.S_IMODE(before.st_mode))
