"""What a name may mean within one file, by the scopes around the place where it is used."""

import builtins
from collections.abc import Iterator

from devtwin.evidence.imports import imports
from devtwin.evidence.syntax.declarations import Declaration
from devtwin.evidence.syntax.reading import SELF, beginnings
from devtwin.evidence.syntax.symbols import parts_of
from devtwin.evidence.syntax.tree import Tree

#: How many constants one may be defined through.
MOST_CONSTANTS = 100
_PARENTS = ("super", "parent", "base")
_BUILT_IN = frozenset(dir(builtins))


def through_bases(tree: Tree, scope: str, name: str, is_inherited: bool) -> Iterator[str]:
    """`Base.size` for `self.size` and `Child.size`, and for `size` where a class needs no self."""
    first, _, rest = name.partition(".")
    is_own = first in (SELF, *_PARENTS)
    if rest and not is_own:
        for heir in meanings(tree, scope, first, in_classes=True):
            yield from (f"{base}.{rest}" for base in tree.bases.get(heir, ()))
    member = rest if is_own else name if tree.language.implicit_self else ""
    # A name that already begins with a base is on its way there.
    while scope and member and not is_inherited:
        yield from (f"{base}.{member}" for base in tree.bases.get(scope, ()))
        scope = scope.rpartition(".")[0]


def enclosed_in(tree: Tree, user: str, name: str) -> list[str]:
    """The constants of that name in the functions around the user."""
    prefix = name.partition(".")[0] + ":"
    if not prefix.isupper() or not (named := [e for e in tree.enclosed if e.startswith(prefix)]):
        return []
    nodes = [part.declaration.node for part in parts_of(tree, user)]
    holders = ((each, tree.enclosed[each].holder) for each in named)
    return [
        each
        for each, holder in holders
        if holder and any(holder.start_byte < node.start_byte < holder.end_byte for node in nodes)
    ]


def constants_in(tree: Tree, scope: str, name: str) -> list[str]:
    """Of `LIMITS.upload.max`, the longest beginning that is a constant in each scope."""
    if tree.language.data:
        return _data_in(tree, name)
    words, found, is_function = name.split(".")[:12], list[str](), False
    # A field such as `date` or `type` hides no import or built-in, where methods must say `self`.
    in_classes = tree.language.implicit_self or not (imports(tree, name) or words[0] in _BUILT_IN)
    for cut in range(len(words), 0, -1):
        for each in meanings(tree, scope, ".".join(words[:cut]), in_classes=in_classes):
            kinds = {d.kind for d in tree.by_name.get(each, ())}
            found += [each] if "constant" in kinds else []
            # The rest of an object is nothing to one who calls a function of it.
            is_function |= cut > 1 and "function" in kinds and not tree.language.compiled
        if found or is_function:
            return list(dict.fromkeys(found))
    if words[0] == SELF and len(words) > 1:
        # A mixin may take it from the class that it is mixed into.
        inherited = [d.name for d in tree.constants_by_last_name.get(words[1], ()) if d.parent]
        return inherited if len(inherited) == 1 else []
    # C's enumerators are known outside their type, and `using` opens a namespace of C++.
    return [
        each.name
        for place, word in enumerate(words if tree.language.flat else ())
        for each in tree.constants_by_last_name.get(word, ())
        if is_inside(name, _without_namespaces(each))
        or (each.node.type == "enumerator" and {*words[:place]} <= {*each.name.split(".")})
    ]


def _data_in(tree: Tree, name: str) -> list[str]:
    """An anchor of YAML, or what a script takes from the JSON file that it imports."""
    if tree.language.name != "json":
        return [f"&{name}"] if f"&{name}" in tree.by_name else []
    if name == "default":
        return [each.name for each in tree.declarations if not each.parent][:MOST_CONSTANTS]
    return [each for each in beginnings(name) if each in tree.by_name][-1:]


def _without_namespaces(declaration: Declaration) -> str:
    around = declaration.parent
    while around and around.kind != "scope":
        around = around.parent
    return declaration.name.removeprefix(f"{around.name}.") if around else declaration.name


def meanings(tree: Tree, scope: str, name: str, *, in_classes: bool) -> Iterator[str]:
    """The qualified names that a name may stand for in a scope, innermost first."""
    is_own = name.startswith(f"{SELF}.")
    name = name.removeprefix(f"{SELF}.")
    while scope:
        is_function = any(each.kind == "function" for each in tree.by_name.get(scope, ()))
        if in_classes or is_own != is_function:
            yield f"{scope}.{name}"
            yield from [f"{scope}.${name}"] if is_own and tree.language.name == "php" else ()
        scope = scope.rpartition(".")[0]
    if not is_own:
        yield from [name.replace(".", ".$", 1)] if tree.language.name == "php" else ()
        yield from (name, f"exports.{name}", f"module.exports.{name}")


def is_inside(name: str, outer: str) -> bool:
    return f"{name}.".startswith(f"{outer}.")
