"""HTTP/2 for the stand-in web. It answers one request at a time, and keeps the headers in the order they came."""

from email.message import Message

from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import DataReceived, RequestReceived, StreamEnded


def serve(connection, answer):
    """`answer` takes a request's headers, with the pseudo-headers, and its body. It returns a Reply."""
    state = H2Connection(H2Configuration(client_side=False, header_encoding="utf-8", normalize_inbound_headers=False))
    state.initiate_connection()
    requests = {}
    while data := connection.recv(65536):
        for event in state.receive_data(data):
            if isinstance(event, RequestReceived):
                requests[event.stream_id] = headers, _ = Message(), bytearray()
                for name, value in event.headers:
                    headers[name] = value
            elif isinstance(event, DataReceived):
                requests[event.stream_id][1].extend(event.data)
            elif isinstance(event, StreamEnded):
                headers, body = requests.pop(event.stream_id)
                send(connection, state, event.stream_id, answer(headers, bytes(body)))
        connection.sendall(state.data_to_send())


def send(connection, state, stream, reply):
    fields = {":status": reply.status, "content-type": reply.type} | reply.headers
    state.send_headers(stream, [(name, str(value)) for name, value in fields.items() if value is not None])
    body = reply.body.encode() if isinstance(reply.body, str) else reply.body
    for start in range(0, len(body), state.max_outbound_frame_size):
        state.send_data(stream, body[start : start + state.max_outbound_frame_size])
    if reply.raw:
        connection.sendall(state.data_to_send())
        reply.raw(connection)
    else:
        state.end_stream(stream)
