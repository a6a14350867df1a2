import pytest

from tests.rendering import MARKUP, active_parts
from tests.web import as_json

GEOCODING, FORECAST = "https://geocoding-api.open-meteo.com/v1/search", "https://api.open-meteo.com/v1/forecast"
PARIS = {"name": "Paris", "admin1": "Texas", "country": "United States", "latitude": 33.66, "longitude": -95.55}
DAILY = {
    "time": ["2025-03-01", "2025-03-02", "2025-03-03"],
    "weather_code": [63, None, 0],
    "temperature_2m_min": [-0.4, None, 2],
    "temperature_2m_max": [8.6, None, 9],
    "precipitation_sum": [4.2, None, 0],
    "precipitation_probability_max": [80, None, 0],
}


@pytest.fixture
def weather(serve, web):
    known = ("Paris", "Paris, Texas")
    web.add(GEOCODING, lambda request: as_json({"results": [PARIS]} if request.params["name"] in known else {}))
    web.add(FORECAST, as_json({"current": {"temperature_2m": 5.2, "weather_code": 3}, "daily": DAILY}))
    return lambda **settings: serve(MCP_TOOLS="weather_forecast", **settings)


def test_the_forecast_names_its_place_and_source_and_bears_missing_values(weather, web):
    assert weather().text("weather_forecast", city="Paris Texas", days="2 days").split("\n") == [
        "Weather for Paris, Texas, United States, in degrees Celsius.",
        "Now: overcast, 5 degrees.",
        "Today, Saturday 1 March: moderate rain, low 0, high 9, 80 percent chance of precipitation, 4.2 millimetres.",
        "Tomorrow, Sunday 2 March: no data.",
        "Weather data by Open-Meteo.com.",
    ]
    assert {"latitude": "33.66", "timezone": "auto", "forecast_days": "2"}.items() <= web.requests[-1].params.items()


def test_home_may_be_coordinates_which_are_never_said(weather, web):
    data = weather(HOME_LOCATION="52.5163, 13.3777", WEATHER_UNITS="Imperial").data("weather_forecast", days=30)
    assert (data["place"], data["units"]) == ("home", "imperial")
    assert "52.5" not in str(data)
    [sent] = web.requests
    assert {
        "longitude": "13.3777",
        "temperature_unit": "fahrenheit",
        "forecast_days": "7",
    }.items() <= sent.params.items()


def test_home_may_be_a_city(weather):
    assert "Weather for Paris" in weather(HOME_LOCATION="Paris").text("weather_forecast", city="here")


def test_no_place_and_an_unknown_place_are_explained(weather):
    server = weather()
    assert "HOME_LOCATION" in server.error("weather_forecast")
    assert 'No place called "Atlantis"' in server.error("weather_forecast", city="Atlantis")


def test_a_place_s_name_stays_text(weather, web):
    web.add(GEOCODING, as_json({"results": [PARIS | {"country": MARKUP}]}))
    text = weather().text("weather_forecast", city="Paris")
    assert ("a.test" in text, active_parts(text)) == (True, [])
