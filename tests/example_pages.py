"""Pages written for the README's examples and its picture. The railway and its sites are made up."""

from tests import engines

QUESTION = "Can I take a bike on the night train, and what does it cost?"
PAGES = {
    "https://aldervalley-rail.example/bikes": (
        "Bikes on the Alder Valley night train",
        "2026-03-02",
        "You can take a bike on every night train.",
        """<p>You can take a bike on every night train, in the luggage car behind the sleepers. It has twelve hooks,
        so reserve one with your ticket.</p>
        <table><tr><th>Bike</th><th>Cost, one way</th><th>Reservation</th></tr>
        <tr><td>Standard or electric</td><td>€9</td><td>required</td></tr>
        <tr><td>Folding, in a bag</td><td>free</td><td>not needed</td></tr></table>""",
    ),
    "https://slow-cycling.example/alder-valley": (
        "Touring the Alder Valley by bike and train",
        "2026-07-19",
        "Bike places sell out weeks ahead.",
        """<p>Bike places on the night train sell out weeks ahead in July and August. At the station:</p>
        <ul><li>Bring your bike to car 1 twenty minutes before the train leaves.</li>
        <li>Take the battery of an electric bike into your cabin.</li></ul>""",
    ),
}


def add_example_pages(web):
    hits = []
    for url, (title, date, snippet, body) in PAGES.items():
        head = f'<title>{title}</title><meta property="article:published_time" content="{date}">'
        web.add(url, f"<html><head>{head}</head><body><article>{body}</article></body></html>")
        hits.append(engines.Hit(title, url, snippet))
    web.add(engines.DUCKDUCKGO, engines.duckduckgo(hits))
