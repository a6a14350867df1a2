"""Places and their weather: https://open-meteo.com/en/docs and https://open-meteo.com/en/docs/geocoding-api"""

import re
from datetime import date
from functools import partial

from pydantic import BaseModel, Field, FiniteFloat

from websearch_mcp.runtime.cache import Cache, Clock
from websearch_mcp.runtime.json_client import Api
from websearch_mcp.settings import Settings

WHO = "Open-Meteo"
GEOCODING = "https://geocoding-api.open-meteo.com/v1/search"
FORECAST = "https://api.open-meteo.com/v1/forecast"
IMPERIAL = {"temperature_unit": "fahrenheit", "wind_speed_unit": "mph", "precipitation_unit": "inch"}
COORDINATES = re.compile(r"\(?([-+]?\d+(?:\.\d+)?)\s*[,; ]\s*([-+]?\d+(?:\.\d+)?)\)?")
SKIES = {
    0: "clear",
    1: "mostly clear",
    2: "partly cloudy",
    3: "overcast",
    45: "fog",
    48: "freezing fog",
    56: "light freezing drizzle",
    57: "heavy freezing drizzle",
    66: "light freezing rain",
    67: "heavy freezing rain",
    77: "snow grains",
    85: "light snow showers",
    86: "heavy snow showers",
    95: "thunderstorms",
    96: "thunderstorms with hail",
    99: "thunderstorms with heavy hail",
} | {
    code: f"{strength} {kind}"
    for kind, codes in {
        "drizzle": (51, 53, 55),
        "rain": (61, 63, 65),
        "snow": (71, 73, 75),
        "showers": (80, 81, 82),
    }.items()
    for code, strength in zip(codes, ("light", "moderate", "heavy"), strict=True)
}


class Place(BaseModel):
    name: str
    latitude: FiniteFloat
    longitude: FiniteFloat
    admin1: str | None = None
    country: str | None = None

    @property
    def label(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, [self.name, self.admin1, self.country])))


class Places(BaseModel):
    results: list[Place] | None = None


class Current(BaseModel):
    temperature_2m: FiniteFloat | None = None
    apparent_temperature: FiniteFloat | None = None
    relative_humidity_2m: FiniteFloat | None = None
    weather_code: int | None = None
    wind_speed_10m: FiniteFloat | None = None


class Daily(BaseModel):
    """Parallel lists, any of which may be missing or hold nulls."""

    time: list[date] = Field(max_length=31)
    weather_code: list[int | None] | None = None
    temperature_2m_min: list[FiniteFloat | None] | None = None
    temperature_2m_max: list[FiniteFloat | None] | None = None
    precipitation_sum: list[FiniteFloat | None] | None = None
    precipitation_probability_max: list[FiniteFloat | None] | None = None
    wind_speed_10m_max: list[FiniteFloat | None] | None = None


class Forecast(BaseModel):
    current: Current | None = None
    daily: Daily


def at_coordinates(text: str, name: str) -> Place | None:
    match = COORDINATES.fullmatch(text)
    if match and abs(float(match[1])) <= 90 and abs(float(match[2])) <= 180:
        return Place(name=name, latitude=float(match[1]), longitude=float(match[2]))
    return None


class OpenMeteo:
    def __init__(self, settings: Settings, api: Api, clock: Clock) -> None:
        self._api = api
        self._units = IMPERIAL if settings.weather_units == "imperial" else {}
        self._places = Cache[Places](settings.cache_ttl, 64, clock=clock)

    async def find(self, name: str) -> Place | None:
        # A region has to follow a comma, which people who speak do not say.
        head, _, last = name.rpartition(" ")
        for spelling in [name, *([f"{head}, {last}"] if head and "," not in name else [])]:
            params = {"name": spelling, "count": 10, "language": "en"}
            search = partial(self._api.call, WHO, GEOCODING, Places, params=params)
            if places := (await self._places.get(spelling.casefold(), search)).results:
                return places[0]
        return None

    async def forecast(self, place: Place, days: int) -> Forecast:
        params = {
            "latitude": place.latitude,
            "longitude": place.longitude,
            "timezone": "auto",
            "forecast_days": days,
            "current": ",".join(Current.model_fields),
            "daily": ",".join(name for name in Daily.model_fields if name != "time"),
        }
        return await self._api.call(WHO, FORECAST, Forecast, params=params | self._units)
