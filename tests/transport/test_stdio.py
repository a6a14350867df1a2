import json
import subprocess
import sys

import pytest

from tests.harness import PROGRAM, environment, request, tool_call, wait_until
from tests.web import STALL


@pytest.mark.parametrize("state", ["idle", "replying", "fetching"])
def test_the_server_ends_when_its_stdout_closes_though_stdin_stays_open(web, tmp_path, state):
    if sys.platform != "linux" and state != "replying":
        pytest.skip("Only a write shows that the pipe has closed")
    url = web.add("https://site.test/", STALL)
    env = environment(web, MCP_REQUEST_TIMEOUT=170, MCP_FETCH_TIMEOUT=170)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*PROGRAM, "--stdio"], cwd=tmp_path, env=env, text=True, **pipes) as process:
        if state == "fetching":
            print(json.dumps(tool_call("fetch_page", url=url)), file=process.stdin, flush=True)
            wait_until(lambda: web.requests)
        process.stdout.close()
        if state == "replying":
            print(json.dumps(request("ping")), file=process.stdin, flush=True)
        assert (process.wait(30), process.stderr.read()) == (0, "")


def test_a_command_ends_quietly_when_its_reader_has_gone(web, tmp_path):
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*PROGRAM, "research", "--help"], cwd=tmp_path, env=environment(web), **pipes) as process:
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (1, b"")
