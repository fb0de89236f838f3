"""A Llama in NumPy, with the `chat` example's ways of quantizing its weights."""

import json

import ml_dtypes  # noqa: F401 (it teaches NumPy the type of the weights)
import numpy as np
from safetensors.numpy import load_file

BLOCK = 32


def quantized(weights, kind):
    """The weights that a matrix in format `kind` stands for."""
    if kind not in ["q8", "q4"]:
        return weights
    blocks = weights.reshape(-1, BLOCK)
    peaks = np.take_along_axis(blocks, np.abs(blocks).argmax(1)[:, None], 1)
    step, low, high = (1 / 127, -128, 127) if kind == "q8" else (-1 / 8, -8, 7)
    scales = (peaks * np.float32(step)).astype(np.float16).astype(np.float32)
    levels = np.divide(blocks, scales, out=np.zeros_like(blocks), where=scales != 0)
    return (np.rint(levels).clip(low, high) * scales).reshape(weights.shape)


def frequencies(config, size):
    plain = config["rope_theta"] ** (-np.arange(0, size, 2) / size)
    if not (rope := config.get("rope_scaling")):
        return plain
    turns = rope["original_max_position_embeddings"] * plain / (2 * np.pi)
    ends = [rope["low_freq_factor"], rope["high_freq_factor"]]
    return plain * np.interp(turns, ends, [1 / rope["factor"], 1])


def logits(folder, tokens, kind):
    """The logits that follow each of the tokens."""
    config = json.loads((folder / "config.json").read_text())
    model = {}
    for path in folder.glob("*.safetensors"):
        model |= {name.removesuffix(".weight"): w for name, w in load_file(path).items()}
    count, heads, groups = len(tokens), config["num_attention_heads"], config["num_key_value_heads"]
    size = config.get("head_dim", config["hidden_size"] // heads)
    angles = np.arange(count)[:, None] * frequencies(config, size)
    cos, sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)

    def matrix(name):
        return quantized(model[name].astype(np.float32), kind)

    def normalize(x, name):
        mean = (x * x).mean(-1, keepdims=True)
        return x / np.sqrt(mean + config["rms_norm_eps"]) * model[name].astype(np.float32)

    def project(x, name, number):
        split = (x @ matrix(name).T).reshape(count, number, size).transpose(1, 0, 2)
        return split.repeat(heads // number, 0)

    def rotate(x):
        a, b = np.split(x, 2, -1)
        return np.concatenate([a * cos - b * sin, b * cos + a * sin], -1)

    embedding = matrix("model.embed_tokens")
    x = embedding[tokens]
    for layer in (f"model.layers.{number}" for number in range(config["num_hidden_layers"])):
        y = normalize(x, f"{layer}.input_layernorm")
        q, k, v = (
            project(y, f"{layer}.self_attn.{letter}_proj", number)
            for letter, number in zip("qkv", [heads, groups, groups], strict=True)
        )
        scores = rotate(q) @ rotate(k).transpose(0, 2, 1) / np.float32(size**0.5)
        scores = np.where(np.tri(count, dtype=bool), scores, -np.inf)
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (shares / shares.sum(-1, keepdims=True)) @ v
        x = x + mixed.transpose(1, 0, 2).reshape(count, -1) @ matrix(f"{layer}.self_attn.o_proj").T
        y = normalize(x, f"{layer}.post_attention_layernorm")
        gate, up = (y @ matrix(f"{layer}.mlp.{part}_proj").T for part in ["gate", "up"])
        x = x + (gate * (1 + np.tanh(gate / 2)) / 2 * up) @ matrix(f"{layer}.mlp.down_proj").T
    head = embedding if config.get("tie_word_embeddings") else matrix("lm_head")
    return normalize(x, "model.norm") @ head.T
