"""The real programs, started headless with a scratch HOME, made-up keys and no way out."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager

from tests.hosts.scripted_model import ScriptedModel, Use
from tests.support.world import ROOT, Clone

MODULES = ROOT / ".tools/hosts/node_modules"
KEY = "made-up"


def _installed(pattern):
    """The packages' own binaries, so that no install script has to run."""
    found = sorted(MODULES.glob(pattern))
    assert found, f"{MODULES} has no {pattern}; run make test-hosts"
    return found[0]


class Program:
    #: Its name on npm, and the version that is tested.
    package = version = ""

    def __init__(self, clone):
        self.clone, self.home = clone, Clone(os.environ["HOME"])

    def call(self, *args):
        with ScriptedModel({}) as proxy:
            return self.run(args, proxy.url)

    def start(self, args, url):
        proxy = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), url)
        proxy |= dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
        env = proxy | {"PWD": str(self.clone.path)} | self.environment(url)
        return self.clone.start(*self.executable(), *args, env=env, stdin=subprocess.DEVNULL)

    def run(self, args, url):
        with self.start(args, url) as process:
            try:
                out, err = process.communicate(timeout=400)
            finally:
                process.kill()
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def find_tools(self, *names):
        """What the model must do before it can call those tools."""
        yield from ()

    def play(self, scripts, *more):
        """One headless session. Every script must get a turn."""
        with ScriptedModel(scripts) as model:
            done = self.run([*self.arguments(next(iter(scripts)), model.url), *more], model.url)
        if model.failures:
            raise model.failures[0]
        assert model.begun == set(scripts) and not done.returncode, done.stdout + done.stderr
        return done


class Claude(Program):
    package, version = "@anthropic-ai/claude-code", "2.1.358"

    def executable(self):
        return [_installed("@anthropic-ai/claude-code-*/claude")]

    def environment(self, url):
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def arguments(self, prompt, url):
        return ["-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"]

    def shell(self, command):
        return Use("Bash", {"command": command})

    def read(self, path):
        return Use("Read", {"file_path": str(self.clone.path / path)})

    def delegate(self, prompt):
        task = {"description": "look", "prompt": prompt, "subagent_type": "general-purpose"}
        return Use("Agent", task | {"run_in_background": False})

    def find_tools(self, *names):
        yield Use("ToolSearch", {"query": "devtwin", "max_results": 20})
        if names:
            yield Use("ToolSearch", {"query": "select:" + ",".join(names)})


class Codex(Program):
    package, version = "@openai/codex", "0.177.4"

    def executable(self):
        return [_installed("@openai/codex-*/vendor/*/bin/codex")]

    def environment(self, url):
        return {"SCRIPTED_KEY": KEY}

    def arguments(self, prompt, url):
        self.home.write(
            ".codex/config.toml",
            f"""
            model = "scripted"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            features.plugins = false
            projects.{json.dumps(str(self.clone.path))}.trust_level = "trusted"
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            env_key = "SCRIPTED_KEY"
            """,
        )
        # The flag stands for approving the test's own hooks in /hooks, which needs a terminal.
        return ["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust", prompt]

    def shell(self, command):
        return Use("exec_command", {"cmd": command, "login": False})

    def read(self, path):
        return self.shell(f"cat {path}")

    def delegate(self, prompt):
        return Use("spawn_agent", {"message": prompt})


class Gemini(Program):
    package, version = "@google/gemini-cli", "0.72.0"

    def executable(self):
        return ["node", _installed("@google/gemini-cli/bundle/gemini.js")]

    def environment(self, url):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.home.write(".gemini/settings.json", json.dumps(settings))
        return {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def arguments(self, prompt, url):
        return ["-p", prompt, "-m", "gemini-2.5-pro", "--allowed-tools", "run_shell_command"]

    def shell(self, command):
        return Use("run_shell_command", {"command": command})

    def read(self, path):
        return Use("read_file", {"file_path": path})

    def delegate(self, prompt):
        return Use("invoke_agent", {"agent_name": "generalist", "prompt": prompt})


class Copilot(Program):
    package, version = "@github/copilot", "1.0.102"

    def executable(self):
        return [_installed("@github/copilot-*/copilot")]

    def environment(self, url):
        self.home.write(
            ".copilot/config.json", json.dumps({"trustedFolders": [str(self.clone.path)]})
        )
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }

    def arguments(self, prompt, url):
        return ["-p", prompt, "--allow-tool", "shell", "--allow-tool", "write"]

    def shell(self, command):
        return Use("bash", {"command": command, "description": "run"})

    def read(self, path):
        return Use("view", {"path": str(self.clone.path / path)})

    def delegate(self, prompt):
        task = {"name": "look", "description": "look", "agent_type": "general-purpose"}
        return Use("task", task | {"prompt": prompt, "mode": "sync"})


class OpenCode(Program):
    package, version = "opencode-ai", "1.19.5"

    def executable(self):
        return [_installed("opencode-*-*/bin/opencode")]

    def environment(self, url):
        provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": KEY}}}
        config = {"provider": provider, "share": "disabled", "autoupdate": False}
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {f"OPENCODE_DISABLE_{each}": "1" for each in off} | {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "npm_config_offline": "true",
        }

    def arguments(self, prompt, url):
        return ["run", "--model", "anthropic/claude-sonnet-4-5", prompt]

    @contextmanager
    def serving(self, url):
        """The server behind its terminal interface. Gives its address."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        with self.start(["serve", "--hostname", "127.0.0.1", "--port", port], url) as server:
            try:
                assert any("listening" in line for line in server.stdout)
                yield f"http://127.0.0.1:{port}"
            finally:
                server.kill()

    def shell(self, command):
        return Use("bash", {"command": command, "description": "run"})

    def read(self, path):
        return Use("read", {"filePath": str(self.clone.path / path)})

    def delegate(self, prompt):
        return Use("task", {"description": "look", "prompt": prompt, "subagent_type": "general"})


PROGRAMS = {each.__name__.lower(): each for each in (Claude, Codex, Gemini, Copilot, OpenCode)}

if __name__ == "__main__":
    packages = (f"{each.package}@{each.version}" for each in PROGRAMS.values())
    quietly = ("--ignore-scripts", "--no-fund", "--no-audit")
    subprocess.run(["npm", "install", *quietly, "--prefix", MODULES.parent, *packages], check=True)
