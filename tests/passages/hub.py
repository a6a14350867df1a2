"""A stand-in Hugging Face hub, with a tiny cross-encoder that likes only the word "sunrise"."""

import hashlib
import json

import numpy as np
from safetensors.numpy import save

from tests.web import Reply
from websearch_mcp.passages.rerank.source import DEFAULT_MODEL, REVISIONS

REVISION = REVISIONS[DEFAULT_MODEL]
FOLDER = f"https://huggingface.co/{DEFAULT_MODEL}/resolve/{REVISION}/"
WORDS = ["[UNK]", "[CLS]", "[SEP]", "sunrise"]
CONFIG = {
    "model_type": "bert",
    "hidden_size": 4,
    "num_attention_heads": 1,
    "num_hidden_layers": 1,
    "layer_norm_eps": 1e-12,
    "id2label": {"0": "score"},
}
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "normalizer": {"type": "Lowercase"},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {word: number for number, word in enumerate(WORDS)},
    },
}


def weights():
    """Every token attends to all alike, so the first ends up with the share of "sunrise" in its third value."""
    same, nothing, layer = np.eye(4), np.zeros((4, 4)), "bert.encoder.layer.0"
    matrices = {
        f"{layer}.attention.self.query": nothing,
        f"{layer}.attention.self.key": nothing,
        f"{layer}.attention.self.value": np.diag([0, 0, 40, 40]),
        f"{layer}.attention.output.dense": same,
        f"{layer}.intermediate.dense": nothing,
        f"{layer}.output.dense": nothing,
        "bert.pooler.dense": same,
        "classifier": np.array([[0, 0, 20, 0]]),
    }
    found = {
        "bert.embeddings.word_embeddings.weight": np.array([[1, -1, 0, 0]] * 3 + [[0, 0, 1, -1]]),
        "bert.embeddings.position_embeddings.weight": np.zeros((256, 4)),
        "bert.embeddings.token_type_embeddings.weight": np.zeros((2, 4)),
    }
    for name, matrix in matrices.items():
        found |= {f"{name}.weight": matrix, f"{name}.bias": np.zeros(len(matrix))}
    for name in ("bert.embeddings", f"{layer}.attention.output", f"{layer}.output"):
        found |= {f"{name}.LayerNorm.weight": np.ones(4), f"{name}.LayerNorm.bias": np.zeros(4)}
    return save({name: array.astype(np.float32) for name, array in found.items()})


def files():
    texts = {"config.json": CONFIG, "tokenizer.json": TOKENIZER}
    return {name: json.dumps(data).encode() for name, data in texts.items()} | {"model.safetensors": weights()}


def serving(content):
    headers = {"X-Repo-Commit": REVISION, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}
    return Reply(content, type="application/octet-stream", headers=headers)


def add_model(web):
    for name, content in files().items():
        web.add(FOLDER + name, serving(content))
