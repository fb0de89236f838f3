"""Times the `chat` example beside `transformers` on NVIDIA's GPU, and compares their logits.

The arguments are the example's executable, and perhaps a folder to keep the model in.

The model has the shape of Llama-3.2-1B and made-up weights,
and both sides run it in f16. PyTorch's token is one replay of a CUDA graph and a wait for its result.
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
from transformers import LlamaConfig, LlamaForCausalLM, StaticCache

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


def graph_token(model, prompt):
    """The milliseconds of a token that follows the prompt."""
    cache = StaticCache(config=model.config, max_cache_len=128)
    model(prompt, past_key_values=cache)
    token, position = prompt[:, -1:].clone(), torch.tensor([prompt.shape[1]], device="cuda")
    mask = (torch.arange(128, device="cuda") <= position).view(1, 1, 1, -1)

    def step():
        output = model(token, mask, position[None], past_key_values=cache, cache_position=position)
        return output.logits[0, -1].argmax()

    step()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        best = step()
    return milliseconds(lambda: (graph.replay(), best.item()), TOKENS)


@torch.inference_mode()
def race(folder):
    torch.manual_seed(1)
    weights = made_up.weights(CONFIG, lambda shape: torch.randn(shape, device="cuda").half())
    made_up.write_all_but_weights(folder, CONFIG)
    save_file(weights, folder / "model.safetensors")
    with torch.device("cuda"):
        model = LlamaForCausalLM(LlamaConfig.from_pretrained(folder)).eval()
    rotary = model.model.rotary_emb.inv_freq.clone()
    model.half().load_state_dict(weights, strict=False)
    model.model.rotary_emb.inv_freq = rotary
    prompt = torch.randint(CONFIG["vocab_size"], [1, LONG], device="cuda")
    print(torch.cuda.get_device_name())

    path = folder / "logits.safetensors"
    own_prompt, _ = ours(folder, prompt[0].tolist(), "f16", "--tokens", "4", "--logits", path)
    steps = sorted(load_file(path).items())
    answer = torch.tensor([[int(name.split()[-1]) for name, _ in steps[:-1]]], device="cuda")
    expected = model(torch.cat([prompt, answer], 1), logits_to_keep=4).logits[0].float().cpu()
    difference = (torch.stack([logits for _, logits in steps]) - expected).abs().max()
    print(f"logits of up to {expected.abs().max():.2f} differ by at most {difference:.4f}")
    eager = milliseconds(lambda: model(prompt, logits_to_keep=1).logits.argmax().item(), 9)
    print(f"a prompt of {LONG}: {own_prompt:.2f} ms, and {eager:.2f} in eager PyTorch")

    for kind in ["f16", "q4"]:
        _, token = ours(folder, prompt[0, :SHORT].tolist(), kind, "--tokens", str(TOKENS))
        print(f"a token in {kind}: {token:.3f} ms")
    print(f"a token in PyTorch's CUDA graph: {graph_token(model, prompt[:, :SHORT]):.3f} ms")
    assert difference < 0.05


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        race(Path(sys.argv[2] if len(sys.argv) > 2 else temporary))
