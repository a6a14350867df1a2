"""The search filters, read from whatever a model or a person calls them."""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

SafeSearch = Literal["off", "moderate", "strict"]
TimeLimit = Literal["d", "w", "m", "y"]
SearchKind = Literal["web", "news", "images", "videos"]
WORLD = "wt-wt"


class Region(NamedTuple):
    """What other services call one of DuckDuckGo's regions, whose codes put the country first and are not ISO."""

    language: str
    country: str
    name: str


# A country's first entry is its default. ISO codes follow in brackets where DuckDuckGo's differ.
REGION_TABLE = """
ar-es argentina, au-en australia, at-de austria, be-nl belgium, be-fr belgium, br-pt brazil, bg-bg bulgaria,
ca-en canada, ca-fr canada, cl-es chile, cn-zh china, co-es colombia, hr-hr croatia, cz-cs czech republic,
dk-da denmark, ee-et estonia, fi-fi finland, fr-fr france, de-de germany, gr-el greece, hk-tzh[hk-zh] hong kong,
hu-hu hungary, is-is iceland, in-en india, id-en indonesia, ie-en ireland, il-en israel, it-it italy,
jp-jp[jp-ja] japan, kr-kr[kr-ko] south korea, lv-lv latvia, lt-lt lithuania, my-en malaysia, mx-es mexico,
nl-nl netherlands, nz-en new zealand, no-no[no-nb] norway, pk-en pakistan, pe-es peru, ph-en philippines,
pl-pl poland, pt-pt portugal, ro-ro romania, ru-ru russia, xa-ar[sa-ar] saudi arabia, sg-en singapore,
sk-sk slovakia, sl-sl[si-sl] slovenia, za-en south africa, es-es spain, es-ca spain, ct-ca[es-ca] spain,
se-sv sweden, ch-de switzerland, ch-fr switzerland, tw-tzh[tw-zh] taiwan, th-en thailand, tr-tr turkey,
us-en united states, us-es united states, ua-uk ukraine, uk-en[gb-en] united kingdom, vn-en vietnam
"""
REGIONS: dict[str, Region] = {
    code: Region((iso or code)[3:], (iso or code)[:2], name)
    for code, iso, name in re.findall(r"(\w\w-\w+)(?:\[(.+?)\])? ([a-z ]+)", REGION_TABLE)
}
EVERYWHERE = {WORLD, "wt", "all", "any", "auto", "en", "global", "world", "worldwide", "international"}
COUNTRY_ALIASES = {"uk": "gb", "usa": "us", "korea": "kr"}

KINDS: dict[SearchKind, set[str]] = {
    "web": {"web", "general", "text", "search", "all", "any", "auto", "default"},
    "news": {"news"},
    "images": {"images", "image", "pictures", "picture", "photos", "photo"},
    "videos": {"videos", "video"},
}
TRUE = {"true", "yes", "y", "on", "1"}
FALSE = {"false", "no", "n", "off", "0"}
DAYS: dict[TimeLimit, int] = {"d": 1, "w": 7, "m": 31, "y": 366}
PERIOD_NAMES: dict[TimeLimit, str] = {"d": "day", "w": "week", "m": "month", "y": "year"}
UNIT_DAYS = {"h": 1 / 24, "d": 1, "t": 1, "w": 7, "m": 30, "y": 365}  # By a unit's first letter.
PERIOD = re.compile(
    r"(?:the)?(?:past|last|this)?(\d{0,4})"
    r"(h|hours?|d|days?|daily|today|w|weeks?|weekly|m|months?|monthly|y|years?|yearly)"
)


def find_region(readings: Iterable[Callable[[Region], bool]]) -> str | None:
    """Return the code of the first region that fits, trying each reading in turn."""
    for matches in readings:
        for code, region in REGIONS.items():
            if matches(region):
                return code
    return None


def read_region(value: object) -> str:
    text = re.sub(r"[\s_-]+", "-", str(value).strip().lower())
    if text in EVERYWHERE:
        return WORLD
    if text in REGIONS:
        return text
    parts = [COUNTRY_ALIASES.get(part, part) for part in text.split("-")]
    first, last = parts[0], parts[-1]
    readings: tuple[Callable[[Region], bool], ...] = (
        lambda region: region.name == text.replace("-", " "),
        lambda region: (region.language, region.country) == (first, last),
        lambda region: (region.country, region.language) == (first, last),
        lambda region: region.country == last,
        lambda region: region.country == first and last == "en",
        lambda region: region.language == text,
    )
    code = find_region(readings)
    if code is None:
        raise ValueError("must be a country and language such as us-en, uk-en or de-de, or wt-wt for everywhere")
    return code


def region_for_language(tag: str) -> str | None:
    """Return the region for a language tag such as `pt-BR`. Here `uk` is Ukrainian, and `ar` is Arabic."""
    if tag.lower() in EVERYWHERE:
        return None
    language, *subtags = re.split("[-_]", tag.lower())
    readings: tuple[Callable[[Region], bool], ...] = (
        lambda region: region.language == language and region.country in subtags,
        lambda region: region.language == region.country == language,
        lambda region: region.language == language != "en",
    )
    return find_region(readings)


def read_kind(value: object) -> SearchKind:
    text = str(value).strip().lower()
    for kind, spellings in KINDS.items():
        if text in spellings:
            return kind
    raise ValueError("must be web, news, images or videos")


def read_safesearch(value: object) -> SafeSearch:
    text = str(value).strip().lower()
    if text in TRUE | {"strict", "high", "safe"}:
        return "strict"
    if text in FALSE | {"disabled"}:
        return "off"
    if text in {"moderate", "medium", "normal"}:
        return "moderate"
    raise ValueError("must be off, moderate or strict")


def read_timelimit(value: object) -> TimeLimit | None:
    """Return the shortest limit that covers the period."""
    text = re.sub(r"[\s_-]", "", str(value).lower())
    if text in FALSE | {"all", "any", "alltime", "anytime"}:
        return None
    period = PERIOD.fullmatch(text)
    if period:
        number, unit = period.groups()
        days = int(number or 1) * UNIT_DAYS[unit[0]]
        for limit, covered in DAYS.items():
            if days <= covered:
                return limit
    raise ValueError("must be d (day), w (week), m (month) or y (year)")
