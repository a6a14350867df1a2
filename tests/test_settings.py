import pytest
from hypothesis import given
from hypothesis import strategies as st

from websearch_mcp.errors import SettingsError
from websearch_mcp.settings import VARIABLES, Settings, load_settings

CLEAN = {"MCP_PORT": "9000", "MCP_TOOLS": "research", "HA_TOKEN": "a#b$c", "CAMERAS_JSON": '{"tür": "sensor.a"}'}


@pytest.fixture
def load(tmp_path):
    def from_file(content, **flags):
        (path := tmp_path / ".env").write_bytes(content if isinstance(content, bytes) else content.encode())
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
        ('MCP_AUTH_TOKEN="hunter2', "^MCP_AUTH_TOKEN in .* matching quotes"),
        ("set MCP_AUTH_TOKEN=hunter2", "^MCP_AUTH_TOKEN in .* should be written as"),
        ("MCP_AUTH_TOKEN=hunter2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not_shown(load, content, words):
    with pytest.raises(SettingsError, match=words) as caught:
        load(content)
    assert "hunter2" not in str(caught.value)


@given(st.sampled_from(list(VARIABLES)), st.text() | st.text('0123456789.:[]/-{}", '))
def test_any_value_is_read_or_refused_by_name(name, value):
    try:
        Settings.read({name: value})
    except SettingsError as error:
        assert str(error).startswith(name)
