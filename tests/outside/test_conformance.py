"""The scenarios of MCP's conformance suite that are about what we offer: https://github.com/modelcontextprotocol/conformance"""

import asyncio
import json
import subprocess
from dataclasses import dataclass

import pytest

from tests.harness import MODERN, environment, in_process, launched
from tests.outside.programs import BIN, with_node
from websearch_mcp.errors import ToolError
from websearch_mcp.protocol.dispatcher import Dispatcher
from websearch_mcp.protocol.library import Prompt, Resource
from websearch_mcp.settings import Settings
from websearch_mcp.tools.arguments import ToolArguments
from websearch_mcp.tools.tool import Tool
from websearch_mcp.tools.toolbox import Toolbox

LEGACY = "2025-11-25"
BOTH = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"]
SCENARIOS = {
    LEGACY: [*BOTH, "server-initialize", "ping"],
    MODERN: [*BOTH, "caching", "sep-2164-resource-not-found", "http-header-validation", "server-sse-multiple-streams"],
}
WITH_FIXTURES = [
    *("tools-call-simple-text", "tools-call-error", "tools-call-with-progress"),
    *("resources-read-text", "prompts-get-simple", "prompts-get-with-args"),
]

# These call tools that ask the client for sampling or input, or that send it log messages.
NOT_OFFERED = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
}


@dataclass
class Text:
    def render(self):
        return "Some text."


async def succeed(arguments, context):
    for step in (0, 50, 100) if context.progress else ():
        context.progress(step, 100, "Working")
        await asyncio.sleep(0.05)
    return Text()


async def fail(arguments, context):
    raise ToolError("This fails on purpose.")


@pytest.fixture(scope="module")
def process(whole_web):
    with launched(whole_web) as server:
        yield server


@pytest.fixture(scope="module")
def with_fixtures(whole_web):
    """Our dispatcher and transports, with the tools, resource and prompts that the suite asks for by name."""
    runs = {"test_simple_text": succeed, "test_tool_with_progress": succeed, "test_error_handling": fail}
    toolbox = Toolbox(Settings(), [Tool(name, "A fixture.", ToolArguments, run) for name, run in runs.items()])
    resources = [Resource("test://static-text", "static", "A fixture.", lambda context: "Some text.")]
    prompts = [
        Prompt("test_simple_prompt", "A fixture.", {}, "Some text."),
        Prompt("test_prompt_with_arguments", "A fixture.", {"arg1": "One", "arg2": "Two"}, "{arg1} and {arg2}"),
    ]
    with in_process(Dispatcher(toolbox, resources, prompts)) as server:
        yield server


@pytest.fixture
def check(web, tmp_path):
    """The ids of the checks that passed, and of those that failed or warned."""

    def run(server, version, scenario):
        options = ["--url", f"{server.url}/mcp", "--spec-version", version, "--scenario", scenario, "-o", tmp_path]
        done = subprocess.run(
            [BIN / "conformance", "server", *options], env=with_node(environment(web)), capture_output=True, timeout=90
        )
        print(done.stdout.decode(), done.stderr.decode())
        [report] = tmp_path.glob("*/checks.json")
        checks = json.loads(report.read_text())
        passed = [each["id"] for each in checks if each["status"] == "SUCCESS"]
        return passed, [each["id"] for each in checks if each["status"] in ("FAILURE", "WARNING")]

    return run


@pytest.mark.parametrize(
    ("version", "scenario"), [(version, name) for version in SCENARIOS for name in SCENARIOS[version]]
)
def test_the_server_as_it_ships(check, process, version, scenario):
    passed, failed = check(process, version, scenario)
    assert passed
    assert failed == []


@pytest.mark.parametrize("version", SCENARIOS)
@pytest.mark.parametrize("scenario", WITH_FIXTURES)
def test_the_server_with_the_suite_s_fixtures(check, with_fixtures, version, scenario):
    passed, failed = check(with_fixtures, version, scenario)
    assert passed
    assert failed == []


def test_being_stateless_but_for_features_that_we_do_not_offer(check, process):
    passed, failed = check(process, MODERN, "server-stateless")
    assert (len(passed), set(failed)) == (24, NOT_OFFERED)
