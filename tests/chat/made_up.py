"""Writes the folder of a Llama with made-up weights, in which each character is a token."""

import json

from tokenizers import Tokenizer, decoders, models

FIRST_CHARACTER = 0x20000

LLAMA_3_2_1B = {
    "model_type": "llama",
    "vocab_size": 128256,
    "hidden_size": 2048,
    "intermediate_size": 8192,
    "num_hidden_layers": 16,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "head_dim": 64,
    "max_position_embeddings": 131072,
    "rms_norm_eps": 1e-5,
    "tie_word_embeddings": True,
    "eos_token_id": None,
    "rope_theta": 500000.0,
    "rope_scaling": {
        "rope_type": "llama3",
        "factor": 32.0,
        "low_freq_factor": 1.0,
        "high_freq_factor": 4.0,
        "original_max_position_embeddings": 8192,
    },
}


def text_of(tokens):
    return "".join(chr(FIRST_CHARACTER + token) for token in tokens)


def shapes(config):
    """The shape of each of the model's tensors."""
    width, inner, size = config["hidden_size"], config["intermediate_size"], config["head_dim"]
    queries, keys = size * config["num_attention_heads"], size * config["num_key_value_heads"]
    layer = {
        "input_layernorm": [width],
        "self_attn.q_proj": [queries, width],
        "self_attn.k_proj": [keys, width],
        "self_attn.v_proj": [keys, width],
        "self_attn.o_proj": [width, queries],
        "post_attention_layernorm": [width],
        "mlp.gate_proj": [inner, width],
        "mlp.up_proj": [inner, width],
        "mlp.down_proj": [width, inner],
    }
    modules = {"model.embed_tokens": [config["vocab_size"], width], "model.norm": [width]}
    if not config["tie_word_embeddings"]:
        modules["lm_head"] = [config["vocab_size"], width]
    for number in range(config["num_hidden_layers"]):
        modules |= {f"model.layers.{number}.{name}": shape for name, shape in layer.items()}
    return {f"{name}.weight": shape for name, shape in modules.items()}


def weights(config, normal):
    """`normal` gives an array of a shape, of standard normal numbers."""
    return {
        name: normal(shape) * shape[1] ** -0.5 if len(shape) == 2 else 1 + normal(shape) / 8
        for name, shape in shapes(config).items()
    }


def write_all_but_weights(folder, config):
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    vocabulary = {text_of([token]): token for token in range(config["vocab_size"])}
    tokenizer = Tokenizer(models.BPE(vocabulary, []))
    tokenizer.decoder = decoders.Fuse()
    tokenizer.save(str(folder / "tokenizer.json"))
