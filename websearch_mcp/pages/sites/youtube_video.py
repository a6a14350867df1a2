"""What YouTube's player says about a video. It needs no heavy library, so a worker can load it."""

from dataclasses import dataclass

from pydantic import AliasPath, BaseModel, Field

Captions = list[tuple[float, str]]  # When each starts, and its text.
TRACKS = ("captions", "playerCaptionsTracklistRenderer")
ORIGINAL = ".4"  # An audio track's id is a language and a kind, such as "ja.4". A dub ends in ".3" or ".10".


class Details(BaseModel):
    title: str = ""
    author: str = ""
    description: str = Field("", alias="shortDescription")
    seconds: int = Field(0, alias="lengthSeconds")


class AudioTrack(BaseModel):
    id: str = Field("", alias="audioTrackId")


class Player(BaseModel):
    details: Details | None = Field(None, alias="videoDetails")
    audio_tracks: list[AudioTrack] = Field([], validation_alias=AliasPath(*TRACKS, "audioTracks"))
    default_audio: int = Field(0, validation_alias=AliasPath(*TRACKS, "defaultAudioTrackIndex"))

    def original_language(self) -> str:
        """Return the language that a dubbed video was made in, or "". The default track may be a dub for the viewer."""
        originals = [track for track in self.audio_tracks if track.id.endswith(ORIGINAL)]
        tracks = originals or self.audio_tracks[self.default_audio :]
        return tracks[0].id.partition(".")[0] if tracks else ""


@dataclass
class Video:
    details: Details
    note: str
    captions: Captions
