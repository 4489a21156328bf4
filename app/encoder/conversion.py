"""Convert a BERT model's safetensors to CTranslate2's int8 format, without torch."""

import json
import shutil
from pathlib import Path

import numpy as np
from ctranslate2.specs import Activation, EmbeddingsMerge, TransformerEncoderModelSpec, TransformerEncoderSpec
from safetensors.numpy import load_file

from app.encoder.model import SENTENCEPIECE_FILE, TOKENIZER_FILE


def _vocabulary(source: Path, size: int) -> list[str]:
    """The tokens by id. Unigram tokenizers store a list with scores, and WordPiece ones a mapping."""
    stored = json.loads((source / TOKENIZER_FILE).read_bytes())["model"]["vocab"]
    tokens = (
        sorted(stored, key=stored.__getitem__) if isinstance(stored, dict) else [token for token, _ in stored]
    )
    return tokens + [f"<unused {id}>" for id in range(len(tokens), size)]


def convert(source: Path, target: Path) -> None:
    """Write all that `SentenceEncoder` loads into the existing folder `target`."""
    config = json.loads((source / "config.json").read_bytes())
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ValueError("config.json does not describe a BERT model with GELU activations")
    tensors = {name.removeprefix("bert."): t for name, t in load_file(source / "model.safetensors").items()}

    def joined(part: str, *names: str) -> np.ndarray:
        arrays = [tensors.pop(f"{name}.{part}") for name in names]
        return (arrays[0] if len(arrays) == 1 else np.concatenate(arrays)).astype(np.float32, copy=False)

    def parameters(*names: str) -> tuple[np.ndarray, np.ndarray]:
        return joined("weight", *names), joined("bias", *names)

    encoder = TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = joined("weight", "embeddings.word_embeddings")
    encoder.embeddings[1].weight = joined("weight", "embeddings.token_type_embeddings")
    encoder.position_encodings.encodings = joined("weight", "embeddings.position_embeddings")
    norms = [(encoder.layernorm_embedding, "embeddings.LayerNorm")]
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        for linear, parts in (
            (attention.linear[0], ["attention.self.query", "attention.self.key", "attention.self.value"]),
            (attention.linear[1], ["attention.output.dense"]),
            (layer.ffn.linear_0, ["intermediate.dense"]),
            (layer.ffn.linear_1, ["output.dense"]),
        ):
            linear.weight, linear.bias = parameters(*(f"{name}.{part}" for part in parts))
        norms.append((attention.layer_norm, f"{name}.attention.output.LayerNorm"))
        norms.append((layer.ffn.layer_norm, f"{name}.output.LayerNorm"))
    for norm, name in norms:
        norm.gamma, norm.beta = parameters(name)

    spec, vocabulary = TransformerEncoderModelSpec(encoder), _vocabulary(source, config["vocab_size"])
    spec.register_vocabulary(vocabulary)
    spec.config.unk_token = "[UNK]" if "[UNK]" in vocabulary else "<unk>"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    tokenizer = SENTENCEPIECE_FILE if (source / SENTENCEPIECE_FILE).exists() else TOKENIZER_FILE
    shutil.copyfile(source / tokenizer, target / tokenizer)
