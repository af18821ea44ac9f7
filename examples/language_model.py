"""The small chat model that the Python examples run on the CPU."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


class LanguageModel:
    def __init__(self, name: str = NAME) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.network = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        self.n_vocab: int = self.network.config.vocab_size
        self.end_token: int = self.tokenizer.eos_token_id

    def encode(self, question: str) -> list[int]:
        chat = [{"role": "user", "content": question}]
        return list(self.tokenizer.apply_chat_template(chat, add_generation_prompt=True).input_ids)


class Context:
    """The model's cache for one sequence."""

    def __init__(self, model: LanguageModel) -> None:
        self.network = model.network
        self.cache = transformers.DynamicCache(config=model.network.config)

    def feed(self, tokens: Sequence[int], n_rows: int = 1) -> Any:
        """Appends tokens, and returns the logits that follow each of the last n_rows."""
        with torch.no_grad():
            ids = torch.tensor([tokens])
            return self.network(ids, past_key_values=self.cache, logits_to_keep=n_rows).logits[0]

    def rollback(self, n_tokens: int) -> None:
        if n_tokens:
            self.cache.crop(-n_tokens)
