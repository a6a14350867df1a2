"""What YouTube's player says about a video. It needs no heavy library, so a worker can load it."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

Captions = list[tuple[float, str]]  # When each starts, and its text.


class Details(BaseModel):
    title: str = ""
    author: str = ""
    description: str = Field("", alias="shortDescription")
    seconds: int = Field(0, alias="lengthSeconds")


class Player(BaseModel):
    details: Details | None = Field(None, alias="videoDetails")


@dataclass
class Video:
    details: Details
    note: str
    captions: Captions
