"""DuckDuckGo's news and images: the JSON that https://duckduckgo.com/ loads, with a token from that page.

The requests are ours because `ddgs` rewrites the addresses, and calls a refusal "no results".
"""

import re
from datetime import datetime
from typing import Generic, TypeVar

from pydantic import ValidationError

from websearch_mcp.filters import REGIONS
from websearch_mcp.runtime.json_client import Shape
from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.search.provider import Batch, batch_of
from websearch_mcp.search.query import Hit, Query, make_hit, with_image, without_highlights
from websearch_mcp.search.scraper import Response, Scraper, blocked, check_status, unrecognised

HOME = "https://duckduckgo.com/"
LABEL = "DuckDuckGo"
COMMANDS = "!\\"
MAX_QUERY = 499
SAFESEARCH = {"strict": "1", "moderate": "-1", "off": "-2"}
IMAGE_SAFESEARCH = {"strict": "1", "moderate": "1", "off": "-1"}  # For images, -1 is already unfiltered.
IMAGE_PERIODS = {"d": "Day", "w": "Week", "m": "Month", "y": "Year"}
NEWS_PER_PAGE = 30
IMAGES_PER_PAGE = 100
NOT_THE_JSON = "not the JSON that was expected"
TOKEN = re.compile(rb"""vqd=(?:["']|(?=\d+-))([\w-]{1,200})""")


class Result(Shape):
    url: str | None = None
    title: str | None = None
    image: str | None = None


class Story(Result):
    excerpt: str | None = None
    date: datetime | None = None
    source: str | None = None

    def hit(self) -> Hit | None:
        title, excerpt = without_highlights(self.title), without_highlights(self.excerpt)
        return make_hit(title, self.url, excerpt, str(self.date), self.source, thumbnail=self.image)


class Image(Result):
    thumbnail: str | None = None
    width: int | None = None
    height: int | None = None

    def hit(self) -> Hit | None:
        page = make_hit(self.title, self.url, "", thumbnail=self.thumbnail)
        return with_image(page, self.image, self.width, self.height)


Row = TypeVar("Row", Story, Image)


class Feed(Shape, Generic[Row]):
    results: list[Row]
    next: str | None = None


def news_params(query: Query, page: int) -> dict[str, str]:
    params = {"noamp": "1", "p": SAFESEARCH[query.safesearch]}
    if query.timelimit:
        params["df"] = query.timelimit
    if page > 1:
        params["s"] = str((page - 1) * NEWS_PER_PAGE)
    return params


def image_params(query: Query, page: int) -> dict[str, str]:
    country = REGIONS[query.region].country if query.region in REGIONS else "us"
    params = {"p": IMAGE_SAFESEARCH[query.safesearch], "ct": country.upper()}
    if query.timelimit:
        params["f"] = f"time:{IMAGE_PERIODS[query.timelimit]},,,,,"
    if page > 1:
        params["s"] = str((page - 1) * IMAGES_PER_PAGE)
    return params


def checked_body(response: Response) -> bytes:
    if response.status == 202:
        raise blocked(LABEL)
    check_status(LABEL, response.status)
    if response.status != 200:
        raise unrecognised(LABEL, f"HTTP {response.status}")
    return response.body


def parse(shape: type[Feed[Row]], body: bytes, page: int) -> Batch:
    try:
        feed = shape.model_validate_json(body)
    except ValidationError:
        raise unrecognised(LABEL, NOT_THE_JSON) from None
    return batch_of(LABEL, [row.hit() for row in feed.results], page, has_more=bool(feed.next))


async def get_token(scraper: Scraper, query: Query) -> tuple[str, str]:
    """Return the text to search for, and the token that is valid for it."""
    text = query.for_engine(COMMANDS, MAX_QUERY)
    token = TOKEN.search(checked_body(await scraper.get(HOME, {"q": text})))
    if token is None:
        raise unrecognised(LABEL, "no search token")
    return text, token[1].decode()


async def search_feed(scraper: Scraper, query: Query, page: int) -> Batch:
    text, token = await get_token(scraper, query)
    params = {"q": text, "l": query.region, "o": "json", "vqd": token}
    if query.kind == "news":
        response = await scraper.fetch(f"{HOME}news.js", params | news_params(query, page))
        return await in_thread(parse, Feed[Story], checked_body(response), page)
    response = await scraper.fetch(f"{HOME}i.js", params | image_params(query, page))
    return await in_thread(parse, Feed[Image], checked_body(response), page)
