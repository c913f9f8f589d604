"""The targets of a Makefile that a person would type, read without running make."""

import re
from dataclasses import dataclass, field

from devtwin.onboarding.tasks import task_lines

_RULE = re.compile(r"([^\s:=#][^:=#]*)::?(?![:=])(.*)")
_SHELL_PROGRAM = re.compile(r"\$\$\(|; (?:then|do) |\btrap |\$\(error ")
_TYPED_NAME = re.compile(r"[^\W_][\w-]*")


@dataclass
class _Target:
    help: str = ""
    comment: str = ""
    needs: str = ""
    recipe: list[str] = field(default_factory=list)

    def purpose(self) -> str:
        if self.help or self.comment:
            return self.help or self.comment
        # The first few words of a shell program would mislead more than they tell.
        if any(_SHELL_PROGRAM.search(step) for step in self.recipe[:3]):
            return ""
        steps = [f"make {self.needs}"] if self.needs and "$" not in self.needs else []
        return "; ".join(steps + self.recipe[:3]) + "; …" * (len(self.recipe) > 3)


def make_commands(text: str) -> list[str]:
    targets: dict[str, _Target] = {}
    current: list[_Target] = []
    comments: list[str] = []
    in_definition = False
    for line in text.replace("\\\n", " ").split("\n"):
        if in_definition or line.startswith("define "):
            in_definition = line.strip() != "endef"
        elif line.startswith("#"):
            comments.append(line.strip("#=-* \t"))
        elif line.startswith(("\t", " ")) and line.strip():
            step = line.strip().lstrip("@-+")
            if not step.startswith(("#", "echo ", "printf ", "$(info ")):
                for target in current:
                    target.recipe.append(step)
        elif not line.startswith(".PHONY"):
            if rule := _RULE.fullmatch(line):
                current = _declare(targets, rule[1], rule[2], next(filter(None, comments), ""))
            elif line.strip() and not line.startswith(("if", "else", "endif")):
                current = []
            comments = []
    return task_lines("make", {name: target.purpose() for name, target in targets.items()})


def _declare(targets: dict[str, _Target], names: str, rest: str, comment: str) -> list[_Target]:
    needs, _, remark = rest.partition("#")
    needs, _, step = needs.partition(";")
    if "=" in needs or "$(" in names:
        return []
    declared = []
    for name in filter(_TYPED_NAME.fullmatch, names.split()[:10]):
        target = targets.setdefault(name, _Target())
        target.help = target.help or remark.strip("# \t")
        target.comment = target.comment or comment.removeprefix(f"{name}:").strip()
        target.needs = target.needs or needs.strip()
        target.recipe += [step.strip()] if step.strip() else []
        declared.append(target)
    return declared
