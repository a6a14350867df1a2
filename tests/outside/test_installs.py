"""Each way to install, ending in the main job. The clone and the git URL have the last commit, and not later edits."""

import asyncio
import json
import os
import subprocess
import sys

import mcp
import pytest

from tests import engines
from tests.example_pages import QUESTION, add_example_pages
from tests.harness import ROOT, environment, launched
from tests.outside.programs import BIN, ONLINE, UV, with_node

pytestmark = pytest.mark.timeout(1200)

ANSWER = "| Standard or electric | €9 | required |"
BUNDLE = ROOT / "dist" / "websearch-mcp.mcpb"
# Words find the rooms, and only meaning finds the area.
AREA = "The museum covers an area of 12,000 square metres, and it is on three floors."
ROOM = "<h2>Room {0}</h2><p>This is the room of the museum where the big drums and big bells are shown, number {0}.</p>"
MUSEUM = f"<title>Museum</title><article>{''.join(map(ROOM.format, range(30)))}<h2>Facts</h2><p>{AREA}</p></article>"


def execute(*command, cwd, **variables):
    # The make that runs these tests must not pass its variables on to the clone's.
    ours = {name: value for name, value in ONLINE.items() if name not in ("VENV", "MAKEFLAGS", "VIRTUAL_ENV")}
    done = subprocess.run(command, cwd=cwd, env=with_node(ours) | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_main_job(web, program):
    add_example_pages(web)
    with launched(web, program=[program]) as server:
        assert ANSWER in server.text("research", query=QUESTION)
        assert "Add to LM Studio" in server.get("/", headers={"Accept": "text/html"}).text


def test_a_fresh_clone_runs_with_make(web, tmp_path):
    execute("git", "clone", "--quiet", ROOT, ".", cwd=tmp_path)
    execute("make", ".venv/.run", f"PYTHON={sys.executable}", cwd=tmp_path)
    add_example_pages(web)
    # make passes SIGTERM on to the server.
    with launched(web, program=["make", "run"], cwd=tmp_path, MAKEFLAGS="", VENV=".venv") as server:
        assert ANSWER in server.text("research", query=QUESTION)


def test_a_wheel_runs_with_no_extra(web, tmp_path):
    execute(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
    execute(UV, "venv", "--python", sys.executable, cwd=tmp_path)
    execute(UV, "pip", "install", "--only-binary", ":all:", *tmp_path.glob("*.whl"), cwd=tmp_path)
    check_main_job(web, tmp_path / ".venv/bin/websearch-mcp")


def test_a_git_url_runs(web, tmp_path):
    commit = execute("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    folders = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path)}
    requirement = f"websearch-mcp[rerank] @ git+{ROOT.as_uri()}@{commit}"
    execute(UV, "tool", "install", "--python", sys.executable, requirement, cwd=tmp_path, **folders)
    check_main_job(web, tmp_path / "websearch-mcp")


def test_the_bundle_is_valid_and_its_command_answers_a_real_client_with_the_ranking_model(web, tmp_path):
    folder = tmp_path / "an app's folder"
    execute(BIN / "mcpb", "unpack", BUNDLE, folder, cwd=tmp_path)
    assert "passes" in execute(BIN / "mcpb", "validate", folder / "manifest.json", cwd=tmp_path)
    config = json.loads((folder / "manifest.json").read_text())["server"]["mcp_config"]
    command = [config["command"], *(word.replace("${__dirname}", str(folder)) for word in config["args"])]
    variables = {"PATH": f"{UV.parent}{os.pathsep}{ONLINE['PATH']}", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    variables["UV_CACHE_DIR"] = execute(UV, "cache", "dir", cwd=tmp_path).strip()
    # The packages and the model need the real network, and the search needs the stand-in.
    execute(*command, "download", cwd=tmp_path, **variables)

    url = web.add("https://site.test/", MUSEUM)
    web.add(engines.DUCKDUCKGO, engines.duckduckgo([engines.Hit("Museum", url)]))

    async def ask(model):
        settings = environment(web, MCP_RERANK_MODEL=model, MCP_RESEARCH_LENGTH=700, **variables)
        server = mcp.StdioServerParameters(command=command[0], args=command[1:], env=settings, cwd=tmp_path)
        async with mcp.Client(mcp.stdio_client(server)) as client:
            for _ in range(60 if model == "on" else 1):  # Until the model has loaded, ranking is by words.
                [content] = (await client.call_tool("research", {"query": "how big is the museum"})).content
                if AREA in content.text:
                    break
                await asyncio.sleep(1)
            return content.text

    by_words, by_meaning = (asyncio.run(ask(model)) for model in ("off", "on"))
    assert ("big drums" in by_words, AREA in by_words, AREA in by_meaning) == (True, False, True)
