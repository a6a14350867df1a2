"""search_documents with real all-MiniLM-L6-v2 embeddings, and qdrant-client's in-memory engine behind a route."""

import re

import onnxruntime
import pytest
from huggingface_hub import hf_hub_download
from qdrant_client import QdrantClient, models
from tokenizers import Tokenizer

from tests.web import as_json

# Downloaded on import, before the fixtures close the network.
MODEL = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
TOKENIZER = Tokenizer.from_file(hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
TOKENIZER.padding = None
COLLECTION = "open-webui_knowledge"
QUESTION = "Can my dog live with me?"
DOCUMENTS = [
    ("flat", "lease.pdf", "Tenants may keep pets, such as cats or puppies, in the apartment."),
    ("flat", "boiler.pdf", "Bleed the radiators each autumn, then top up the pressure to 1.5 bar."),
    ("car", "insurance.pdf", "You can live with a scratch, but report any collision to me within a week."),
    ("car", "service.pdf", "Change the engine oil every 15,000 kilometres."),
    ("knowledge-bases", "description", QUESTION),
]


def embed(text):
    ids = list(TOKENIZER.compile().encode(text).ids)
    given = {"input_ids": [ids], "attention_mask": [[1] * len(ids)], "token_type_ids": [[0] * len(ids)]}
    return MODEL.run(None, given)[0][0].mean(axis=0).tolist()


@pytest.fixture
def documents(serve, web):
    qdrant = QdrantClient(":memory:")
    qdrant.create_collection(COLLECTION, models.VectorParams(size=384, distance=models.Distance.COSINE))
    for number, (tenant, name, text) in enumerate(DOCUMENTS):
        payload = {"tenant_id": tenant, "text": text, "metadata": {"name": name}}
        qdrant.upsert(COLLECTION, [models.PointStruct(id=number, vector=embed(text), payload=payload)])

    def query(request):
        asked = models.QueryRequest.model_validate(request.json)
        return as_json({"result": qdrant.query_batch_points(COLLECTION, [asked])[0].model_dump()})

    web.add(f"{web.url}/collections/{COLLECTION}/points/query", query)
    web.add(
        f"{web.url}/v1/embeddings", lambda request: as_json({"data": [{"embedding": embed(request.json["input"])}]})
    )
    usual = {"QDRANT_URL": web.url, "QDRANT_TENANTS": "all", "EMBEDDING_URL": web.url, "EMBEDDING_MODEL": "mini"}
    return lambda **settings: serve(**usual | settings)


def test_a_passage_that_shares_no_word_with_the_query_comes_first(documents):
    [best] = documents().data("search_documents", query=QUESTION, max_results=1)["results"]
    assert best["file"] == "lease.pdf"
    assert set(re.findall(r"\w+", best["text"].lower())).isdisjoint(re.findall(r"\w+", QUESTION.lower()))


def test_only_the_listed_knowledge_bases_are_searched(documents):
    found = documents(QDRANT_TENANTS="car").data("search_documents", query=QUESTION, max_results=10)["results"]
    assert {passage["file"] for passage in found} == {"insurance.pdf", "service.pdf"}
