"""A tiny BERT model, in which the words of each topic of `tests.news` lie close together."""

import json

import numpy as np
from safetensors.numpy import save_file

from tests import news

WIDTH = 64
SPANISH = {"trigo": "wheat", "cosecha": "wheat", "cohete": "space"}


def write(folder, seed=0):
    rng = np.random.default_rng(seed)
    centres = {topic: rng.normal(size=WIDTH) for topic in news.TOPICS}
    topics = {word: topic for topic, words in news.TOPICS.items() for word in words.split()} | SPANISH
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *topics]
    words = [
        *np.zeros((4, WIDTH)),
        *(centres[topic] + rng.normal(size=WIDTH) for topic in topics.values()),
    ]
    tensors = {
        "embeddings.word_embeddings.weight": np.array(words),
        "embeddings.token_type_embeddings.weight": np.zeros((2, WIDTH)),
        "embeddings.position_embeddings.weight": 0.01 * rng.normal(size=(128, WIDTH)),
    }
    layer = "encoder.layer.0"
    for name in "embeddings", f"{layer}.attention.output", f"{layer}.output":
        tensors |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    attention = (f"attention.{part}" for part in ("self.query", "self.key", "self.value", "output.dense"))
    for name in *attention, "intermediate.dense", "output.dense":
        tensors[f"{layer}.{name}.weight"] = 0.02 * rng.normal(size=(WIDTH, WIDTH))
        tensors[f"{layer}.{name}.bias"] = np.zeros(WIDTH)
    folder.mkdir(parents=True, exist_ok=True)
    save_file(
        {name: tensor.astype(np.float32) for name, tensor in tensors.items()}, folder / "model.safetensors"
    )
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": len(tokens)}
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config | sizes))
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer(tokens)))
    return folder


def _tokenizer(tokens):
    normalizer = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None, "lowercase": True}
    pieces = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "BertNormalizer", **normalizer},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 3], "cls": ["[CLS]", 2]},
        "model": {"type": "WordPiece", "vocab": {token: id for id, token in enumerate(tokens)}, **pieces},
    }
