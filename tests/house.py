"""A stand-in Home Assistant: its REST reads, and the registries behind its WebSocket."""

import base64
import hashlib
import json
from datetime import datetime, timedelta

from wsproto import ConnectionType
from wsproto.connection import Connection
from wsproto.events import CloseConnection, TextMessage

from tests.web import Reply, as_json

TOKEN = "house-token-1"
WEBSOCKET_SALT = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


class House:
    def __init__(self, web, url=None):
        url = url or web.url
        self.settings = {"HA_URL": url, "HA_TOKEN": TOKEN}
        self.states, self.entries, self.areas, self.devices, self.pasts = [], {}, [], [], {}
        self.commands = []
        web.add(f"{url}/api/", self._read)
        web.add(f"{url}/api/websocket", lambda request: Reply(raw=lambda socket: self._talk(request, socket)))

    def add(self, entity_id, name, state, entry=None, past=(), **attributes):
        """`past` has pairs of a state, and how many hours ago it began."""
        self.states.append({"entity_id": entity_id, "state": state, "attributes": {"friendly_name": name} | attributes})
        self.pasts[entity_id] = past
        if entry is not None:
            self.entries[entity_id] = {"entity_id": entity_id} | entry

    def _read(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return Reply("401: Unauthorized", 401, "text/plain")
        if request.target == "/api/states":
            return as_json(self.states)
        start = datetime.fromisoformat(request.target.partition("?")[0].rpartition("/")[2])
        end = datetime.fromisoformat(request.params["end_time"])
        rows = [
            {"state": state, "last_changed": max(end - timedelta(hours=ago), start).isoformat()}
            for state, ago in self.pasts[request.params["filter_entity_id"]]
        ]
        return as_json([rows] if rows else [])

    def _answer(self, message):
        self.commands.append(message["type"])
        if message["type"] == "auth":
            return {"type": "auth_ok" if message["access_token"] == TOKEN else "auth_invalid"}
        results = {
            "config/area_registry/list": self.areas,
            "config/device_registry/list": self.devices,
            "config/entity_registry/list": [entry | {"aliases": None} for entry in self.entries.values()],
            "config/entity_registry/get_entries": self.entries,
        }
        return {"id": message["id"], "type": "result", "success": True, "result": results[message["type"]]}

    def _talk(self, request, socket):
        proof = base64.b64encode(
            hashlib.sha1((request.headers["Sec-WebSocket-Key"] + WEBSOCKET_SALT).encode()).digest()
        )
        upgrade = b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        socket.sendall(upgrade + b"Sec-WebSocket-Accept: " + proof + b"\r\n\r\n")
        connection, text = Connection(ConnectionType.SERVER), ""
        socket.sendall(connection.send(TextMessage('{"type": "auth_required"}')))
        while data := socket.recv(65536):
            connection.receive_data(data)
            for event in connection.events():
                if isinstance(event, CloseConnection):
                    return
                if isinstance(event, TextMessage):
                    text += event.data
                    if event.message_finished:
                        socket.sendall(connection.send(TextMessage(json.dumps(self._answer(json.loads(text))))))
                        text = ""
