"""Holds the `chat` example to NumPy's logits, and to its promises of builds and errors.

The arguments are the example's executable, and the folder of SmolLM2-135M-Instruct.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

import made_up
import numpy as np
import reference
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

CHAT, SMOL = sys.argv[1], Path(sys.argv[2])
QUESTION = "What is the capital of France?"

# Llama 3.2 in small, with a head of its own for the logits, and rotations that are partly stretched.
TINY = made_up.LLAMA_3_2_1B | {
    "vocab_size": 300,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 1,
    "num_attention_heads": 8,
    "num_key_value_heads": 2,
    "max_position_embeddings": 2000,
    "tie_word_embeddings": False,
}


class Chat(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder, cls.tiny = Path(folder.name), Path(folder.name, "tiny")
        os.environ["CLTENSOR_CACHE"] = str(cls.folder / "cache")
        made_up.write_all_but_weights(cls.tiny, TINY)
        random = np.random.default_rng(1)
        weights = made_up.weights(TINY, lambda shape: random.standard_normal(shape, np.float32))
        shard_of = {name: f"{number % 2}.safetensors" for number, name in enumerate(weights)}
        for shard in set(shard_of.values()):
            save_file({n: w for n, w in weights.items() if shard_of[n] == shard}, cls.tiny / shard)
        index = json.dumps({"weight_map": shard_of})
        (cls.tiny / "model.safetensors.index.json").write_text(index)

    def chat(self, *arguments, status=0, **variables):
        result = subprocess.run(
            [CHAT, *map(str, arguments)], capture_output=True, text=True, env=os.environ | variables
        )
        self.assertEqual(result.returncode, status, result.stderr[-2000:])
        return result

    def answer(self, *arguments, **variables):
        """The result, the answer's tokens, and the logits that each was drawn from."""
        path = self.folder / "logits.safetensors"
        result = self.chat(*arguments, "--logits", path, **variables)
        steps = sorted(load_file(path).items())
        tokens = [int(name.split()[-1]) for name, _ in steps]
        return result, tokens, np.stack([logits for _, logits in steps])

    def tiny_answer(self, prompt, *options, **variables):
        text = made_up.text_of(prompt)
        result, tokens, logits = self.answer(
            self.tiny, text, "--raw", "--weights", "f32", *options, **variables
        )
        expected = reference.logits(self.tiny, prompt + tokens[:-1], "f32")[len(prompt) - 1 :]
        np.testing.assert_allclose(logits, expected, rtol=0, atol=0.001)
        return result, tokens, logits

    def test_each_format_gives_numpys_logits(self):
        tokenizer = Tokenizer.from_file(str(SMOL / "tokenizer.json"))
        turns = f"<|im_start|>user\n{QUESTION}<|im_end|>\n<|im_start|>assistant\n"
        prompt = tokenizer.encode(turns).ids
        for kind, tolerance in [("f32", 0.001), ("q8", 0.001), ("q4", 0.001), ("f16", 0.1)]:
            with self.subTest(kind):
                options = ["--weights", kind, "--temperature", 0, "--tokens", 12]
                result, tokens, logits = self.answer(SMOL, QUESTION, *options)
                expected = reference.logits(SMOL, prompt + tokens[:-1], kind)[len(prompt) - 1 :]
                print(kind, "differs by", np.abs(logits - expected).max(), file=sys.stderr)
                np.testing.assert_allclose(logits, expected, rtol=0, atol=tolerance)
                self.assertEqual(tokens, logits.argmax(1).tolist())
                self.assertEqual(result.stdout, tokenizer.decode(tokens) + "\n")
                self.assertIn("Paris", result.stdout)
                self.assertNotIn(2, tokens[:-1], "the answer goes on after its end")

    def test_a_context_that_grows_to_its_limit_builds_little(self):
        def kernels_and_tokens(count):
            options = ["--tokens", count, "--temperature", 0]
            result, tokens, _ = self.tiny_answer([5] * 20, *options, CLTENSOR_PRINT_KERNELS="1")
            return Counter(re.findall(r"^// (\S+\.rs:\d+:\d+)$", result.stderr, re.MULTILINE)), tokens

        (of_prompt, _), (in_all, tokens) = kernels_and_tokens(1), kernels_and_tokens(5000)
        self.assertEqual(20 + len(tokens) - 1, 2000)
        of_growth = in_all - of_prompt
        self.assertIn(max(of_growth.values()), range(1, 5), of_growth)

    def test_prompts_of_other_lengths_build_nothing(self):
        for number, length in enumerate([20, 33, 47, 60]):
            result, *_ = self.tiny_answer(list(range(length)), "--tokens", 3)
            self.assertTrue(number == 0 or result.stderr.endswith("builds: 0\n"), result.stderr)

    def test_a_prompt_of_two_batches(self):
        self.tiny_answer([token % 300 for token in range(520)], "--tokens", 2)

    def test_frozen_kernels_serve_a_growing_context(self):
        result, *_ = self.tiny_answer([7], "--tokens", 600, "--freeze", CLTENSOR_CACHE="off")
        self.assertTrue(result.stderr.endswith("builds: 0\n"), result.stderr)

    def test_draws_follow_the_top_k_and_top_p_probabilities(self):
        options = ["--tokens", 1500, "--temperature", 0.5, "--top-k", 5, "--top-p", 0.8]
        _, tokens, logits = self.tiny_answer([1], *options, "--seed", 3)
        order = np.argsort(-logits, kind="stable")[:, :5]
        weights = np.exp(np.take_along_axis(logits, order, 1) / 0.5)
        weights *= weights.cumsum(1) - weights < 0.8 * weights.sum(1, keepdims=True)
        chances, drawn = weights / weights.sum(1, keepdims=True), order == np.c_[tokens]
        self.assertTrue(((chances * drawn).sum(1) > 0).all())
        np.testing.assert_allclose(drawn.mean(0), chances.mean(0), rtol=0, atol=0.04)
        self.assertEqual(self.tiny_answer([1], *options, "--seed", 3)[1], tokens)
        self.assertNotEqual(self.tiny_answer([1], *options, "--seed", 4)[1], tokens)

    def test_mistakes_are_named(self):
        folder, prompt = self.folder / "mistaken", made_up.text_of([1])

        def refuses(cause, *arguments, missing=None, **settings):
            shutil.copytree(self.tiny, folder, dirs_exist_ok=True)
            (folder / "config.json").write_text(json.dumps(TINY | settings))
            if missing:
                (folder / missing).unlink()
            result = self.chat(folder, *(arguments or [prompt, "--raw"]), status=1)
            self.assertEqual(result.stdout, "")
            self.assertIn(cause, result.stderr)

        for name in ["config.json", "tokenizer.json", "1.safetensors"]:
            refuses(name, missing=name)
        refuses("model.safetensors", missing="model.safetensors.index.json")
        refuses('`model_type` is "gpt2"', model_type="gpt2")
        refuses("`attention_bias` is true", attention_bias=True)
        refuses('`rope_type` is "yarn"', rope_scaling={"rope_type": "yarn", "factor": 2})
        refuses("8 heads cannot share 0", num_key_value_heads=0)
        refuses("config.json makes it [128, 64]", intermediate_size=128)
        refuses("model.layers.1.", num_hidden_layers=2)
        refuses("2001 tokens, past the model's context of 2000", prompt * 2001, "--raw")
        refuses("give --raw", prompt)
        refuses("--top-p is 0", prompt, "--top-p", 0)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
