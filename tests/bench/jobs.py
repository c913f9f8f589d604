"""What is timed on each board. A job sets its scene, untimed, and then returns one Timing."""

import json
import shutil
from contextlib import contextmanager

from tests.bench import content, timing
from tests.bench.peers import QUERY
from tests.support.mcp_client import connect
from tests.support.web_server import web_server
from tests.support.world import BIN, Clone, new_repository

CITED = "asyncio/events.py"
SOURCE = f"{CITED}#Handle.cancel"
WORK = "close the socket after a timeout"


class Scene:
    def __init__(self, clone, launcher):
        self.clone, self.launcher, self.store = clone, launcher, clone.store("bench")
        self.size = self.store.list_tasks(closed=True, limit=1).total
        self.tasks = [task.id for task in self.store.list_tasks(closed=True, limit=100).items]
        self.stale = self.store.list_records(freshness="stale", limit=1).items[0].id

    def run(self, *args, cwd=None, **settings):
        return self.launcher.run([BIN / "devtwin", *args], cwd or self.clone.path, **settings)

    def task(self, **fields):
        return self.store.create("One more", **fields).id

    def record(self):
        return self.store.add_record("One more", kind="fact", sources=[SOURCE]).id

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


def _after_own_write(scene, _):
    scene.clone.store().create("One more")
    return scene.run("brief")


def _first_in_a_clone(scene, _):
    with scene.fresh_clone() as clone:
        clone.git("fetch", "-q", "origin", "refs/devtwin/log:refs/devtwin/log")
        return scene.run("brief", cwd=clone.path)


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


def _at_a_new_head(scene, _):
    scene.clone.git("commit", "-q", "--allow-empty", "-m", "move on")
    return scene.run("check", accept=(1,))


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


def _pre_push(scene, _):
    scene.task()
    return scene.launcher.run(["git", "push", "-q"], scene.clone.path)


_READS = (
    "brief,ready,board,task list,task show T,context brief,context resolve,changes,record list,"
    "log,handoff --task T,sync,export,doctor,init,project list,project onboard,scope list,"
    "profile show"
)
#: Reads come first, so that writes do not grow a small board under them.
COMMANDS = {
    **{line: _plain(line) for line in _READS.split(",")},
    "brief --for": lambda scene, _: scene.run("brief", "--for", WORK),
    "search": _plain(f"search {QUERY}"),
    "why": _plain(f"why {CITED}"),
    "check": _plain("check", accept=(1,)),
    "check, at a new HEAD": _at_a_new_head,
    "record show, stale": lambda scene, _: scene.run("record", "show", scene.stale),
    "setup --dry-run": _plain("setup claude --dry-run"),
    "Start hook": lambda scene, _: scene.hook(hook_event_name="SessionStart", source="startup"),
    "Stop hook": lambda scene, _: scene.hook("--stop", hook_event_name="Stop"),
    "File hook, nothing to say": lambda scene, _: scene.read_hook("UNCITED.txt"),
    "File hook, already told": lambda scene, _: scene.read_hook(CITED),
    "File hook, telling": lambda scene, run: scene.read_hook(CITED, session_id=f"new-{run}"),
    "task add": _plain("task add More"),
    "brief, after a write": _after_own_write,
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
    "batch of 10": _plain("batch -", stdin='{"command":"task add","title":"More"}\n' * 10),
    "git push, with the hook": _pre_push,
}
#: These take long to set up, and run once.
COLD_COMMANDS = {
    "brief, first in a clone": _first_in_a_clone,
    "brief, after fetching 100 writes": _after_a_fetch,
    "import beads, as many tasks": _import_beads,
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


def time_commands(scene):
    for name, job in COMMANDS.items():
        yield name, timing.median(lambda run, job=job: job(scene, run))


def time_cold_commands(scene):
    scene.store.share()
    for name, job in COLD_COMMANDS.items():
        yield name, job(scene, 0)


def time_tools(scene):
    with connect(scene.clone.path, "--agent", "claude") as agent:

        def once(job):
            tool, arguments = job(scene)
            return timing.call(lambda: agent.call(tool, **arguments))

        for name, job in TOOLS.items():
            yield name, timing.median(lambda _, job=job: once(job))
        yield "peak memory", timing.peak_of_child("mcp")


def time_pages(scene):
    pages = {
        "inbox": "",
        "task": f"tasks/{scene.tasks[50]}",
        "stale record": f"records/{scene.stale}",
    }
    pages |= {name: name for name in ("board", "tasks", "records", "brief", "activity")}
    with web_server(scene.clone) as server:
        for name, path in (pages | {"search": f"search?q={QUERY}"}).items():
            yield name, timing.median(lambda _, path=path: timing.call(lambda: server.get(path)))
        yield "peak memory", timing.peak_of_child("web")


SECTIONS = {
    "Commands and hooks": time_commands,
    "MCP tools": time_tools,
    "Web pages": time_pages,
    "Cold starts": time_cold_commands,
}
