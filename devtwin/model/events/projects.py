"""The event that makes a folder a project."""

from devtwin.model.checks import check_name, check_path
from devtwin.model.events.base import Event
from devtwin.model.values import frozen


@frozen(kw_only=True)
class ProjectBind(Event):
    type = "project.bind"
    scope: str
    path: str = ""
    docs: tuple[str, ...] = ()

    def check_id(self) -> None:
        check_name(self.id, "project id")

    def check(self) -> None:
        check_name(self.scope, "scope")
        for path in filter(None, (self.path, *self.docs)):
            check_path(path)

    def words(self) -> list[str]:
        return ["onboarded"]
