"""Reads a page's JSON-LD: https://schema.org/docs/schemas.html"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape, unescape
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from websearch_mcp.text import clip, one_line

Thing = dict[str, Any]
Part = tuple[list[str], str]  # Samples of its text, by which to look for it on the page, and its HTML.

DURATION = re.compile(r"P(?:0Y0M)?(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
DECODER = json.JSONDecoder(strict=False)
STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[}\]])')
MAX_OBJECTS, MAX_OFFERS = 1000, 100
RECIPE_FACTS = {"recipeYield": "Yield", "prepTime": "Preparation", "cookTime": "Cooking", "totalTime": "Total time"}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def items_in(value: object) -> list[Thing]:
    return [each for each in as_list(value) if isinstance(each, dict)]


def objects_in(script: str) -> Iterator[Thing]:
    """Yield a script's outermost objects, whatever stands around them: brackets, CDATA, comments or semicolons."""
    script, end = STRING_OR_LAST_COMMA.sub(r"\1", script), 0
    with suppress(ValueError, RecursionError):  # The first also says that there is no further object.
        for _ in range(MAX_OBJECTS):
            found, end = DECODER.raw_decode(script, script.index("{", end))
            yield found


def find_items(tree: LexborHTMLParser) -> list[Thing]:
    """List the things that the page describes at the top level, and each one's main entity."""
    found: list[Thing] = []
    for script in tree.css("script[type*='ld+json']"):
        for top in objects_in(script.text()):
            for item in [top, *items_in(top.get("@graph"))]:
                found += [item] if "FAQPage" in types_of(item) else [item, *items_in(item.get("mainEntity"))]
    return found


def types_of(item: Thing) -> set[str]:
    return {str(name).rpartition("/")[2] for name in as_list(item.get("@type"))}


def text_of(value: object) -> str:
    """Return a property's text, whether it is a string, a number, a list or a thing with a name."""
    first = next(iter(as_list(value)), "")
    if isinstance(first, dict):
        first = first.get("text") or first.get("name") or first.get("value") or ""
    return unescape(str(first)).strip() if isinstance(first, str | int | float) else ""


def name_of(item: Thing) -> str:
    """Return the name of a product or a recipe, of which a page may describe several."""
    has_name = types_of(item) & {"Product", "ProductGroup", "Recipe", "HowTo"}
    return clip(one_line(text_of(item.get("name"))), 200) if has_name else ""


def as_html(text: str) -> str:
    """Return HTML for a value, which may be HTML already or plain text in paragraphs."""
    if "</" in text or "<br" in text or "<p>" in text:
        return f"<div>{text}</div>"
    return "".join(f"<p>{escape(line)}</p>" for line in text.split("\n"))


def listing(heading: str, tag: str, lines: list[str]) -> str:
    items = "".join(f"<li>{as_html(line)}</li>" for line in lines if line)
    return (f"<h2>{heading}</h2>" if heading else "") + f"<{tag}>{items}</{tag}>" if items else ""


def steps(value: object) -> list[str]:
    found = []
    for step in as_list(value):
        if isinstance(step, dict) and "itemListElement" in step:
            group, name = steps(step["itemListElement"]), text_of(step.get("name"))
            found += [f"{name}: {group[0]}", *group[1:]] if name and group else group
        else:
            found += text_of(step).split("\n")
    return found


def duration(text: str) -> str:
    """Turn ISO 8601's PT1H30M into 1 h 30 min."""
    match = DURATION.fullmatch(text)
    amounts = zip(match.groups(), ("days", "h", "min", "s"), strict=True) if match else ()
    return " ".join(f"{amount} {unit}" for amount, unit in amounts if amount and amount.strip("0.")) or text


def offer_line(offer: Thing) -> str:
    stated = next(iter(items_in(offer.get("priceSpecification"))), {}) | offer
    price = text_of(stated.get("price")) or " to ".join(
        filter(None, (text_of(stated.get(f"{end}Price")) for end in ("low", "high")))
    )
    return f"{price} {text_of(stated.get('priceCurrency'))}".strip() if price else ""


def variant_name(variant: Thing) -> str:
    """Return a variant's name, with whatever tells it from the others and is not in that name."""
    name = text_of(variant.get("name"))
    traits = (text_of(variant.get(key)) for key in ("size", "color", "material", "pattern"))
    new = (trait for trait in traits if not re.search(rf"(?<![^,/ ]){re.escape(trait)}(?![^,/ ])", name))
    return ", ".join(filter(None, [name, *new]))


def named_offers(product: Thing) -> Iterator[tuple[str, Thing]]:
    """Yield the offers of a product and of its variants, each after the name of what it is for."""
    variants = [*items_in(product.get("hasVariant")), *items_in(product.get("model"))]
    for name, item in [("", product), *((variant_name(variant), variant) for variant in variants)]:
        for outer in items_in(item.get("offers")):
            for offer in [outer, *items_in(outer.get("offers"))]:  # An AggregateOffer may list its offers.
                offered = next(map(variant_name, items_in(offer.get("itemOffered"))), "")
                yield name or offered or text_of(offer.get("name")), offer


def product_parts(item: Thing) -> Iterator[Part]:
    yield [text_of(item.get("description"))], as_html(text_of(item.get("description")))
    facts, prices = [], []
    for name, offer in islice(named_offers(item), MAX_OFFERS):
        if price := offer_line(offer):
            details = [name, price, text_of(offer.get("availability")).rpartition("/")[2]]
            facts.append(f"Price: {', '.join(filter(None, details))}")
            prices.append(price.partition(" ")[0].partition(".")[0])
    for rating in items_in(item.get("aggregateRating")):
        count = text_of(rating.get("reviewCount") or rating.get("ratingCount"))
        best = text_of(rating.get("bestRating")) or "5"
        facts.append(f"Rating: {text_of(rating.get('ratingValue'))} of {best}" + (f", from {count}" if count else ""))
    facts += [f"{name.title()}: {text_of(item[name])}" for name in ("brand", "color", "material") if item.get(name)]
    facts += [
        f"{text_of(each.get('name'))}: {text_of(each.get('value'))}"
        for each in items_in(item.get("additionalProperty"))
    ]
    yield prices, listing("", "ul", list(dict.fromkeys(facts)))


def question_parts(question: Thing) -> Iterator[Part]:
    answers = [
        text_of(answer) for key in ("acceptedAnswer", "suggestedAnswer") for answer in as_list(question.get(key))
    ]
    body = "".join(map(as_html, [text_of(question.get("text")), *answers]))
    yield [" ".join(answers)], f"<h2>{escape(text_of(question.get('name')))}</h2>{body}"


def content_parts(item: Thing) -> Iterator[Part]:
    types = types_of(item)
    if body := text_of(item.get("articleBody")):
        yield [body], as_html(body)
    if types & {"Recipe", "HowTo"}:
        facts = [f"{label}: {duration(text_of(item[key]))}" for key, label in RECIPE_FACTS.items() if item.get(key)]
        ingredients = list(map(text_of, as_list(item.get("recipeIngredient") or item.get("supply"))))
        instructions = steps(item.get("recipeInstructions") or item.get("step"))
        yield [" ".join(ingredients)], listing("", "ul", facts) + listing("Ingredients", "ul", ingredients)
        yield [" ".join(instructions)], listing("Steps", "ol", instructions)
    if types & {"Product", "ProductGroup"}:
        yield from product_parts(item)
    for question in items_in(item.get("mainEntity")) if "FAQPage" in types else [item] if "Question" in types else []:
        yield from question_parts(question)
