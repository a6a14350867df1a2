"""A cheap first pass over a very long page, which keeps the parts that have the most of a query's rarer words."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from websearch_mcp.document.blocks import Block, Heading, Section, Table
from websearch_mcp.document.cutting import cut, size
from websearch_mcp.passages.sentences import packed, runs, sentences
from websearch_mcp.passages.split import is_group, row_text, text_of
from websearch_mcp.passages.terms import fold, prefix, telling_words

LONGEST_PAGE = 300_000
CHUNK = 1000


def split_block(block: Block) -> Iterator[Block]:
    if isinstance(block, Table):
        yield from (Table(block.header, block.rows[run]) for run in runs(map(row_text, block.rows), CHUNK))
    elif len(block.text) <= CHUNK:
        yield block
    else:
        start = 0
        for part in packed(sentences(str(block.text), CHUNK), CHUNK):
            yield cut(block, start, start + len(part))
            start += len(part)


def choose(texts: list[str], query: str) -> set[int]:
    """Return the positions of the best texts that fit. A word matches within any other, and a whole one counts twice."""
    wanted = {form for word in telling_words(query) for form in (prefix(word), word, f" {word} ")}
    found = [[form for form in wanted if form in text] for text in texts]
    holders = Counter(form for forms in found for form in forms)
    scores = [sum(math.log(1 + len(texts) / holders[form]) for form in forms) for forms in found]
    # A page's opening is kept, and so is its end, where the newest of equal rows tend to be.
    order = sorted(range(len(texts)), key=lambda n: (-scores[n], min(n, len(texts) - n)))
    chosen, room = {0}, LONGEST_PAGE
    for number in order:
        room -= len(texts[number])
        if room < 0:
            break
        chosen.add(number)
    return chosen


def narrow(sections: Sequence[Section], query: str) -> Sequence[Section]:
    """Return a page as it is, or if it is very long its best chunks."""
    if sum(size(block) for section in sections for block in section.blocks) <= LONGEST_PAGE:
        return sections
    chunks: list[tuple[int, list[Block], tuple[Heading, ...]]] = []
    headings: tuple[Heading, ...] = ()
    for number, section in enumerate(sections):
        headings = headings if section.headings is None else section.headings
        blocks = [part for block in section.blocks for part in split_block(block)]
        for run in runs(map(text_of, blocks), CHUNK):
            chunks.append((number, blocks[run], headings))
            for block in blocks[run]:
                if isinstance(block, Heading):
                    headings = (*(above for above in headings if above.level < block.level), block)
    texts = [fold(f" {' '.join(map(text_of, [*above[-1:], *blocks]))} ") for _, blocks, above in chunks]
    chosen = choose([text.replace("\n", " ") for text in texts], query)
    kept = []
    group: Sequence[str] = ()
    for (number, is_kept), alike in groupby(range(len(chunks)), lambda n: (chunks[n][0], n in chosen)):
        positions = list(alike)
        blocks = [block for position in positions for block in chunks[position][1]]
        if is_kept and blocks:
            first = blocks[0]
            if isinstance(first, Table) and group:
                blocks[0] = Table(first.header, [group, *first.rows])
            kept.append(replace(sections[number], blocks=blocks, headings=chunks[positions[0]][2]))
        for block in blocks:
            group = next(filter(is_group, reversed(block.rows)), group) if isinstance(block, Table) else ()
    return kept
