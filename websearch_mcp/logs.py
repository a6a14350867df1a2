"""Logs to stderr, with no secret in it, and with queries and addresses only at debug."""

import logging

from websearch_mcp.settings import Settings


class RedactingFormatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S")
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        return self._settings.redact(super().format(record))


def configure_logging(settings: Settings, usual_level: str = "info") -> None:
    level = "debug" if settings.debug else settings.log_level or usual_level
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(settings))
    # Libraries log whole addresses, which hold queries and coordinates, so they stay quiet even at debug.
    logging.basicConfig(level=logging.CRITICAL if level == "critical" else logging.ERROR, handlers=[handler])
    logging.getLogger("websearch_mcp").setLevel(level.upper())
