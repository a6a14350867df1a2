"""Seeded filler text, and pages to put it in."""

import random

WORDS = """
river stone market winter garden letter morning village silver window harvest journey candle meadow thunder basket
orchard lantern valley feather mirror saddle copper ladder timber pepper shadow anchor marble carpet engine forest
island jacket kettle lemon needle pocket rabbit temple velvet walnut yellow barrel castle dinner finger hammer
""".split()


def paragraphs(count, seed=0):
    chance = random.Random(seed)

    def sentence():
        return " ".join(chance.choices(WORDS, k=chance.randint(8, 16))).capitalize() + "."

    return [" ".join(sentence() for _ in range(4)) for _ in range(count)]


def as_html(texts):
    return "".join(f"<p>{text}</p>\n" for text in texts)


def page(body, head="", title="A page"):
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def article(*extra, seed=0, head=""):
    """Enough text to count as an article, with this HTML in its midst."""
    filler = paragraphs(4, seed)
    return page(f"<article>{as_html(filler[:2])}{''.join(extra)}{as_html(filler[2:])}</article>", head)
