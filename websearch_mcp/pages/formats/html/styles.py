"""Applies the rules of a page's own style sheets that hide text or lay it out as a table.

The parser's engine matches the selectors. Full CSS parsers in Python take longer than all the rest of reading a page.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

COMMENT_OR_STRING = re.compile(r"""/\*.*?(?:\*/|\Z)|"[^"\n]*"|'[^'\n]*'""", re.DOTALL)
DECLARATION = re.compile(r";\s*(display|visibility|font-size|left|grid-template-columns)\s*:\s*([^;!]*)(!?)")
HIDES = re.compile(r"display:none|visibility:(hidden|collapse)|font-size:0[.0]*[a-z%]*|left:-9{3,}px")
LAYS_OUT = re.compile(r"display:table-row|grid-template-columns:.*")
ALWAYS = re.compile(r"(@layer[^{]*|(@media)?\s*(only\s+)?(screen|all)?\s*)", re.IGNORECASE)
PRINT = re.compile(r"@media\s+(only\s+)?print\s*", re.IGNORECASE)
SELECTOR = re.compile(r"(?:[^,(]|\([^)]*\)?)+")
NAME = re.compile(r"[.#]([\w-]+)(?![\w\\-])")
CLICKED = re.compile(r":(checked|target|focus-within|focus)(?![\w-])")
# Such a rule holds only in some state, or until scripts have loaded the page or played its entrance.
PASSING = re.compile(
    r"(?<!\\):(?!not|is|where|has|nth-|first-|last-|root)"
    r"|no-?js|cloak|load(?<!download)|lazy|anim|invisible|wow|aos|reveal|fade|hydrat|unresolved|flicker"
)
MAX_SELECTORS, MAX_NESTING = 1000, 10
LONGEST_HIDDEN = 1000  # A sheet hides a longer text, or the whole page, only until a script shows it.


class Rule(NamedTuple):
    selector: str
    name: str
    value: str
    is_important: bool
    is_conditional: bool
    position: int

    def rank(self) -> tuple[int, ...]:
        """Order rules as the cascade does: by importance, specificity and position."""
        kinds = (r"#", r"[.\[]|:(?!not|is|where|has)", r"(?:^|[\s>+~(])[a-zA-Z]")
        return self.is_important, *(len(re.findall(kind, self.selector)) for kind in kinds), self.position

    def matches(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.fullmatch(f"{self.name}:{self.value}"))


def declarations(text: str) -> list[tuple[str, str, str]]:
    """List the name, the value and the "!" of each declaration that matters here."""
    return DECLARATION.findall(f";{text.lower()}")


def parse(css: str) -> Iterator[Rule]:
    """Yield a rule for each selector and each of its declarations."""
    css = COMMENT_OR_STRING.sub(lambda text: re.sub("[{};]", "", text[0]) if text[0][0] in "\"'" else "", css)
    css = css.replace("<!--", "").replace("-->", "")
    preludes: list[str] = []
    for position, (text, brace) in enumerate(re.findall(r"([^{}]*+)([{}]|\Z)", css)):
        if brace == "{":
            preludes.append(text.rpartition(";")[2].strip())
        elif preludes:
            selectors = preludes.pop()
            declared = declarations(text) if len(preludes) < MAX_NESTING else []
            if declared and not any(map(PRINT.fullmatch, preludes)):
                # What has a transition or an animation is about to change.
                is_conditional = "transition" in text or "animation" in text or not all(map(ALWAYS.fullmatch, preludes))
                for (name, value, mark), selector in product(declared, SELECTOR.findall(selectors)):
                    yield Rule(
                        selector.strip(), name, value.strip(), bool(mark), is_conditional, position
                    )


def select(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    try:
        return tree.css(selector)
    except SelectolaxError:  # Such as a pseudo-element, which has no text of the page's.
        return []


def cascade(tree: LexborHTMLParser, rules: list[Rule]) -> Iterator[tuple[LexborNode, Rule]]:
    """Yield each element with each rule that hides or lays it out, unless any screen or any click overrides that."""
    wanted = [rule for rule in rules if not rule.is_conditional and (rule.matches(HIDES) or rule.matches(LAYS_OUT))]
    wanted = [rule for rule in wanted if not PASSING.search(rule.selector)][:MAX_SELECTORS]
    found = [(node, rule) for rule in wanted for node in select(tree, rule.selector)]
    names = {name for node, _ in found for name in [node.id, *node.attrs.sget("class").split()]}
    properties = {rule.name for _, rule in found}
    # A rule can match only if the names in its last compound are there.
    rivals = [
        rule
        for rule in rules
        if rule.name in properties
        and not rule.matches(HIDES)
        and names.issuperset(NAME.findall(re.split(r"[\s>+~]", re.sub(r"\([^)]*\)", "", rule.selector))[-1]))
    ]
    best: dict[tuple[int, str], tuple[int, ...]] = defaultdict(tuple)
    for rule in rivals[:MAX_SELECTORS]:
        rank = rule.rank()
        for node in select(tree, CLICKED.sub(":is(*)", rule.selector)):
            best[node.mem_id, rule.name] = max(best[node.mem_id, rule.name], rank)
    held, groups = [], set()
    for node, rule in found:
        is_inline = any(name == rule.name for name, _, _ in declarations(node.attrs.sget("style")))
        if best[node.mem_id, rule.name] <= rule.rank() and (rule.is_important or not is_inline):
            held.append((node, rule))
        elif node.parent is not None and node.tag in ("div", "section", "article", "li"):
            groups.add((node.parent.mem_id, rule))
    # Of siblings that one rule hides, one is shown: they are tabs or slides.
    yield from ((node, rule) for node, rule in held if node.parent is None or (node.parent.mem_id, rule) not in groups)


def remove_unsized(node: LexborNode, has_sizes: bool) -> None:
    """Remove text of size zero. A wrapper often has that size while its children set their own, in any sheet."""
    for child in list(node.iter(include_text=True)):
        if child.is_text_node and not child.is_empty_text_node:
            child.decompose()
        elif child.is_element_node and "font" not in child.attrs.sget("style"):
            is_plain = child.tag in ("b", "i", "em", "strong") and not child.attributes
            if is_plain or not has_sizes:
                remove_unsized(child, has_sizes)


def apply_styles(tree: LexborHTMLParser, extra_css: str) -> None:
    """Write the rules that hold into the elements' own attributes."""
    sheets = tree.css("style:not(noscript *)")
    css = extra_css + "".join(f"@media {sheet.attrs.sget('media')}{{{sheet.text()}}}" for sheet in sheets)
    rules = list(parse(css))
    for node, rule in list(cascade(tree, rules)):
        if rule.name == "font-size" and node.tag == "a":
            continue  # It is the label of a link that covers a picture or a card.
        if rule.name == "font-size" or rule.matches(LAYS_OUT):
            node.attrs["style"] = f"{node.attrs.sget('style')};{rule.name}:{rule.value}"
        elif not node.css_first("body, main, h1") and len(" ".join(node.text().split())) < LONGEST_HIDDEN:
            node.attrs["hidden"] = ""
    has_sizes = tree.css_first("link[rel~=stylesheet]") is not None or any(
        rule.name == "font-size" and not rule.matches(HIDES) for rule in rules
    )
    for node in tree.css("[style*=font-size i]:not(html, body)"):
        sizes = [
            value for name, value, _ in declarations(node.attrs.sget("style")) if name == "font-size"
        ]
        if sizes and HIDES.fullmatch(f"font-size:{sizes[-1].strip()}"):
            remove_unsized(node, has_sizes)
