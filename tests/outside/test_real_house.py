"""The house tools against a real Home Assistant on loopback, which HA_URL and HA_TOKEN name.

It needs the demo integration, the kitchen lights' device in an area Kitchen with the alias Küche, and the alias
"cooker lamp" on those lights.
"""

import os

import pytest

from tests.harness import run
from tests.outside.phrases import PHRASES

# Read on import, before the fixtures clean the environment.
HOUSE = {name: os.environ[name] for name in ("HA_URL", "HA_TOKEN")}
# The demo house has no person sensor. This one is on from the start.
CAMERAS = '{"yard": "binary_sensor.movement_backyard"}'


@pytest.fixture
def home(serve):
    return serve(**HOUSE, CAMERAS_JSON=CAMERAS)


def test_everyday_phrases_find_the_right_entity_first(home):
    found = {phrase: home.post("/mcp/tools/search_home", json={"query": phrase}).json() for phrase in PHRASES}
    first = {phrase: data["results"][0]["entity_id"] if "results" in data else None for phrase, data in found.items()}
    misses = {phrase: entity for phrase, entity in first.items() if entity != PHRASES[phrase]}
    print(f"\n{len(PHRASES) - len(misses)} of {len(PHRASES)} right. Missed: {misses}")
    assert len(misses) <= 2


def test_areas_and_aliases_come_over_the_websocket(home):
    assert home.data("search_home", query="cooker lamp")["results"][0]["area"] == "Kitchen"


def test_history_is_read(home):
    data = home.data("entity_history", entity="outside temperature", hours=48)
    assert data["minimum"] == data["maximum"] == pytest.approx(data["average"])
    assert "0 changes" in home.text("entity_history", entity="cover.garage_door")
    assert home.text("person_events").startswith("yard: a person is there now; 1 new detection")


def test_cameras_and_trackers_give_nothing_away(home):
    said = str([home.data("search_home", query=query) for query in ("camera", "tracker", "zone.home", "image")])
    assert "camera.demo_camera" in said
    assert not [word for word in ("token", "/api/", "latitude") if word in said]


def test_the_doctor_passes_it(web):
    done = run(web, "doctor", **HOUSE, CAMERAS_JSON=CAMERAS, MCP_TOOLS="search_home,entity_history,person_events")
    assert done.returncode == 0, done.stdout
