"""Writes what transformers makes of a checkpoint: `python reference.py MODEL FOLDER [TEXT_FILE]`."""

import json
import sys
from pathlib import Path

import torch
import transformers

TEXTS = [
    "Call me Ishmael. In 1851 I'll pay 12345.67, DON'T ask",
    "a  b\n\n\tc   ",
    " naïve nai\u0308ve 你好 🙂½ कि 's\r\n",
    "def f(x):\n    return x**2  # <|endoftext|> and <|im_end|><s>",
    "",
]


def perplexity(model, tokenizer, text, window):
    """Over consecutive windows, each of which begins as a text does."""
    prefix = tokenizer("")["input_ids"]
    ids = tokenizer(text, add_special_tokens=False)["input_ids"]
    length = window - len(prefix)
    windows = torch.tensor([prefix + ids[start : start + length] for start in range(0, len(ids) - length + 1, length)])
    return model(windows, labels=windows).loss.exp().item()


@torch.no_grad()
def write_reference(source, folder, text=None):
    model, loading = transformers.AutoModelForCausalLM.from_pretrained(
        source, dtype=torch.float32, output_loading_info=True
    )
    assert not loading["missing_keys"] and not loading["mismatched_keys"], loading
    # The class of a family may put its usual steps in place of those in the file.
    is_whole = (Path(source) / "tokenizer_config.json").exists()
    loader = transformers.AutoTokenizer if is_whole else transformers.PreTrainedTokenizerFast
    tokenizer = loader.from_pretrained(source)
    context = getattr(model.config, "sliding_window", None) or model.config.max_position_embeddings
    window = min(context, 128)

    ids = tokenizer(" ".join(TEXTS) * 4)["input_ids"][:window]
    reference = {
        "source": f"transformers {transformers.__version__}, by tests/pretrained/reference.py",
        "texts": [{"text": text, "ids": tokenizer(text)["input_ids"]} for text in TEXTS],
        "ids": ids,
        "perplexity": text and perplexity(model, tokenizer, text, window),
    }
    (folder / "reference.json").write_text(json.dumps(reference) + "\n")
    (folder / "logits.f32").write_bytes(model(torch.tensor([ids])).logits.numpy().astype("<f4").tobytes())


if __name__ == "__main__":
    write_reference(sys.argv[1], Path(sys.argv[2]), *(Path(file).read_text() for file in sys.argv[3:]))
