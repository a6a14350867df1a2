"""Small imitations of the routes that the files in `pages/sites/` use."""

from tests.web import Reply, as_json

STACK, ALGOLIA = "https://api.stackexchange.com/2.3/", "https://hn.algolia.com/api/v1/items/"
RAW, ARXIV, YOUTUBE = "https://raw.githubusercontent.com/", "https://arxiv.org/abs/", "https://www.youtube.com/"
PLAYER, CAPTIONS = f"{YOUTUBE}youtubei/", f"{YOUTUBE}api/timedtext"
LFS = "https://media.githubusercontent.com/media/"
HOSTS = [url.split("/")[2] for url in (STACK, ALGOLIA, RAW, LFS, ARXIV, YOUTUBE)]

QUESTION = {"question_id": 7, "title": "Is a &lt; b?", "body": "<p>Why?</p>", "score": 3, "answer_count": 3}
ANSWERS = [
    {
        "question_id": 7,
        "answer_id": 71,
        "body": "<h1>So</h1><pre>a &lt; b</pre>",
        "score": 9,
        "owner": {"display_name": "J&#246;"},
    },
    {
        "question_id": 7,
        "answer_id": 72,
        "body": "<p>Yes.</p>",
        "score": 2,
        "is_accepted": True,
        "creation_date": 1709632800,
    },
]
STORY = {
    "id": 1,
    "title": "Tides",
    "author": "ann",
    "points": 12,
    "url": "https://site.test/tides",
    "children": [
        {"author": "bob", "text": "First.<p>More.", "children": [{"author": "cy", "text": "No."}]},
        {"author": None, "text": None},
        {"author": "di", "text": "Last."},
    ],
}
PAPER = """<meta name="citation_title" content="On tides"><meta name="citation_author" content="Ann, A.">
<meta name="citation_author" content="Bob, B."><meta name="citation_date" content="2024/03/05">
<meta name="citation_abstract" content="They rise."><a id="latexml-download-link" href="/html/2403.01234v1">HTML</a>"""
DETAILS = {"title": "Tides", "author": "Harbour TV", "shortDescription": "# All of it", "lengthSeconds": "3700"}
TRANSCRIPT = (
    '<transcript><text start="0">It&amp;#39;s high.</text><text start="5">Then low.</text>'
    '<text start="3650">Bye.</text></transcript>'
)


def track(language, **more):
    name = {"runs": [{"text": language}]}
    return {
        "baseUrl": f"{CAPTIONS}?lang={language}&kind={more.get('kind', '')}",
        "languageCode": language,
        "name": name,
    } | more


def player(tracks=(), status="OK", reason="", **more):
    captions = {"captions": {"playerCaptionsTracklistRenderer": {"captionTracks": tracks, **more}}} if tracks else {}
    return as_json({"playabilityStatus": {"status": status, "reason": reason}, "videoDetails": DETAILS} | captions)


def stack_exchange(request):
    if "/answers/" in request.target:
        return as_json({"items": [ANSWERS[0]]})
    return as_json({"items": ANSWERS if "/answers?" in request.target else [QUESTION]})


def add_all(web):
    web.add(STACK, stack_exchange)
    web.add(ALGOLIA, as_json(STORY))
    web.add(RAW, Reply("# Tides\nprint(1)", type="text/plain"))
    web.add(ARXIV, PAPER)
    web.add(f"{YOUTUBE}watch", '<script>{"INNERTUBE_API_KEY": "key"}</script>')
    web.add(PLAYER, player([track("en")]))
    web.add(CAPTIONS, Reply(TRANSCRIPT, type="text/xml"))
