"""What `config` prints for llama.cpp, Jan, LM Studio Bionic and LibreChat."""

import io
import json
import subprocess

import pytest
from dotenv import dotenv_values

from tests.harness import environment, request, run

APPS = ["llama-cpp", "jan", "lmstudio-bionic"]


@pytest.mark.parametrize("app", APPS)
def test_the_printed_address_and_token_connect(serve, web, app):
    server = serve(MCP_AUTH_TOKEN="sesame")
    printed = run(web, "config", app, MCP_PORT=server.base_url.port, MCP_AUTH_TOKEN="sesame").stdout
    assert "sesame" not in printed
    values = json.loads(printed.replace("YOUR_MCP_AUTH_TOKEN", "sesame"))
    headers = values.get("headers") or {"Authorization": f"Bearer {values['token']}"}
    assert '"research"' in server.post(values["url"], json=request("tools/list"), headers=headers).text


@pytest.mark.parametrize(("app", "words"), list(zip(APPS, ["--mcp-servers-config", "STDIO", "STDIO"], strict=True)))
def test_the_printed_command_runs_and_comes_with_its_own_instructions(web, tmp_path, app, words):
    done = run(web, "config", app, "--stdio")
    values = json.loads(done.stdout)
    entry = values["mcpServers"]["duckduckgo-search"] if app == "llama-cpp" else values
    options = {"cwd": tmp_path, "env": environment(web), "input": json.dumps(request("tools/list")), "text": True}
    assert '"research"' in subprocess.check_output([entry["command"], *entry["args"]], **options)
    assert words in done.stderr


def test_librechat_gets_its_allowed_addresses_and_the_output_stays_an_env_file(web):
    printed = run(web, "config", "librechat", MCP_PORT=9123).stdout
    assert dotenv_values(stream=io.StringIO(printed)) == {"SEARXNG_INSTANCE_URL": "http://127.0.0.1:9123"}
    assert '#   allowedAddresses: ["127.0.0.1:9123", "host.docker.internal:9123"]\n' in printed
