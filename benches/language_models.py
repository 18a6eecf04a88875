"""Times the forward passes of pretrained models in Talweg and in transformers, in single precision on all cores.

python benches/language_models.py [MODEL…]
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import torch
import transformers

MODELS = ["distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"]
# As in src/command/bench/language.rs.
ROUNDS = 7
WINDOW = 128
PROMPT_TOKENS = 32
NEW_TOKENS = 4
TITLES = {"reading": "Reading 128 tokens", "writing": "Writing one text", "writing_8_texts": "Writing 8 texts"}


def tokens_per_second(tokens: int, work: Callable[[], object]) -> float:
    """The median over some rounds, after one that warms up."""
    work()
    seconds = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return tokens / statistics.median(seconds)


def writing_speed(model: torch.nn.Module, texts: int) -> float:
    cache = model(torch.arange(PROMPT_TOKENS).repeat(texts, 1), use_cache=True).past_key_values

    def write() -> None:
        for token in range(NEW_TOKENS):
            model(torch.full((texts, 1), token), past_key_values=cache, use_cache=True)

    return tokens_per_second(texts * NEW_TOKENS, write)


def pytorch_speeds(name: str) -> dict[str, float]:
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    window = torch.arange(WINDOW)[None]
    with torch.inference_mode():
        return {
            "reading": tokens_per_second(WINDOW, lambda: model(window, use_cache=False)),
            "writing": writing_speed(model, 1),
            "writing_8_texts": writing_speed(model, 8),
        }


def main() -> None:
    print(f"\n### Tokens a second on {torch.get_num_threads()} threads, beside PyTorch {torch.__version__}\n")
    print("| Model | Work | Talweg | PyTorch | Ratio |\n| --- | --- | --- | --- | --- |")
    for name in sys.argv[1:] or MODELS:
        own = json.loads(subprocess.check_output(["target/release/talweg", "bench", "--checkpoint", name]))
        for key, speed in pytorch_speeds(name).items():
            print(f"| {name} | {TITLES[key]} | {own[key]:.0f} | {speed:.0f} | {own[key] / speed:.2f} |", flush=True)


if __name__ == "__main__":
    main()
