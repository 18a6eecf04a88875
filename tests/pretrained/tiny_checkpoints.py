"""Makes tests/reference/checkpoints: a tiny model of each kind, with random weights and a tokenizer of its style."""

import shutil
from pathlib import Path

import torch
import transformers
from reference import TEXTS, write_reference
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

FOLDER = Path(__file__).parent.parent / "reference" / "checkpoints"
VOCABULARY = 300
CONTEXT = 24
QWEN_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def byte_level(special, first_split=None, normalizer=None):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizer
    steps = [pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=normalizer is None)]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([first_split, *steps]) if first_split else steps[0]
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=VOCABULARY, special_tokens=special, initial_alphabet=alphabet)
    tokenizer.train_from_iterator(TEXTS, trainer)
    return tokenizer


def sentencepiece():
    """As Llama 2 and Mistral have it: ▁ for a space, bytes for unknown characters, and <s> before each text."""
    merges = [("▁", "a"), ("l", "l"), ("m", "e"), ("▁", "me"), ("a", "ll"), ("t", "h"), ("▁", "th"), ("▁th", "e")]
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *"▁abcdefghijklmnopqrstuvwxyz"]
    vocabulary = {token: index for index, token in enumerate(tokens + ["".join(merge) for merge in merges])}
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True))
    tokenizer.add_special_tokens(tokens[:3])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    tokenizer.decoder = decoders.Sequence(steps)
    return tokenizer


def save(name, config, tokenizer, dtype, **options):
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    with torch.no_grad():
        for parameter_name, parameter in model.named_parameters():
            is_gain = parameter.dim() == 1 and parameter_name.endswith("weight")
            parameter.normal_(float(is_gain), 0.3)
    folder = FOLDER / name
    shutil.rmtree(folder, ignore_errors=True)
    model.to(dtype).save_pretrained(folder, **options)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    write_reference(folder, folder)


def main():
    ends = {"vocab_size": VOCABULARY, "bos_token_id": 0, "eos_token_id": 0}
    sizes = {
        **ends,
        "hidden_size": 24,
        "intermediate_size": 20,
        "num_hidden_layers": 2,
        "num_attention_heads": 6,
        "num_key_value_heads": 2,
        "max_position_embeddings": CONTEXT,
    }
    llama3 = {"rope_type": "llama3", "rope_theta": 50.0, "factor": 8.0, "original_max_position_embeddings": 16}
    llama3 |= {"low_freq_factor": 0.5, "high_freq_factor": 2.0}
    gpt2_tokens = byte_level(["<|endoftext|>"])
    smol_tokens = byte_level(["<|im_end|>"], pre_tokenizers.Digits(individual_digits=True))
    qwen_tokens = byte_level(["<|im_end|>"], pre_tokenizers.Split(Regex(QWEN_PATTERN), "isolated"), normalizers.NFC())

    config = transformers.GPT2Config(**ends, n_embd=16, n_layer=2, n_head=4, n_inner=20, n_positions=CONTEXT)
    save("gpt2", config, gpt2_tokens, torch.float32)
    config = transformers.LlamaConfig(**sizes, tie_word_embeddings=True)
    save("llama", config, smol_tokens, torch.bfloat16)
    config = transformers.LlamaConfig(**sizes, head_dim=8, rope_parameters=llama3, attention_bias=True, mlp_bias=True)
    save("llama3", config, gpt2_tokens, torch.bfloat16)
    config = transformers.MistralConfig(**sizes, head_dim=4, sliding_window=20, rms_norm_eps=0.01)
    save("mistral", config, sentencepiece(), torch.float16, max_shard_size=20_000)
    linear = {"rope_type": "linear", "rope_theta": 100.0, "factor": 2.0}
    config = transformers.Qwen2Config(**sizes, tie_word_embeddings=True, rope_parameters=linear)
    save("qwen2", config, qwen_tokens, torch.bfloat16)


if __name__ == "__main__":
    main()
