"""Runs youtube-transcript-api in a thread, with its requests sent through our own guarded downloader."""

import asyncio
import io
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import ParseError

import requests
import youtube_transcript_api as library

from websearch_mcp.errors import Blocked, RemoteError, Withheld
from websearch_mcp.pages.sites.youtube_video import Captions, Player, Video
from websearch_mcp.pages.visit import ApiReply, Visit
from websearch_mcp.runtime.json_client import NOT_UNDERSTOOD
from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.text import clip, one_line

SERVICE = "YouTube"
BLOCK_PAUSE = 900
LONGEST_WAIT = 120  # The visit's own limit ends a request first, unless the event loop has stopped.
BLOCKED = "is blocking this address for now"


class Adapter(requests.adapters.BaseAdapter):
    """Hands each request to the event loop. It keeps the player's reply, most of which the library drops."""

    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self._visit, self._loop = visit, asyncio.get_running_loop()
        self._pending: Future[ApiReply] | None = None
        self._is_closed = False
        self.player = Player.model_validate({})

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> requests.Response:
        if self._is_closed:
            raise CancelledError
        post = request.body if isinstance(request.body, bytes) else None
        headers = {
            name: str(request.headers[name])
            for name in ("accept-language", "content-type", "cookie")
            if name in request.headers
        }
        asking = self._visit.ask(SERVICE, str(request.url), post, headers)
        self._pending = asyncio.run_coroutine_threadsafe(asking, self._loop)
        reply = self._pending.result(LONGEST_WAIT)
        if post:
            with suppress(ValueError):
                self.player = Player.model_validate_json(reply.body)
        response = requests.Response()
        response.status_code, response.url, response.request = reply.status, reply.url, request
        response.raw, response.encoding = io.BytesIO(reply.body), "utf-8"
        if "location" in reply.headers:
            response.headers["location"] = reply.headers["location"]
        return response

    def close(self) -> None:
        self._is_closed = True
        if self._pending:
            self._pending.cancel()


def without_region(language: str) -> str:
    return language.partition("-")[0]


def fetch_captions(video_id: str, adapter: Adapter) -> tuple[str, Captions]:
    """Return a note on the captions, and the captions. Those written in the spoken language are best."""
    session = requests.Session()
    session.trust_env, session.max_redirects = False, 3
    for scheme in ("https://", "http://"):
        session.mount(scheme, adapter)
    tracks = list(library.YouTubeTranscriptApi(http_client=session).list(video_id))
    if not tracks:
        raise library.TranscriptsDisabled(video_id)
    heard = next((track.language_code for track in tracks if track.is_generated), "")
    spoken = without_region(adapter.player.original_language() or heard)

    def rank(track: library.Transcript) -> tuple[bool, bool, bool]:
        language = without_region(track.language_code)
        return language != spoken, track.is_generated, language != "en"

    track = min(tracks, key=rank)
    note = "The transcript was made automatically, and may have mistakes." if track.is_generated else ""
    if spoken and without_region(track.language_code) != spoken:
        note = f"The video's own language ({spoken[:8]}) has no captions, so this is a translation. {note}".strip()
    return note, [(snippet.start, snippet.text) for snippet in track.fetch()]


async def fetch_video(video_id: str, visit: Visit) -> Video:
    adapter, captions = Adapter(visit), Captions()
    try:
        note, captions = await in_thread(fetch_captions, video_id, adapter)
    except library.TranscriptsDisabled:
        note = "This video has no captions, so there is no transcript."
    except library.AgeRestricted:
        raise Withheld(SERVICE, "has an age limit on this video, which needs a login", "use another source") from None
    except library.RequestBlocked:
        visit.pause(SERVICE, BLOCK_PAUSE)
        raise Withheld(SERVICE, BLOCKED, f"asking again will not help for about {BLOCK_PAUSE // 60} minutes") from None
    except Blocked as paused:
        raise Withheld(SERVICE, BLOCKED, paused.advice) from None
    except library.VideoUnavailable:
        raise Withheld(SERVICE, "says that this video is unavailable", "check the address") from None
    except library.VideoUnplayable as error:
        raise Withheld(SERVICE, f"will not play this video ({clip(one_line(error.reason or ''), 100)})") from None
    except (library.YouTubeTranscriptApiException, OSError, ValueError, LookupError, ParseError):
        note = "YouTube did not give the transcript, so this is only the description."
    finally:
        adapter.close()
    if not adapter.player.details:
        raise RemoteError(SERVICE, NOT_UNDERSTOOD, "update youtube-transcript-api if it lasts")
    return Video(adapter.player.details, note, captions)
