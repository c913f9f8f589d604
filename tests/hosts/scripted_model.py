"""A stand-in for a model on 127.0.0.1, in the wire formats of Anthropic, OpenAI and Google.

It is also the hosts' proxy, and refuses whatever they would send elsewhere.
"""

import json
import threading
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple

_IDS = count()


class Use(NamedTuple):
    """A call of the tool whose name is `tool`, or else ends with that pattern."""

    tool: str
    arguments: dict


class Request(NamedTuple):
    #: Every string in it, one to a line.
    text: str
    #: The namespace of each tool on offer, by its name.
    tools: dict

    def line(self, words):
        """The first line that holds those words."""
        return next((line for line in self.text.split("\n") if words in line), "")


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _tools(offered, namespace=None):
    for tool in offered:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _tools(inner, tool.get("name"))
        else:
            yield tool.get("name") or tool["type"], namespace


class ScriptedModel(ThreadingHTTPServer):
    """Each script is a generator that yields a `Use` or a text, and is sent the next request.

    `scripts` is keyed by a word of the conversation's first prompt.
    """

    daemon_threads = True

    def __init__(self, scripts):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.failures, self.unfinished, self.begun = [], dict(scripts), set()
        self._words, self._turn = list(scripts), threading.Lock()
        for script in scripts.values():
            next(script)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def step(self, body):
        tools = dict(_tools(body.get("tools") or []))
        request = Request("\n".join(_strings({**body, "tools": None})), tools)
        # A parent's conversation holds the prompt that it gave its subagent, so parents come first.
        word = next((word for word in self._words if word in request.text), None)
        with self._turn:
            # A request with no tools asks for a title or a summary.
            if tools and word in self.unfinished:
                self.begun.add(word)
                try:
                    return _resolved(self.unfinished[word].send(request), tools)
                except StopIteration:
                    del self.unfinished[word]
                except Exception as failure:
                    self.failures.append(failure)
                    self.unfinished.clear()
        return "Done."


def _resolved(step, tools):
    if isinstance(step, str):
        return step
    like = [name for name in tools if fnmatch(f"{tools[name]} {name}", f"*{step.tool}")]
    names = [step.tool] if step.tool in tools else like
    assert names, f"{step.tool} is not among {list(tools)}"
    return {"name": names[0], "namespace": tools[names[0]], "arguments": step.arguments}


def _anthropic(step, body):
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": f"toolu_{next(_IDS)}", "name": step["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["arguments"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{next(_IDS)}", "type": "message", "role": "assistant", "content": []}
    end = {"stop_reason": "end_turn" if isinstance(step, str) else "tool_use"}
    return [
        {"type": "message_start", "message": message | {"model": body["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": end, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(step, _body):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    else:
        arguments = json.dumps(step["arguments"])
        item = step | {"type": "function_call", "call_id": f"c{next(_IDS)}", "arguments": arguments}
    response = {"id": f"resp_{next(_IDS)}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _google(step, _body):
    if isinstance(step, str):
        part = {"text": step}
    else:
        part = {"functionCall": {"name": step["name"], "args": step["arguments"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"totalTokenCount": 2}}]


_FORMATS = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _google}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        speak = next((each for end, each in _FORMATS.items() if path.endswith(end)), None)
        if speak is None or not path.startswith("/"):
            return self.send_error(404)
        body = json.loads(data)
        events = speak(self.server.step(body), body)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *_):
        pass
