"""Scenes with branches, and the ways in which a branch is merged."""

CODE = '''"""Limits."""


def limit():
    return 3


def other():
    return "a"


def third():
    return [1, 2]
'''
KINDS = ("merge", "squash", "rebase", "cherry-pick")


def with_code(clone):
    clone.write("a.py", CODE)
    clone.commit("Add limits")
    return clone


def change(clone, old, new, *, branch=None, commit=True, path="a.py"):
    if branch:
        clone.git("checkout", "-q", "-b", branch)
    clone.replace(path, old, new)
    return clone.commit(new) if commit else None


def merge(clone, branch, kind, *, status=0):
    """Bring a branch into the one that is checked out. All but `merge` make new commits."""
    # A commit that is copied within the second would otherwise keep its id.
    env = {"GIT_COMMITTER_NAME": "Server"}
    if kind == "merge":
        steps = [("merge", "-q", "--no-ff", "--no-edit", branch)]
    elif kind == "squash":
        steps = [("merge", "-q", "--squash", branch), ("commit", "-q", "--allow-empty", "-mSquash")]
    elif kind == "cherry-pick":
        steps = [("cherry-pick", "--keep-redundant-commits", "--no-merges", f"HEAD..{branch}")]
    else:
        into = clone.git("branch", "--show-current")
        steps = [
            ("checkout", "-q", "--detach", branch),
            ("rebase", "-q", "--force-rebase", into),
            ("checkout", "-q", "-B", into),
        ]
    return all(clone.call("git", *each, env=env, status=status).returncode == 0 for each in steps)


def seen(clone):
    """Each constraint that is in force or pending in the checkout, by title, with its label."""
    return {
        record.title: "pending" if record.pending else record.freshness
        for record in clone.store().list_records(kind="constraint", limit=0).items
    }


def constraint(clone, title, *sources, **fields):
    return clone.store().add_record(title, kind="constraint", sources=sources, **fields)


def suggestions(clone):
    return {(each.title, each.kind) for each in clone.store().context_brief().suggestions}
