"""Times the `chat` example beside `transformers` on NVIDIA's GPU, and compares their logits.

The arguments are the example's executable, and perhaps a folder to keep the model in.

The model has the shape of Llama-3.2-1B and made-up weights,
and both sides run it in f16. PyTorch's token is one replay of a CUDA graph and a wait for its
result. The graph is of a lean version of the network, with fewer kernels than `transformers` has.
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import made_up
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional
from transformers import LlamaForCausalLM

CHAT = sys.argv[1]
CONFIG = made_up.LLAMA_3_2_1B
SHORT, LONG, TOKENS = 32, 512, 64


def milliseconds(work, runs):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def ours(folder, prompt, kind, *options):
    """The milliseconds of the prompt and of each later token, in the last of several answers."""
    text = made_up.text_of(prompt)
    command = [CHAT, folder, text, "--raw", "--temperature", "0", "--weights", kind, "--runs", "4"]
    errors = subprocess.run([*command, *options], capture_output=True, text=True).stderr
    times = re.findall(r"in ([\d.]+) ms; answer: \d+ tokens, ([\d.]+) ms each", errors)
    if not times:
        sys.exit(errors)
    return [float(each) for each in times[-1]]


def graph_token(weights):
    """The milliseconds of one token at position SHORT, with projections joined as they are in `chat`."""
    heads, groups, size = (CONFIG[key] for key in ["num_attention_heads", "num_key_value_heads", "head_dim"])
    half = {"device": "cuda", "dtype": torch.float16}
    token, cos, sin = torch.tensor([1], device="cuda"), torch.rand(size, **half), torch.rand(size, **half)

    def layer_weights(number):
        def joined(*names):
            return torch.cat([weights[f"model.layers.{number}.{name}.weight"] for name in names])

        return [
            joined("input_layernorm"),
            joined(*(f"self_attn.{letter}_proj" for letter in "qkv")),
            joined("self_attn.o_proj"),
            joined("post_attention_layernorm"),
            joined("mlp.gate_proj", "mlp.up_proj"),
            joined("mlp.down_proj"),
            torch.zeros(2, 1, groups, SHORT + TOKENS // 2, size, **half),
        ]

    def normalize(x, gains):
        return functional.rms_norm(x, gains.shape, gains, CONFIG["rms_norm_eps"])

    layers = [layer_weights(number) for number in range(CONFIG["num_hidden_layers"])]
    embedding = weights["model.embed_tokens.weight"]

    def step():
        x = embedding[token]
        for first_norm, to_heads, from_heads, second_norm, gate_and_up, down, cache in layers:
            every = functional.linear(normalize(x, first_norm), to_heads).view(-1, size)
            turned = every[: heads + groups]
            turned.copy_(torch.addcmul(turned * cos, turned.roll(size // 2, 1), sin))
            cache[:, 0, :, SHORT] = every[heads:].view(2, groups, size)
            queries = every[:heads].view(1, heads, 1, size)
            mixed = functional.scaled_dot_product_attention(queries, cache[0], cache[1], enable_gqa=True)
            x.addmm_(mixed.reshape(1, -1), from_heads.T)
            gate, up = functional.linear(normalize(x, second_norm), gate_and_up).chunk(2, 1)
            x.addmm_(functional.silu(gate) * up, down.T)
        return functional.linear(normalize(x, weights["model.norm.weight"]), embedding).argmax()

    step()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        best = step()
    return milliseconds(lambda: (graph.replay(), best.item()), TOKENS)


@torch.inference_mode()
def race(folder):
    torch.manual_seed(1)
    weights = made_up.weights(CONFIG, lambda shape: torch.randn(shape, device="cuda").half())
    made_up.write_all_but_weights(folder, CONFIG)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    prompt = torch.randint(CONFIG["vocab_size"], [1, LONG], device="cuda")
    print(torch.cuda.get_device_name())

    for kind in ["f16", "q4"]:
        _, token = ours(folder, prompt[0, :SHORT].tolist(), kind, "--tokens", str(TOKENS))
        print(f"a token in {kind}: {token:.3f} ms")
    print(f"a token in PyTorch's CUDA graph: {graph_token(weights):.3f} ms")

    path = folder / "logits.safetensors"
    own_prompt, _ = ours(folder, prompt[0].tolist(), "f16", "--tokens", "4", "--logits", path)
    print(f"a prompt of {LONG}: {own_prompt:.2f} ms")
    model = LlamaForCausalLM.from_pretrained(folder, dtype=torch.float16).cuda()
    eager = milliseconds(lambda: model(prompt, logits_to_keep=1).logits.argmax().item(), 9)
    print(f"the same in eager PyTorch: {eager:.2f} ms")

    steps = sorted(load_file(path).items())
    answer = torch.tensor([[int(name.split()[-1]) for name, _ in steps[:-1]]], device="cuda")
    expected = model(torch.cat([prompt, answer], 1), logits_to_keep=4).logits[0].float().cpu()
    difference = (torch.stack([logits for _, logits in steps]) - expected).abs().max()
    print(f"logits of up to {expected.abs().max():.2f} differ by at most {difference:.4f}")
    assert difference < 0.05


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        race(Path(sys.argv[2] if len(sys.argv) > 2 else temporary))
