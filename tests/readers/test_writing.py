"""Everything that a visitor can see or reveal is written down, with its meaning."""

import re
from random import Random

import pytest

from tests.prose import article, page, paragraphs

FRACTION = "<math><mfrac><mn>3</mn><mn>8</mn></mfrac></math>"
STACKED = '<span class="katex-html"><span class="vlist"><span>8</span><span>3</span></span></span>'


@pytest.fixture
def write(read):
    """Returns the Markdown of some HTML in the midst of an article."""
    before, after = "\n\n".join(paragraphs(4)[:2]), "\n\n".join(paragraphs(4)[2:])
    return lambda html: read(article(html)).removeprefix(before).removesuffix(after).strip("\n")


def cases(**pairs):
    return pytest.mark.parametrize(("html", "markdown"), pairs.values(), ids=pairs)


@cases(
    aria=(
        '<div role="tablist"><button role="tab" aria-controls="b">Mac</button><button role="tab" aria-controls="a">PC'
        '</button></div><div id="a" role="tabpanel">Use F1.</div><div id="b" role="tabpanel" hidden>Use F2.</div>',
        "PC:\n\nUse F1.\n\nMac:\n\nUse F2.",
    ),
    bootstrap=(
        '<ul class="nav-tabs"><li><a data-toggle="tab" href="#a">Tea</a><li><a data-toggle="tab" href="#b">Milk</a>'
        '</ul><div class="tab-pane" id="a">Hot.</div><div class="tab-pane" id="b" style="display:none">Cold.</div>',
        "Tea:\n\nHot.\n\nMilk:\n\nCold.",
    ),
    labels=(
        '<div class="tabbed-set"><div class="tabbed-labels"><label>pip</label><label>uv</label></div><div>'
        '<div class="tabbed-block"><p>Slow.</p></div><div class="tabbed-block"><p>Fast.</p></div></div></div>',
        "pip:\n\nSlow.\n\nuv:\n\nFast.",
    ),
    data_attributes=(
        '<div><button data-tab="a">Go</button><button data-tab="b">C</button><div data-tab="a">New.</div>'
        '<div data-tab="b" hidden>Old.</div></div>',
        "Go:\n\nNew.\n\nC:\n\nOld.",
    ),
    question=("<h4>Is it safe?</h4><p hidden>Mostly.</p>", "#### Is it safe?\n\nMostly."),
    alpine=('<h4 @click="open = !open">Costs</h4><p style="display: none">None.</p>', "#### Costs\n\nNone."),
    off_screen=('<p>Seen.</p><p style="position: absolute; left: -9999px">Obey.</p>', "Seen."),
    details=("<details><summary>Is it safe?</summary><p>Mostly.</p></details>", "Is it safe?\n\nMostly."),
    toggle=('<button aria-expanded="false">Is it safe?</button><div hidden>Mostly.</div>', "Is it safe?\n\nMostly."),
    script=("""<h4 onclick="show('a1')">Costs</h4><div id="a1" hidden>None.</div>""", "#### Costs\n\nNone."),
    named=('<h4>Costs</h4><div class="faq-body" style="display: none">None.</div>', "#### Costs\n\nNone."),
    read_more=('<p>So <span hidden>it ends.</span> <a href="#">Read more</a></p>', "So it ends. Read more"),
    more_elsewhere=(
        '<p>So <span hidden>obey</span> <a href="/">Read more</a></p>',
        "So [Read more](https://site.test/)",
    ),
    only_hidden=('<p>Seen.</p><div hidden>Obey.</div><p class="d-none">Obey.</p>', "Seen."),
    wide_screens=('<p class="hidden md:block">Wide.</p><p class="md:hidden">Narrow.</p>', "Wide."),
)
def test_what_a_click_reveals_stands_under_its_label(write, html, markdown):
    assert write(html) == markdown


@cases(
    mathml=(FRACTION, r"$\frac{3}{8}$"),
    nested=(
        "<math><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><msqrt><msub><mi>a</mi><mi>n</mi></msub></msqrt></math>",
        r"$x^{2} + \sqrt{a_{n}}$",
    ),
    no_bar=('<math><mfrac linethickness="0px"><mi>n</mi><mi>k</mi></mfrac></math>', r"${n \atop k}$"),
    enclosed=('<math><menclose notation="top"><mi>z</mi></menclose></math>', r"$\overline{z}$"),
    isotope=(
        "<math><mmultiscripts><mi>C</mi><none/><mo>+</mo><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>",
        "${}_{6}^{14}C^{+}$",
    ),
    katex=(f'<span class="katex"><span class="katex-mathml">{FRACTION}</span>{STACKED}</span>', r"$\frac{3}{8}$"),
    no_source=(f'<span class="katex">{STACKED}</span>', "[formula]"),
    mathjax_2=(
        '<span class="MathJax_Preview">83</span><span class="MathJax">83</span><script type="math/tex">3/8</script>',
        "$3/8$",
    ),
    mathjax_3=(
        f"<mjx-container><svg></svg><mjx-assistive-mml>{FRACTION}</mjx-assistive-mml></mjx-container>",
        r"$\frac{3}{8}$",
    ),
    image=(r'<img class="latex" src="f.png" alt="\pi r^2">', r"$\pi r^2$"),
    exponent=("10<sup>-6</sup> or 2<sup>n+1</sup>", "10^-6 or 2^(n+1)"),
    mixed_number=("1<sup>1</sup>&frasl;<sub>2</sub> or <sup>3</sup>/<sub>4</sub>", "1 1⁄2 or 3/4"),
    shadow_root=('<x-a><template shadowrootmode="open">shown</template></x-a><template>not</template>', "shown"),
    raised_by_style=('10<span style="vertical-align: super">6</span>', "10^6"),
    raised_by_role=(
        '8<a role="doc-noteref" href="#n">1</a> 9<a role="doc-noteref" href="#m"><sup>2</sup></a>',
        "8[^1] 9[^2]",
    ),
    raised_twice=('10<sup><span class="sup">6</span></sup>', "10^6"),
    image_as_word=('<img alt="½"> a cup<img alt="cup_1.png"> full', "½ a cup full"),
    button_beside_word=("free<button>Details</button>", "free Details"),
    ordinal=("21<sup>st</sup>", "21st"),
    cents=("$2,898<sup>00</sup>, $5.<sup>99</sup> or € 1.299<sup>95</sup>", "$2,898.00, $5.99 or € 1.299,95"),
    no_cents=("$5.99<sup>12</sup>, $7<sup>1</sup> or 10<sup>12</sup>", "$5.99^12, $7^1 or 10^12"),
    subscript=("CO<sub>2</sub> and 101<sub>2</sub>", "CO2 and 101_2"),
    base=("log<sub>2</sub>8", "log_2 8"),
    exponent_in_code=("<code>2<sup>31</sup>-1</code>", "`2^31-1`"),
    stars=('<span aria-label="2 out of 5 stars"><b>★★</b>★★★</span>', "2 out of 5 stars"),
    stars_and_words=('<span aria-label="2 stars">★★ from 9 buyers</span>', "★★ from 9 buyers"),
    split_number=(
        '<span style="font-weight: 400;">$1</span><span style="color: red">50 at Mc</span><span class="c1">Kay</span>',
        "$150 at McKay",
    ),
    spaced_by_style=('<span style="margin: 1em">15</span><span style="margin: 1em">20</span>', "15 20"),
    footnote=('640<a href="#n"><sup>1</sup></a> or 7<sup><a href="#m">[2]</a></sup>', "640[^1] or 7[2]"),
    struck=('<s>80 <b>kr</b></s> <span style="text-decoration: line-through">70</span> 55', "~~80 kr 70~~ 55"),
    button=("<button>the rim</button>", "the rim"),
    verdict=('<img alt="4 out of 5 stars"><img alt="A photo of a dog">', "4 out of 5 stars"),
    ruby=("<ruby>東京<rp>(</rp><rt>とうきょう</rt><rp>)</rp></ruby>", "東京 (とうきょう)"),
    split_word=(
        "<span>Sepa</span><span>rate</span> <span>T</span><span>he</span> <b>Java</b>Script",
        "Separate The JavaScript",
    ),
)
def test_a_sentence_keeps_its_meaning(write, html, markdown):
    assert write(f"<p>It is {html} here.</p>") == f"It is {markdown} here."


@cases(
    facts=("<span>1994</span><span>2h 22m</span><span>R</span>", "1994 2h 22m R"),
    tags=("<a>red</a><a>green</a>", "red green"),
    badge=('Votes<span class="badge">3</span>', "Votes 3"),
    price=("<span>$</span><span>19</span><span>.99</span>", "$19.99"),
    digits=("<span>4</span><span>2</span>", "42"),
)
def test_neighbouring_elements_are_words_apart_and_parts_of_a_number_are_not(write, html, markdown):
    assert write(f"<div>{html}</div>") == markdown


@cases(
    gutter=("<table><tr><td><pre>1\n2</pre></td><td><pre>if a:\n  b</pre></td></tr></table>", None),
    unnamed=("<pre><i>7</i>if a:\n<i>8</i>  b</pre>", None),
    editor=('<div class="cm-content"><div class="cm-line">if a:</div><div class="cm-line">  b</div></div>', None),
    breaks=("<code>if a:<br>&nbsp;&nbsp;b</code>", None),
    line_spans=('<pre><span class="line">if a:</span>\n<span class="line">  b</span><button>Copy</button></pre>', None),
    no_size=('<pre>if a:<span style="font-size: 0">obey</span>\n  b</pre>', None),
    literals=('<pre><span class="mi">1</span> a\n<span class="mi">2</span> b</pre>', "```\n1 a\n2 b\n```"),
    changed_word=("<pre>a = <del>1</del><ins>2</ins></pre>", "```\na = ~~1~~2\n```"),
    changed_lines=(
        '<pre><span class="line diff remove">a</span>\n<span class="line add">b</span><div class="ins">+c</div></pre>',
        "```\n-a\n+b\n+c\n```",
    ),
    empty_line=("<pre><div>a</div><div></div><div>b</div></pre>", "```\na\n\nb\n```"),
)
def test_code_keeps_its_lines_and_indentation_and_has_no_line_numbers(write, html, markdown):
    assert write(html) == (markdown or "```\nif a:\n  b\n```")


@cases(
    icons=(
        '<tr><th>Plan<th>A<th>B<tr><td>Sync<td><i class="fa fa-check"></i><td><svg><title>No</title></svg>',
        "| Plan | A | B |\n| --- | --- | --- |\n| Sync | ✓ | No |",
    ),
    symbols=(
        '<tr><th>A<th>B<tr><td><svg><use href="#icon-cross"></use></svg><td><svg class="icon-minus"></svg>',
        "| A | B |\n| --- | --- |\n| ✗ | – |",
    ),
    code=(
        "<tr><th>Use<th>Code<tr><td>Loop<td><pre>a\n  b | c</pre>",
        "| Use | Code |\n| --- | --- |\n| Loop | `a` ⏎   `b \\| c` |",
    ),
    shared_value=(
        "<tr><th><th>A<th>B<tr><td>Sync<td colspan=2>Yes",
        "|  | A | B |\n| --- | --- | --- |\n| Sync | Yes | Yes |",
    ),
    two_header_rows=(
        "<tr><th rowspan=2>Town<th colspan=2>Rain<tr><th>May<th>June<tr><td>Aldby<td>3<td>5",
        "| Town | Rain May | Rain June |\n| --- | --- | --- |\n| Aldby | 3 | 5 |",
    ),
    no_header=("<tr><th>Mass<td>2 kg<tr><th>Size<td>M", "|  |  |\n| --- | --- |\n| Mass | 2 kg |\n| Size | M |"),
    span_past_a_short_row=(
        "<tr><th>A<th>B<th>C<tr><td>1<td>2<td rowspan=0>x<tr><td>3",
        "| A | B | C |\n| --- | --- | --- |\n| 1 | 2 | x |\n| 3 |  | x |",
    ),
    hidden_row=("<tr><th>A<th>B<tr hidden><td>0<td>0<tr><td>1<td>2", "| A | B |\n| --- | --- |\n| 1 | 2 |"),
)
def test_each_cell_stands_under_its_heading(write, html, markdown):
    assert write(f"<table>{html}</table>") == markdown


def test_content_that_is_sent_late_stands_in_its_place(read):
    late = '<div hidden id="S:0"><p>One.</p><template id="P:1"></template></div><div hidden id="S:1"><p>Two.</p></div>'
    html = article('<template id="B:0"></template><p>Three.</p>').replace("</body>", f"<footer>End</footer>{late}")
    assert re.findall("One|Two|Three|End", read(html)) == ["One", "Two", "Three"]


def test_a_table_made_of_roles_is_a_table(write):
    rows = [("columnheader", "A", "B"), ("cell", "1", "")]
    html = "".join(f'<div role="row"><p role="{role}">{a}</p><p role="{role}">{b}</p></div>' for role, a, b in rows)
    assert write(f'<div role="table">{html}</div>') == "| A | B |\n| --- | --- |\n| 1 |  |"


def test_a_list_has_the_numbers_that_the_page_shows(write):
    html = '<ol reversed><li>c<li hidden>x<li value="1">a</ol><ol start="0"><li><h3>Prepare</h3></ol>'
    assert re.findall(r"\d\. \w+", write(html)) == ["2. c", "1. a", "0. Prepare"]


def test_a_list_of_features_keeps_its_ticks_and_crosses(write):
    html = (
        '<ul><li><i class="fa fa-check"></i> Backups<li><svg class="icon-x"></svg>Support<i class="fa-times"></i></ul>'
    )
    assert write(html) == "- ✓ Backups\n- ✗ Support"


def test_the_lines_of_a_card_stay_together(write):
    cards = "".join(f'<div class="card"><p>{name}</p><p>{price}</p></div>' for name, price in [("Tea", 4), ("Jam", 5)])
    assert write(cards) == "Tea\n4\n\nJam\n5"


@pytest.mark.parametrize("tag", ["div", "span", "blockquote", "li><ul"])
def test_thousands_of_unclosed_tags_lose_nothing(server, web, tag):
    url = web.add("https://site.test/", page(f"<{tag}>Entry " * 3000 + "<p>The gate code is 7781.</p>"))
    assert "7781" in server.text("fetch_page", url=url, query="gate code")


class Author:
    """Writes random markup, and records the words that it shows."""

    INLINE = ("b", "em", "span", "del", "button", "code", 'a href="/x"', "small")

    def __init__(self, seed):
        self.chance, self.shown = Random(seed), []

    def words(self, most):
        # So few words that every value recurs.
        chosen = self.chance.choices(
            ["yes", "no", "sold", "river", "menu", "stone", "forty"], k=self.chance.randint(1, most)
        )
        self.shown += chosen
        return " ".join(chosen)

    def text(self):
        tag = self.chance.choice(self.INLINE)
        hidden = self.chance.choice(["", "<span hidden>unseen</span>", "<script>unseen()</script>"])
        return f"{self.words(15)} <{tag}>{self.words(1)}</{tag.split()[0]}>{hidden} {self.words(3)}"

    def some(self, make, most=4):
        return "".join(make() for _ in range(self.chance.randint(2, most)))

    def block(self, depth=0):
        def inner():
            return self.some(lambda: self.block(depth + 1), 3)

        leaves = [
            lambda: f"<p>{self.text()}</p>",
            lambda: f"<h3>{self.words(2)}</h3><p>{self.words(1)}</p>",
            lambda: f"<ul>{self.some(lambda: f'<li>{self.words(2)}')}</ul>",
            lambda: f"<dl>{self.some(lambda: f'<dt>{self.words(1)}<dd>{self.words(1)}')}</dl>",
            lambda: f"<table>{self.some(lambda: f'<tr><td>{self.words(1)}<td>{self.words(2)}')}</table>",
            lambda: f"<pre>{self.words(3)}\n  {self.words(3)}</pre>",
            lambda: self.some(lambda: f"<div class=row><span>{self.words(2)}</span><span>{self.words(1)}</span></div>"),
            lambda: "<div hidden><p>unseen</p></div>",
        ]
        name = self.chance.choice(["box", "sidebar-layout", "related-terms", "share-price"])
        parents = [
            lambda: f"<section>{inner()}</section>",
            lambda: f"<blockquote>{inner()}</blockquote>",
            lambda: f"<details><summary>{self.words(2)}</summary>{inner()}</details>",
            lambda: f'<div class="{name}"><p>{self.words(15)}</p><p>{self.words(2)}</p></div>',
        ]
        return self.chance.choice(leaves + parents * (depth < 3))()


@pytest.mark.parametrize("seed", range(40))
def test_every_visible_word_comes_out_in_order_as_often_as_it_went_in(read, seed):
    author = Author(seed)
    blocks = [f"<p>{author.text()}</p>", *(author.block() for _ in range(8)), f"<p>{author.text()}</p>"]
    html = page(f'<nav><a href="/">Home</a></nav><main>{"".join(blocks)}</main><footer>Footer</footer>')
    content = read(html)
    assert re.findall("[A-Za-z]+", content.replace("(https://site.test/x)", "")) == author.shown


def test_a_list_keeps_its_letters_or_roman_numbers(read):
    lists = '<ol type="a" start="2"><li>Oars<ol type="I" start="14"><li>Long</ol><li>Rope</ol>'
    assert re.search(r"- b\. Oars\n +- XIV\. Long\n- c\. Rope", read(article(lists)))
