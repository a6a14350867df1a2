"""The Bundesliga, as OpenLigaDB's community records it: https://api.openligadb.de/index.html"""

import asyncio
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from difflib import SequenceMatcher
from functools import partial
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, RootModel

from websearch_mcp.errors import BadArguments, NotFound
from websearch_mcp.passages.terms import fold
from websearch_mcp.runtime.cache import Cache, Clock
from websearch_mcp.runtime.json_client import Api
from websearch_mcp.settings import Settings
from websearch_mcp.text import clip, listed, one_line, quoted

WHO = "OpenLigaDB"
URL = "https://api.openligadb.de"
CREDIT = "Community data from OpenLigaDB."
FINAL_SCORE = 2
FRESH_SECONDS = 60  # Scores change, and the service allows 60 requests a minute.
FILLERS = {"fc", "sv", "sc", "fsv", "tsg", "vfl", "the", "club", "team", "red", "bull", "saint", "sankt", "s"}
OTHER_NAMES = {"munich": "munchen", "cologne": "koln", "nuremberg": "nurnberg", "hanover": "hannover"}
OTHER_NAMES |= {"bvb": "dortmund", "hsv": "hamburger", "fcb": "bayern", "sge": "frankfurt", "s04": "schalke"}

Name = Annotated[str, AfterValidator(lambda name: clip(one_line(name), 60))]


class Team(BaseModel, frozen=True):
    name: Name = Field(alias="teamName")
    short_name: Name | None = Field(None, alias="shortName")


class Standing(Team, frozen=True):
    matches: int | None = None
    points: int | None = None
    goal_difference: int | None = Field(None, alias="goalDiff")


class Result(BaseModel):
    kind: int | None = Field(None, alias="resultTypeID")
    home: int | None = Field(None, alias="pointsTeam1")
    away: int | None = Field(None, alias="pointsTeam2")


class Match(BaseModel):
    season: int | None = Field(None, alias="leagueSeason")
    utc: datetime | None = Field(None, alias="matchDateTimeUTC")
    home: Team = Field(alias="team1")
    away: Team = Field(alias="team2")
    finished: bool | None = Field(None, alias="matchIsFinished")
    results: list[Result] | None = Field(None, alias="matchResults")

    @property
    def kickoff(self) -> datetime | None:
        return self.utc.replace(tzinfo=self.utc.tzinfo or UTC) if self.utc and 1970 < self.utc.year < 3000 else None

    @property
    def score(self) -> tuple[int, int] | None:
        """The current score, which is final only with `finished`."""
        counting = [result for result in self.results or [] if result.kind == FINAL_SCORE]
        return next(((r.home, r.away) for r in counting if r.home is not None and r.away is not None), None)


Matches = RootModel[list[Match]]
Table = RootModel[list[Standing]]


def name_words(name: str) -> set[str]:
    words = (OTHER_NAMES.get(word, word) for word in re.findall(r"\w+", fold(name)))
    return {re.sub("([aou])e", r"\1", word) for word in words if word not in FILLERS and not word.isdigit()}


def likeness(asked: str, word: str) -> float:
    if asked == word:
        return 1
    return 0.8 if len(asked) > 3 and (asked in word or SequenceMatcher(None, asked, word).ratio() > 0.82) else 0


@dataclass(frozen=True)
class Season:
    year: int
    matches: list[Match]
    table: list[Standing]

    @property
    def name(self) -> str:
        return f"{self.year}/{(self.year + 1) % 100:02}"

    @property
    def started(self) -> bool:
        return any(match.finished for match in self.matches) or any(row.matches for row in self.table)

    @property
    def over(self) -> bool:
        return bool(self.matches) and all(match.finished for match in self.matches)

    def matches_of(self, team: str) -> list[Match]:
        return [match for match in self.matches if team in (match.home.name, match.away.name)]

    def find_team(self, text: str) -> str:
        """Return the club's full name. Every word has to fit, so that Hertha Berlin is not taken for Union Berlin."""
        sides = [*self.table, *(team for match in self.matches for team in (match.home, match.away))]
        scores = {}
        for name, short_name in {team.name: team.short_name for team in sides}.items():
            words = name_words(f"{name} {short_name or ''}")
            fits = [max((likeness(asked, word) for word in words), default=0) for asked in name_words(text) - {"m"}]
            scores[name] = sum(fits) if all(fits) else 0
        best = [name for name, score in scores.items() if score and score == max(scores.values())]
        if not best:
            clubs = f" Its clubs are {listed(sorted(scores)[:20])}." if scores else ""
            raise NotFound(f"No club like {quoted(text)} plays in the Bundesliga in {self.name}.{clubs}")
        if len(best) > 1:
            raise BadArguments(f"{quoted(text)} fits {listed(best[:5])}. Say which one.")
        return best[0]


class OpenLigaDB:
    def __init__(self, settings: Settings, api: Api, clock: Clock) -> None:
        self._api = api
        self._seasons = Cache[Season](min(settings.cache_ttl, FRESH_SECONDS), 4, clock=clock)

    async def current_season(self) -> Season:
        return await self._seasons.get("current", self._load_current)

    async def season(self, year: int) -> Season:
        return await self._seasons.get(year, partial(self._load, year))

    async def _load_current(self) -> Season:
        matchday = (await self._api.call(WHO, f"{URL}/getmatchdata/bl1", Matches)).root
        by_calendar = date.today().year - (date.today().month < 7)  # A season is named by the year in which it starts.
        return await self._load(next((match.season for match in matchday if match.season), by_calendar))

    async def _load(self, year: int) -> Season:
        matches, table = await asyncio.gather(
            self._api.call(WHO, f"{URL}/getmatchdata/bl1/{year}", Matches),
            self._api.call(WHO, f"{URL}/getbltable/bl1/{year}", Table),
        )
        in_order = sorted(matches.root, key=lambda match: match.kickoff or datetime.max.replace(tzinfo=UTC))
        return Season(year, in_order, table.root)
