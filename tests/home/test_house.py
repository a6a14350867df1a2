"""search_home, entity_history and person_events."""

import json

import pytest

from tests.harness import launched
from tests.house import TOKEN, House
from tests.rendering import MARKUP, active_parts
from tests.web import Reply

CAMERAS = json.dumps({"front door": "binary_sensor.door_person", "garden": "binary_sensor.yard", "shed": "sensor.gone"})
READS = {
    "auth",
    "config/entity_registry/get_entries",
    *(f"config/{of}_registry/list" for of in ("area", "device", "entity")),
}


@pytest.fixture
def house(web):
    house = House(web)
    house.areas = [{"area_id": "k", "name": "Kitchen", "aliases": ["Galley"]}, {"area_id": "b", "name": "Bedroom"}]
    house.devices = [{"id": "d", "area_id": "k", "name": "X-200", "name_by_user": "Sunny Boy"}]
    house.add("cover.a", "Window", "open", {"device_id": "d"}, current_position=70)
    house.add("cover.b", "Window", "closed", {"device_id": "d", "area_id": "b"})
    house.add("light.c", "Spots", "on", {"aliases": [None, "reading lamp"]}, brightness=128)
    house.add("light.d", "Spots", "on", {"hidden_by": "user"})
    power = [("100", 30), ("unavailable", 12), ("400", 6)]
    house.add("sensor.pv", "PV output", "1500.0", past=power, unit_of_measurement="W", device_class="power")
    house.add("sensor.out", "Outside", "-3.50", unit_of_measurement="°C", device_class="temperature")
    opened = [("off", 30), ("on", 5), ("unknown", 4), ("on", 3), ("off", 2)]
    house.add("binary_sensor.garage", "Garage", "off", past=opened, device_class="door")
    seen = [("on", 30), ("off", 20), ("on", 3), ("unavailable", 2.5), ("on", 2.2), ("off", 2)]
    house.add("binary_sensor.door_person", "Porch person", "off", past=seen)
    house.add("binary_sensor.yard", "Yard person", "on", past=[("off", 30), ("on", 1)])
    yield house
    assert {request.method for request in web.requests} <= {"GET"}
    assert set(house.commands) <= READS


@pytest.fixture
def home(serve, house):
    return serve(**house.settings, CAMERAS_JSON=CAMERAS)


def test_plain_words_find_an_entity_by_name_area_device_alias_or_synonym(home):
    expected = {
        "kitchen shutter": "Window in Kitchen: open, 70 percent open.",
        "Are the galley blinds open?": "Window in Kitchen: open, 70 percent open.",
        "bedroom sunny boy": "Window in Bedroom: closed.",
        "reading lamp": "Spots: on, brightness 50 percent.",
        "spots": "Spots: on, brightness 50 percent.",
        "solar power": "PV output: 1500 watts.",
        "outdoor temprature": "Outside: minus 3.5 degrees Celsius.",
        "binary_sensor.garage": "Garage: closed.",
    }
    assert {query: home.text("search_home", query=query) for query in expected} == expected


def test_a_child_device_is_in_its_parent_s_area_unless_it_has_its_own(home, house):
    house.devices += [{"id": "1", "parent_device_id": "d"}, {"id": "2", "parent_device_id": "d", "area_id": "b"}]
    house.add("switch.one", "Outlet", "on", {"device_id": "1"})
    house.add("switch.two", "Outlet", "off", {"device_id": "2"})
    assert home.text("search_home", query="kitchen outlet") == "Outlet in Kitchen: on."
    assert home.text("search_home", query="bedroom outlet") == "Outlet in Bedroom: off."


def test_a_partial_match_and_no_match_are_told_as_such(home):
    assert home.text("search_home", query="attic shutter").startswith("Nothing fits every word.")
    assert "Nothing in the house matches" in home.error("search_home", query="submarine")


def test_states_are_live_while_the_registry_is_read_once(home, house):
    home.text("search_home", query="garage")
    house.states[6]["state"] = "on"
    assert home.text("search_home", query="garage") == "Garage: open."
    assert house.commands.count("auth") == 1


def test_when_the_websocket_fails_names_still_work_and_the_next_call_tries_again(home, web):
    working = web.routes["127.0.0.1", "/api/websocket"]
    web.add(f"{web.url}/api/websocket", Reply("", 400))
    caveat = "Rooms and aliases could not be read, so only names were searched."
    assert home.text("search_home", query="garage") == f"Garage: closed.\n{caveat}"
    assert caveat in home.error("search_home", query="xylophone")
    web.add(f"{web.url}/api/websocket", working)
    assert caveat not in home.text("search_home", query="garage")


def test_an_average_is_weighted_by_time_and_leaves_out_gaps(home):
    assert home.text("entity_history", entity="solar power", hours="24h") == (
        "PV output in the last 24 hours: lowest 100, highest 400, average 200 watts. Now: 1500 watts. "
        "The record covers only 18 hours of that."
    )


def test_a_state_that_is_no_number_has_its_changes_counted(home):
    assert "168 hours: 2 changes. Now: closed." in home.text("entity_history", entity="binary_sensor.garage", hours=999)
    assert "nothing was recorded" in home.text("entity_history", entity="outside")


def test_each_camera_tells_now_last_and_how_often(home):
    door, garden, shed = home.text("person_events").split("\n")
    assert door.startswith("front door: nobody now, last seen ")
    assert door.endswith("; 1 new detection in the last 24 hours.")
    assert garden == "garden: a person is there now; 1 new detection in the last 24 hours."
    assert "CAMERAS_JSON" in shed
    assert home.text("person_events", camera="the Door camera") == door
    assert "The cameras are front door, garden and shed." in home.error("person_events", camera="roof")


def test_no_token_coordinate_or_camera_address_reaches_a_reply_or_the_log(web, house):
    house.add("camera.x", "Secret camera", "idle", entity_picture="/api/camera_proxy/x?token=c4m", access_token="c4m")
    house.add("device_tracker.x", "Secret phone", "home", latitude=52.51627, longitude=13.37772)
    house.add("sensor.x", "Secret place", "52.51627, 13.37772")
    house.add("sensor.y", "Secret stream", "rtsp://camera/c4m")
    house.add("sensor.z", "Secret latitude", "52.51627", past=[("52.51627", 1)])
    with launched(web, MCP_DEBUG=True, **house.settings) as server:
        said = [server.call("entity_history", entity=f"sensor.{name}")[0] for name in "xyz"]
        said += [json.dumps(server.data("search_home", query="secret")), server.log()]
    assert said[3].count("Secret") == 5
    assert not [secret for secret in ("c4m", "52.5", "13.3", TOKEN) if secret in "".join(said)]


def test_a_bad_token_is_tried_once_and_named(serve, house, web):
    server = serve(**house.settings | {"HA_TOKEN": "wrong"})
    assert server.error("search_home", query="garage") == "Home Assistant did not accept the token; check HA_TOKEN."
    assert len(web.requests) == 1


def test_an_entity_s_name_and_what_it_plays_stay_text(home, house):
    house.add("media_player.radio", f"Radio {MARKUP}", "playing", media_title=MARKUP)
    for text in (home.text("search_home", query="radio"), home.text("entity_history", entity="radio")):
        assert ("a.test" in text, active_parts(text)) == (True, [])
