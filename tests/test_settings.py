import pytest
from hypothesis import given
from hypothesis import strategies as st

from websearch_mcp.errors import SettingsError
from websearch_mcp.settings import VARIABLES, Settings, load_settings

CLEAN = {"MCP_PORT": "9000", "MCP_TOOLS": "research", "HA_TOKEN": "a#b$c", "CAMERAS_JSON": '{"tür": "sensor.a"}'}


@pytest.fixture
def load(tmp_path):
    def from_file(content, **flags):
        path = tmp_path / ".env"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(path, flags)

    return from_file


def test_a_file_saved_on_windows_reads_like_a_clean_one(load):
    lines = [
        '\ufeffMCP_PORT="9000"',
        "mcp_tools = 'Research'  # only this",
        "MCP_REGION=",
        "HOST=my-laptop",
        r"OTHER_PROGRAM=C:\Users\me",
        "a line that means nothing",
        "export HA_TOKEN=a#b$c",
        'CAMERAS_JSON={"tür": "sensor.a"}',
    ]
    assert load("\r\n".join(lines)) == Settings.read(CLEAN)


def test_a_flag_beats_the_environment_which_beats_the_file(load, monkeypatch):
    monkeypatch.setenv("PORT", "2")
    monkeypatch.setenv("MCP_REGION", "")
    settings = load("MCP_PORT=3\nMCP_REGION=de\nMAX_NUM_RESULTS=20\nFETCH_TIMEOUT=5s")
    assert (settings.port, settings.region, settings.max_num_results, settings.fetch_timeout) == (2, "de-de", 20, 5)
    assert load("MCP_PORT=3", MCP_PORT="1").port == 1


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("PORT=eighty", "^PORT should be a valid integer"),
        ("MCP_REQUEST_TIMEOUT=0", "^MCP_REQUEST_TIMEOUT should be greater than 0"),
        ("MCP_SAFESEARCH=maybe", "^MCP_SAFESEARCH must be off, moderate or strict"),
        ("HA_URL=ftp://me:hunter2@house", "^HA_URL should be an address"),
        ("HA_TOKEN=hunter2é", "^HA_TOKEN should hold only ASCII"),
        ("CAMERAS_JSON=door", "^CAMERAS_JSON should be JSON"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not_shown(load, content, words):
    with pytest.raises(SettingsError, match=words) as caught:
        load(content)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ('DATA_DIR="C:\\data\\"\nMCP_AUTH_TOKEN=hunter2\nOTHER="x"', 2, "Close the quote on line 1"),
        ("\r\n\r\nA='open\r\n\r\nmcp_auth_token=hunter2\r\nB=it'", 5, "Close the quote on line 3"),
        ('NAME="mine\nMCP_AUTH_TOKEN="hunter2"', 2, "Close the quote on line 1"),
        ('\nMCP_AUTH_TOKEN="hunter2', 2, "matching quotes"),
        ("A=1\n\ufeffMCP_AUTH_TOKEN=hunter2", 2, "Type it again"),
        ("MCP_AUTH_TOKEN=old\n$env:MCP_AUTH_TOKEN='hunter2'", 2, "as MCP_AUTH_TOKEN=value"),
        ("set MCP_AUTH_TOKEN=hunter2", 1, "as MCP_AUTH_TOKEN=value"),
        ('"MCP_AUTH_TOKEN=hunter2"', 1, "as MCP_AUTH_TOKEN=value"),
        ("  - MCP_AUTH_TOKEN=hunter2", 1, "as MCP_AUTH_TOKEN=value"),
        ("mcp_auth_token: hunter2", 1, "as MCP_AUTH_TOKEN=value"),
        ("MCP_AUTH_TOKEN\nhunter2", 1, "as MCP_AUTH_TOKEN=value"),
        ("MCP_APP_NAME=mineMCP_AUTH_TOKEN=hunter2", 1, "on a line of its own"),
        ("A=1mcp_auth_token = hunter2", 1, "on a line of its own"),
        ("A=1 # quietMCP_AUTH_TOKEN=hunter2", 1, "on a line of its own"),
        ("# My settings.MCP_AUTH_TOKEN=hunter2", 1, "on a line of its own"),
        ("MCP-AUTH-TOKEN=hunter2", 1, "as MCP_AUTH_TOKEN=value"),
        ("\n\nMCP_AUTH_TOKEN=\nhunter2", 3, "on the same line"),
        ("$env:HTTPS_PROXY=http://me:hunter2@proxy", 1, "as HTTPS_PROXY=value"),
        ("MCP_PORT=1\nMCP_AUTH_TOKEN : hunter2", 2, "as MCP_AUTH_TOKEN=value"),
    ],
)
def test_a_setting_that_did_not_load_stops_the_start_and_its_line_is_given(load, content, line, words):
    with pytest.raises(SettingsError, match=rf"(?i)line {line} of .*{words}") as caught:
        load(content)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    "content",
    [
        "MCP_AUTH_TOKEN=hunter2".encode("utf-16"),
        b"A=1\r\n" + "MCP_AUTH_TOKEN=hunter2\r\n".encode("utf-16-le"),
        b"A=1\n# Mine" + "MCP_AUTH_TOKEN=hunter2\r\n".encode("utf-16-le"),
        "HOME_LOCATION=Köln".encode("cp1252"),
    ],
)
def test_a_file_that_is_not_utf_8_is_refused(load, content):
    with pytest.raises(SettingsError, match=r"\.env is not UTF-8 text"):
        load(content)


def test_a_quoted_value_may_span_lines(load):
    assert load("""CAMERAS_JSON='{\n  "door": "sensor.a"\n}'\nPORT=1""").cameras_json == {"door": "sensor.a"}


def test_a_setting_s_name_may_stand_in_comments_and_in_other_programs_lines(load):
    lines = [
        "# MCP_AUTH_TOKEN=old",
        "MCP_PORT=9000  # was MCP_PORT=8000",
        "OLD_MCP_AUTH_TOKEN=x",
        "server.port=1",
        "URL=http://localhost:${PORT}/?PORT=1",
        'NOTE="which\nport to use"',
        'BROKEN="C:\\data\\"',
    ]
    assert load("\n".join(lines)) == Settings.read({"MCP_PORT": "9000"})


NOISE = st.lists(st.sampled_from(["A=", "b", '"', "'", "\\", "\n", "\r\n", " ", "#", "\ufeff"]), max_size=8).map(
    "".join
)


@given(NOISE, st.sampled_from(["", "export ", "set ", "$env:", "\ufeff", "\u200b", "A=b"]), NOISE)
def test_a_token_is_loaded_or_refused_whatever_surrounds_it(tmp_path_factory, before, prefix, after):
    path = tmp_path_factory.getbasetemp() / "surrounded.env"
    path.write_bytes(f"{before}\n{prefix}MCP_AUTH_TOKEN=hunter2\n{after}".encode())
    try:
        assert load_settings(path).auth_token == "hunter2"
    except SettingsError as error:
        assert str(error).startswith("MCP_AUTH_TOKEN on line ")


@given(st.sampled_from(list(VARIABLES)), st.text() | st.text('0123456789.:[]/-{}", '))
def test_any_value_is_read_or_refused_by_name(name, value):
    try:
        Settings.read({name: value})
    except SettingsError as error:
        assert str(error).startswith(name)
