"""An entity's state in words, without private values."""

import re
from contextlib import suppress
from datetime import datetime

from websearch_mcp.home.services.house import Entity
from websearch_mcp.home.speech import as_number, spoken_amount, spoken_time
from websearch_mcp.text import clip, one_line

PRIVATE_NAME = re.compile(r"latitude|longitude|coordinate|password|token|api.?key|\b(lat|lng|lon|gps)\b", re.IGNORECASE)
PRIVATE_STATE = re.compile(r"://|token=|/api/|\d\.\d{3,}\D{1,20}\d+\.\d{3,}|^eyJ")
ON_AND_OFF = {
    **dict.fromkeys(("door", "window", "garage_door", "opening"), ("open", "closed")),
    **dict.fromkeys(("motion", "occupancy", "smoke", "gas", "sound", "vibration"), ("detected", "clear")),
    "moisture": ("wet", "dry"),
    "lock": ("unlocked", "locked"),
    "presence": ("home", "away"),
    "battery": ("low", "normal"),
    "battery_charging": ("charging", "not charging"),
    "connectivity": ("connected", "disconnected"),
    "problem": ("a problem", "fine"),
}


def unit_of(entity: Entity) -> str:
    return clip(one_line(str(entity.attributes.unit_of_measurement or "")), 20)


def is_private(entity: Entity) -> bool:
    return entity.attributes.mode == "password" or bool(
        PRIVATE_NAME.search(f"{entity.name} {entity.id}".replace("_", " "))
    )


def spoken_state(entity: Entity, state: str | None) -> str:
    state = one_line(state or "") or "unknown"
    if is_private(entity) or PRIVATE_STATE.search(state[:300]):
        return "private"
    if (number := as_number(state)) is not None and "_" not in state:
        return spoken_amount(number, unit_of(entity))
    if entity.id.startswith("binary_sensor.") and state in ("on", "off"):
        return ON_AND_OFF.get(str(entity.attributes.device_class), ("on", "off"))[state == "off"]
    with suppress(ValueError, OverflowError, OSError):
        if (moment := datetime.fromisoformat(state)).tzinfo:
            return spoken_time(moment)
    return clip(state.replace("not_home", "away").replace("_", " "), 100)


def details(entity: Entity) -> list[str]:
    about = entity.attributes
    degrees = about.temperature_unit if about.temperature_unit in ("°C", "°F") else "°"
    brightness = as_number(about.brightness)
    numbers = [
        ("currently {}", as_number(about.current_temperature), degrees),
        (
            "set to {}" if entity.id.startswith(("climate.", "water_heater.")) else "{}",
            as_number(about.temperature),
            degrees,
        ),
        ("{} open", as_number(about.current_position) or None, "%"),
        ("brightness {}", brightness and round(brightness / 2.55), "%"),
    ]
    said = [phrase.format(spoken_amount(number, unit)) for phrase, number, unit in numbers if number is not None]
    title = one_line(str(about.media_title or ""))[:300]
    return [*said, clip(title, 80)] if title and not PRIVATE_STATE.search(title) else said
