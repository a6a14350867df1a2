"""Writes a reply as HTML, with no raw HTML, no images and only web links. It runs in a worker."""


def to_html(markdown: str) -> str:
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return url.lower().startswith(("http://", "https://"))

    # Replies leave * and _ unescaped, so here they are not emphasis.
    parser = Parser("js-default").disable(["image", "emphasis", "reference"])
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):  # They rank below the page's own.
            token.tag = "h4" if token.tag in ("h1", "h2") else "h5"
        elif token.type == "list_item_open" and token.info:  # Passages skip items, so each keeps its own number.
            token.attrSet("value", token.info)
        token.hidden = False  # An item's text is a paragraph too, in which the page keeps line breaks.
        token.attrs.pop("style", None)  # A column's alignment, which the page's policy would refuse.
    return str(parser.renderer.render(tokens, parser.options, {}))
