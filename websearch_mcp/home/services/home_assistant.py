"""A read-only client of Home Assistant.

https://developers.home-assistant.io/docs/api/rest and https://developers.home-assistant.io/docs/api/websocket
"""

import json
import logging
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, TypeVar

from pydantic import AwareDatetime, BaseModel, RootModel

from websearch_mcp.errors import RemoteError
from websearch_mcp.runtime.cache import Cache, Clock
from websearch_mcp.runtime.json_client import MAX_REPLY_BYTES, Api, Parsed, StatusError
from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.settings import Settings

logger = logging.getLogger(__name__)

T = TypeVar("T")
WHO = "Home Assistant"
GAPS = ("unavailable", "unknown", "", None)
REGISTRY_SECONDS = 300


class Attributes(BaseModel):
    """The attributes that we read. The others hold camera tokens and coordinates."""

    friendly_name: Any = None
    device_class: Any = None
    unit_of_measurement: Any = None
    temperature_unit: Any = None
    current_temperature: Any = None
    temperature: Any = None
    current_position: Any = None
    brightness: Any = None
    media_title: Any = None
    mode: Any = None


class State(BaseModel):
    entity_id: str
    state: str | None = None
    attributes: Attributes | None = None
    last_changed: AwareDatetime | None = None


class Change(BaseModel):
    state: str | None = None
    last_changed: AwareDatetime


class Area(BaseModel):
    area_id: str
    name: str | None = None
    aliases: list[str | None] | None = None


class Device(BaseModel):
    id: str
    area_id: str | None = None
    parent_device_id: str | None = None
    name: str | None = None
    name_by_user: str | None = None


class Entry(BaseModel):
    entity_id: str
    area_id: str | None = None
    device_id: str | None = None
    aliases: list[str | None] | None = None
    entity_category: str | None = None
    hidden_by: str | None = None
    disabled_by: str | None = None


class Answer(BaseModel, Generic[T]):
    result: T


@dataclass(frozen=True)
class Registry:
    areas: dict[str | None, Area] = field(default_factory=dict)
    devices: dict[str | None, Device] = field(default_factory=dict)
    entries: dict[str, Entry | None] = field(default_factory=dict)

    def area_of(self, entry: Entry) -> Area | None:
        """Return an entity's own area, or else its device's, or else that of its device's parent."""
        device = self.devices.get(entry.device_id)
        parent = self.devices.get(device.parent_device_id) if device else None
        for owner in (entry, device, parent):
            if owner and owner.area_id:
                return self.areas.get(owner.area_id)
        return None


@dataclass(frozen=True)
class History:
    start: datetime
    end: datetime
    changes: list[Change]  # The first may be the state that was carried into the window.


States = RootModel[list[State]]
Histories = RootModel[list[list[Change]]]


class HomeAssistant:
    def __init__(self, settings: Settings, api: Api, clock: Clock) -> None:
        self._url = settings.ha_url.removesuffix("/api") + "/api"
        self._token = settings.ha_token
        self._api = api
        self._registry = Cache[Registry](REGISTRY_SECONDS, 1, clock=clock)

    async def states(self) -> list[State]:
        return (await self._get("/states", States)).root

    async def history(self, entity_id: str, hours: int) -> History:
        end = datetime.now(UTC)
        start = (end - timedelta(hours=hours)).replace(microsecond=0)
        # Without end_time, the window would end a day after its start.
        params = {
            "filter_entity_id": entity_id,
            "end_time": end.isoformat(),
            "minimal_response": "",
            "no_attributes": "",
        }
        found = (await self._get(f"/history/period/{start:%Y-%m-%dT%H:%M:%SZ}", Histories, params)).root
        return History(start, end, found[0] if found else [])

    async def registry(self) -> Registry | None:
        try:
            return await self._registry.get("registry", self._read_registry)
        except Exception as error:  # A proxy can break a WebSocket in many ways, and names alone find most things.
            logger.warning("Home Assistant's WebSocket failed (%s); searching without areas.", type(error).__name__)
            return None

    async def _get(self, path: str, shape: type[Parsed], params: dict[str, str] | None = None) -> Parsed:
        headers = {"Authorization": f"Bearer {self._token}"}
        try:
            return await self._api.call(WHO, self._url + path, shape, params=params, headers=headers)
        except StatusError as error:
            if error.code == 401:
                raise RemoteError(WHO, "did not accept the token", "check HA_TOKEN") from None
            if error.code == 404:
                advice = "check HA_URL" + (", and that its history integration is on" if params else "")
                raise RemoteError(WHO, error.cause, advice) from None
            raise

    async def _read_registry(self) -> Registry:
        # The address stays http, because httpx2 would start TLS for a ws address behind a proxy.
        async with (
            self._api.talking_to(WHO) as client,
            client.websocket(f"{self._url}/websocket", max_message_size_bytes=MAX_REPLY_BYTES) as socket,
        ):
            numbers = iter(range(1, 100))

            async def ask(shape: type[Answer[T]], command: str, **more: object) -> T:
                await socket.send_text(json.dumps({"id": next(numbers), "type": f"config/{command}", **more}))
                text = await socket.receive_text()
                answer = await in_thread(shape.model_validate_json, text)
                return answer.result

            await socket.receive_text()
            await socket.send_json({"type": "auth", "access_token": self._token})
            await socket.receive_text()
            areas = await ask(Answer[list[Area]], "area_registry/list")
            devices = await ask(Answer[list[Device]], "device_registry/list")
            known = await ask(Answer[list[Entry]], "entity_registry/list")
            # Only this call gives the aliases.
            enabled = [entry.entity_id for entry in known if not entry.disabled_by]
            entries = await ask(Answer[dict[str, Entry | None]], "entity_registry/get_entries", entity_ids=enabled)
        return Registry({area.area_id: area for area in areas}, {device.id: device for device in devices}, entries)
