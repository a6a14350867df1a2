"""What a search provider must do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from websearch_mcp.filters import WORLD
from websearch_mcp.search.query import Hit, Query

__all__ = ["Batch", "Provider", "page_after"]

Form = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Batch:
    """One page of results. `next_form` is for a provider that needs more than a page number to go on."""

    hits: list[Hit]
    number: int = 1
    has_more: bool = False
    next_form: Form = ()


class Provider(ABC):
    label: str
    scraped = False
    has_news = False
    has_strict = True
    has_region = True
    has_timelimit = True

    async def prepare(self, query: Query) -> None:  # noqa: B027
        """Do any slow set-up. It runs before the wait for a turn, so it does not shorten the gap between requests."""

    @abstractmethod
    async def search(self, query: Query, after: Batch | None) -> Batch:
        """Return the first page, or the one after `after`. Return no hits only if there are none; a failure raises."""

    def ignores(self, query: Query) -> list[str]:
        filters = {
            "region": query.region != WORLD and not self.has_region,
            "time limit": query.timelimit and not self.has_timelimit,
        }
        return [name for name, ignored in filters.items() if ignored]


def page_after(batch: Batch | None) -> int:
    return batch.number + 1 if batch else 1
