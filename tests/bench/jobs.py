"""What is timed on each board. A job sets its scene, untimed, and then returns one Timing."""

import json
import shutil
from contextlib import contextmanager
from functools import partial

from tests.bench import content, timing
from tests.bench.peers import QUERY
from tests.support.mcp_client import connect
from tests.support.web_server import web_server
from tests.support.world import BIN, Clone, new_repository

CITED = "asyncio/events.py"
SOURCE = f"{CITED}#Handle.cancel"
WORK = "close the socket after a timeout"


class Scene:
    def __init__(self, clone, launcher, runs):
        self.clone, self.launcher, self.runs = clone, launcher, runs
        self.store = clone.store("bench")
        self.size = self.store.list_tasks(closed=True, limit=1).total
        self.tasks = [task.id for task in self.store.list_tasks(closed=True, limit=100).items]
        self.stale = self.store.list_records(freshness="stale", limit=1).items[0].id

    def run(self, *args, cwd=None, **settings):
        return self.launcher.run([BIN / "devtwin", *args], cwd or self.clone.path, **settings)

    def task(self, **fields):
        return self.store.create("One more", **fields).id

    def record(self, **fields):
        return self.store.add_record("One more", kind="fact", sources=[SOURCE], **fields).id

    def retired_record(self):
        self.clone.run("record", "retire", record := self.record())
        return record

    def commit(self, path="UNCITED.txt"):
        self.clone.write(path, self.clone.read(path) + "# One more line.\n")
        self.clone.git("commit", "-qam", "move on")

    def median(self, once):
        return timing.median(once, self.runs)

    def hook(self, *options, **payload):
        sent = {"session_id": "bench", "cwd": str(self.clone.path), **payload}
        return self.run("brief", "--hook", "claude", *options, stdin=json.dumps(sent))

    def read_hook(self, path, **payload):
        tool = {"tool_name": "Read", "tool_input": {"file_path": str(self.clone.path / path)}}
        return self.hook("--after-tool", hook_event_name="PostToolUse", **tool, **payload)

    @contextmanager
    def fresh_clone(self):
        folder = self.clone.path.with_name("fresh")
        self.clone.git(
            "clone", "-q", "--no-local", self.clone.git("remote", "get-url", "origin"), folder
        )
        yield Clone(folder).known_as("cat")
        shutil.rmtree(folder)


def _plain(line, **settings):
    return lambda scene, _: scene.run(
        *line.replace(" T", f" {scene.tasks[50]}").split(), **settings
    )


def _after(change, job):
    def changed_first(scene, run):
        change(scene)
        return job(scene, run)

    return changed_first


def _own_write(scene):
    scene.clone.store().create("One more")


def _push_a_write(scene):
    scene.task()
    scene.commit()
    scene.clone.git("push", "-q")


def _change_cited_code(scene):
    sources = (source for each in scene.store.context_brief().records for source in each.sources)
    path = next(source.path for source in sources if source.lines)
    scene.run("brief")
    scene.commit(path)


def _silent_hook(scene, _):
    return scene.read_hook("UNCITED.txt")


def _telling_hook(scene, run):
    """In a session that has heard the news, and nothing of this file."""
    scene.read_hook("UNCITED.txt", session_id=f"new-{run}")
    return scene.read_hook(CITED, session_id=f"new-{run}")


def _first_in_a_clone(scene, *args, briefed=False):
    with scene.fresh_clone() as clone:
        clone.git("fetch", "-q", "origin", "refs/devtwin/log:refs/devtwin/log")
        if briefed:
            clone.run("brief")
        return scene.run(*args, cwd=clone.path)


def _after_a_fetch(scene, run):
    """A hundred single writes of another clone, half of which sort before local ones."""
    with scene.fresh_clone() as clone:
        other = clone.store()
        other.init()
        for number in range(100):
            other.comment(scene.tasks[number], "One more")
            if number % 2:
                scene.task()
        other.share()
    scene.run("brief")
    scene.clone.git("fetch", "-q")
    return scene.run("brief")


def _after_a_sweep(scene, _):
    """Every cited file changes, as in a formatter's run."""
    scene.run("brief")
    for path in scene.clone.git("ls-files", "*.py", ":!generated").split():
        file = scene.clone.path / path
        file.write_bytes(b"\n" + file.read_bytes())
    scene.commit()
    return scene.run("brief")


def _import_beads(scene, _):
    path, folder = (
        scene.clone.path.with_name("beads.jsonl"),
        scene.clone.path.with_name("importing"),
    )
    with open(path, "w") as file:
        for task in content.tasks(scene.size):
            row = {"id": f"bd-{task.number}", "title": task.title, "description": task.body}
            row |= {"status": "open", "labels": task.tags, "created_at": "2026-01-02T09:00:00Z"}
            edge = {"issue_id": row["id"], "depends_on_id": f"bd-{task.blocker}", "type": "blocks"}
            print(json.dumps(row | {"dependencies": [edge] if task.blocker else []}), file=file)
    new_repository(folder).store().init()
    taken = scene.run("import", "beads", path, cwd=folder)
    shutil.rmtree(folder)
    return taken


def _push(scene, _):
    scene.task()
    scene.commit()
    return scene.launcher.run(["git", "push", "-q"], scene.clone.path)


def _offer(scene, _):
    scene.task()
    return scene.run("offer")


def _chained_batch(scene, _):
    highest = scene.store.create("One more").num
    line = {"command": "task add", "title": "More"}
    lines = (json.dumps(line | {"blockedBy": [str(highest + n)]}) for n in range(10))
    return scene.run("batch", "-", stdin="\n".join(lines))


def _join(scene, _):
    with scene.fresh_clone() as clone:
        return scene.run("init", cwd=clone.path)


_READS = (
    "brief,ready,board,task list,task show T,context brief,context resolve,changes,record list,"
    "log,handoff --task T,sync,export,doctor,init,project list,project onboard,scope list,"
    "profile show,task tree,review --text,brief --base HEAD~10"
)
#: Reads come first, so that writes do not grow a small board under them.
COMMANDS = {
    **{line: _plain(line) for line in _READS.split(",")},
    "brief --for": lambda scene, _: scene.run("brief", "--for", WORK),
    "search": _plain(f"search {QUERY}"),
    "why": _plain(f"why {CITED}"),
    "check": _plain("check", accept=(1,)),
    "check, after a commit": _after(Scene.commit, _plain("check", accept=(1,))),
    "brief, after a commit": _after(Scene.commit, _plain("brief")),
    "brief, after a commit to cited code": _after(_change_cited_code, _plain("brief")),
    "purge --dry-run": _plain("purge T --dry-run"),
    "plugin": lambda scene, _: scene.run("plugin", "claude"),
    "record show, stale": lambda scene, _: scene.run("record", "show", scene.stale),
    "setup --dry-run": _plain("setup claude --dry-run"),
    "Start hook": lambda scene, _: scene.hook(hook_event_name="SessionStart", source="startup"),
    "Stop hook": lambda scene, _: scene.hook("--stop", hook_event_name="Stop"),
    "File hook, nothing to say": _silent_hook,
    "Prompt hook": lambda scene, _: scene.hook("--prompt", hook_event_name="UserPromptSubmit"),
    "Subagent hook": lambda scene, run: scene.hook(
        "--subagent", hook_event_name="SubagentStart", agent_id=f"helper-{run}"
    ),
    "File hook, already told": lambda scene, _: scene.read_hook(CITED),
    "File hook, telling": _telling_hook,
    "task add": _plain("task add More"),
    "brief, after a write": _after(_own_write, _plain("brief")),
    "brief, with news": _after(Scene.task, _plain("brief")),
    "File hook, after another's write to a task": _after(Scene.task, _silent_hook),
    "File hook, after a new record": _after(Scene.record, _silent_hook),
    "File hook, after a commit": _after(Scene.commit, _silent_hook),
    "File hook, after a push": _after(_push_a_write, _silent_hook),
    "task edit": lambda scene, run: scene.run(
        "task", "edit", scene.tasks[50], "--title", f"Take {run}"
    ),
    "task comment": _plain("task comment T More"),
    "task claim --next": _plain("task claim --next"),
    "task release": lambda s, _: s.run("task", "release", s.task(status="in-progress"), "--force"),
    "task close": lambda scene, _: scene.run("task", "close", scene.task()),
    "task reopen": lambda scene, _: scene.run("task", "reopen", scene.task(status="done")),
    "ask": _plain("ask Why?"),
    "answer": lambda scene, _: scene.run("answer", scene.store.ask("Why?").id, "Because."),
    "record add": _plain(f"record add More --kind fact --source {SOURCE}"),
    "record supersede": lambda s, _: s.run("record", "supersede", "New", "--target", s.record()),
    **{
        f"record {verb}": lambda scene, _, verb=verb: scene.run("record", verb, scene.record())
        for verb in ("confirm", "dispute", "retire", "revalidate")
    },
    "record restore": lambda scene, _: scene.run("record", "restore", scene.retired_record()),
    "record draft": lambda scene, _: scene.run(
        "record", "draft", scene.stale, "--verdict", "holds", "--note", "So."
    ),
    "record add --private": _plain(f"record add More --kind fact --source {SOURCE} --private"),
    "record share": lambda s, _: s.run("record", "share", s.record(private=True)),
    "batch of 10 in a chain": _chained_batch,
    "offer": _offer,
    "git push, with the hook": _push,
}
#: These take long to set up, and run once.
COLD_COMMANDS = {
    "brief, first in a clone": lambda scene, _: _first_in_a_clone(scene, "brief"),
    "search, first in a clone": lambda s, _: _first_in_a_clone(s, "search", QUERY, briefed=True),
    "init, in a clone": _join,
    "brief, after fetching 100 writes": _after_a_fetch,
    "brief, after a commit to every file": _after_a_sweep,
    "import beads, as many tasks": _import_beads,
    "purge": lambda scene, _: scene.run("purge", scene.task(), "--yes"),
}

TOOLS = {
    "brief": lambda scene: ("brief", {}),
    "brief about": lambda scene: ("brief", {"about": WORK}),
    "list ready": lambda scene: ("list", {"what": "ready"}),
    "list stale records": lambda scene: ("list", {"what": "records", "freshness": "stale"}),
    "search": lambda scene: ("search", {"text": QUERY}),
    "show": lambda scene: ("show", {"id": scene.tasks[50]}),
    "why": lambda scene: ("why", {"path": CITED}),
    "add_task": lambda scene: ("add_task", {"title": "One more"}),
    "update_task": lambda scene: ("update_task", {"task": scene.tasks[50], "comment": "One more"}),
    "claim_task": lambda scene: ("claim_task", {}),
    "ask": lambda scene: ("ask", {"text": "Why?"}),
    "add_record": lambda scene: (
        "add_record",
        {"title": "More", "kind": "fact", "sources": [SOURCE]},
    ),
    "update_record": lambda scene: (
        "update_record",
        {"record": scene.record(), "action": "dispute", "note": "No."},
    ),
    "sync": lambda scene: ("sync", {}),
}
PAGES = {
    "inbox": "",
    "task": "tasks/{scene.tasks[50]}",
    "stale record": "records/{scene.stale}",
    "file": f"files/{CITED}",
    "search": f"search?q={QUERY}",
    **{name: name for name in ("board", "tasks", "tree", "records", "brief", "activity")},
}
_PEAK = "peak memory"


def _time_commands(scene, names):
    for name in names:
        yield name, scene.median(partial(COMMANDS[name], scene))


def _time_cold_commands(scene, names):
    scene.store.share()
    for name in names:
        yield name, COLD_COMMANDS[name](scene, 0)


def _time_server(scene, names, word, once):
    for name in names:
        job = name.partition(" ")[2]
        yield name, timing.peak_of_child(word) if job == _PEAK else scene.median(partial(once, job))


def _time_tools(scene, names):
    with connect(scene.clone.path, "--agent", "claude") as agent:

        def once(job, _):
            tool, arguments = TOOLS[job](scene)
            return timing.call(lambda: agent.call(tool, **arguments))

        yield from _time_server(scene, names, "mcp", once)


def _time_pages(scene, names):
    with web_server(scene.clone) as server:

        def once(job, _):
            return timing.call(lambda: server.get(PAGES[job].format(scene=scene)))

        yield from _time_server(scene, names, "web", once)


#: The names of each section's jobs, and what times some of them. A purge comes last of all.
SECTIONS = {
    "Commands and hooks": (list(COMMANDS), _time_commands),
    "MCP tools": ([f"MCP {name}" for name in (*TOOLS, _PEAK)], _time_tools),
    "Web pages": ([f"web {name}" for name in (*PAGES, _PEAK)], _time_pages),
    "Cold starts": (list(COLD_COMMANDS), _time_cold_commands),
}
