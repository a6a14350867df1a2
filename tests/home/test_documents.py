import pytest

from tests.web import as_json

EMBEDDINGS = "http://embed.test/v1/embeddings"
QUERY = "http://qdrant.test/collections/open-webui_knowledge/points/query"
SETTINGS = {"QDRANT_URL": "http://qdrant.test/", "EMBEDDING_URL": "http://embed.test", "EMBEDDING_MODEL": "mini"}


def point(text, name):
    return {"score": 0.5, "payload": {"text": text, "metadata": {"name": name}}}


@pytest.fixture
def documents(serve, web):
    web.add(EMBEDDINGS, as_json({"data": [{"embedding": [0.1, 0.2]}]}))
    points = [point("Descale\nmonthly.", "kettle.pdf"), point("Descale monthly.", "copy.pdf"), {"payload": None}]
    web.add(QUERY, as_json({"result": {"points": points}}))
    return lambda **settings: serve(**SETTINGS | {"QDRANT_TENANTS": "All"} | settings)


def test_passages_come_once_with_their_file_names(documents):
    assert documents().text("search_documents", query="limescale?").split("\n\n")[1:] == [
        "From kettle.pdf: Descale monthly."
    ]


def test_nothing_is_searched_until_the_tenants_are_named(documents, web, caplog):
    assert "set QDRANT_TENANTS and restart" in documents(QDRANT_TENANTS="").error("search_documents", query="why")
    assert web.requests == []
    assert "set QDRANT_TENANTS" in caplog.text


@pytest.mark.parametrize(("tenants", "is_limited"), [("All", False), ("all,car", True)])
def test_only_the_word_all_by_itself_opens_every_knowledge_base(documents, web, tenants, is_limited):
    documents(QDRANT_TENANTS=tenants).text("search_documents", query="why")
    assert ("must" in web.requests[-1].json["filter"]) == is_limited


def test_the_keys_prefix_and_tenants_reach_the_services(documents, web):
    keys = {"EMBEDDING_API_KEY": "e-key", "QDRANT_API_KEY": "q-key", "EMBEDDING_URL": "embed.test/v1/"}
    documents(**keys, EMBEDDING_QUERY_PREFIX="query:", QDRANT_TENANTS="A, b").text("search_documents", query="why")
    embedding, search = web.requests
    assert (embedding.json, embedding.headers["Authorization"]) == (
        {"model": "mini", "input": "query: why"},
        "Bearer e-key",
    )
    assert (search.json["query"], search.json["with_payload"], search.headers["api-key"]) == ([0.1, 0.2], True, "q-key")
    assert search.json["filter"] == {
        "must": [{"key": "tenant_id", "match": {"any": ["A", "b"]}}],
        "must_not": [{"key": "tenant_id", "match": {"value": "knowledge-bases"}}],
    }


@pytest.mark.parametrize(
    ("url", "reply", "words"),
    [
        (
            QUERY,
            as_json({"status": {"error": "Wrong input: Vector dimension error: expected dim: 384, got 2"}}, 400),
            "holds vectors of 384 dimensions, but EMBEDDING_MODEL gives 2",
        ),
        (QUERY, as_json({}, 404), "QDRANT_COLLECTION"),
        (QUERY, as_json({}, 403), "QDRANT_API_KEY"),
        (EMBEDDINGS, as_json({}, 404), "EMBEDDING_MODEL is loaded"),
    ],
)
def test_a_wrong_setting_is_named(documents, web, url, reply, words):
    web.add(url, reply)
    assert words in documents().error("search_documents", query="why")
