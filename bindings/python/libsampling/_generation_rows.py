"""Draws the next token of each row of a `generate` call."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from ._core import SamplingError
from ._generation_settings import REPLACED
from ._sampler import Sampler
from ._values import UINT64_MAX

# transformers runs these before its penalties. Our edits must not meet a NaN either.
BEFORE_EDITS = (
    transformers.UnbatchedClassifierFreeGuidanceLogitsProcessor,
    transformers.EncoderRepetitionPenaltyLogitsProcessor,
    transformers.InfNanRemoveLogitsProcessor,
)

# The settings that change logits before any stage.
EDITS = (
    "logit_bias",
    "sequence_bias",
    "repetition_penalty",
    "frequency_penalty",
    "presence_penalty",
    "dry_multiplier",
    "no_repeat_ngram_size",
    "banned_tokens",
    "banned_sequences",
    "allowed_tokens",
    "min_tokens",
    "thinking_budget",
    "ignore_eos_bans",
)


def _seeded_samplers(n_vocab: int, settings: Mapping[str, Any], n_rows: int) -> list[Sampler]:
    settings = dict(settings)
    seed = settings.pop("seed", None)
    template = Sampler(n_vocab, **settings)
    if np.ndim(seed) > 0:
        if len(seed) != n_rows:
            raise SamplingError(f"seed has {len(seed)} entries for {n_rows} returned sequences")
        samplers = [template.clone() for _ in seed]
        for sampler, own in zip(samplers, seed, strict=True):
            sampler.set(seed=own)
        return samplers
    if seed is not None:
        template.set(seed=seed)
    elif settings.get("temperature") != 0:
        # From torch's generator, so that torch.manual_seed repeats the output.
        template.set(seed=int(torch.randint(2**63 - 1, ())))
    samplers = [template.clone() for _ in range(n_rows)]
    for row, sampler in enumerate(samplers):
        sampler.set(stream=(template.stream + row) & UINT64_MAX)
    return samplers


def _without_edits(sampler: Sampler) -> Sampler:
    neutral, plain = Sampler(sampler.n_vocab), sampler.clone()
    plain.set(**{name: neutral.get(name) for name in EDITS})
    return plain


def _scores(sampler: Sampler, logits: Any) -> NDArray[np.float32]:
    """What transformers calls scores: logits whose softmax is the distribution drawn from."""
    edited, _, temperature = sampler.explain(logits)
    if temperature == 0:
        return edited
    ids, probs = sampler.distribution(logits)
    scores = np.full_like(edited, -np.inf)
    with np.errstate(divide="ignore"):
        scores[ids] = np.log(probs) if sampler.adaptive_target >= 0 else edited[ids] / temperature
    return scores


class Rows:
    """A sampler for each row, and those of transformers' processors that no sampler replaces."""

    def __init__(
        self,
        n_vocab: int,
        settings: Mapping[str, Any],
        prompts: Sequence[Any],
        processors: Sequence[Any],
        user_processors: Sequence[Any],
    ) -> None:
        self.before = transformers.LogitsProcessorList()
        self.after = transformers.LogitsProcessorList()
        settings = dict(settings)
        for processor in processors:
            kind = type(processor)
            if any(processor is own for own in user_processors):
                self.after.append(processor)
                # As in transformers, the user's own edit takes the place of one of its kind.
                if REPLACED.get(kind) in EDITS:
                    settings.pop(REPLACED[kind], None)
            elif kind in BEFORE_EDITS:
                self.before.append(processor)
            elif kind not in REPLACED and kind is not transformers.LogitNormalization:
                self.after.append(processor)

        self.samplers = _seeded_samplers(n_vocab, settings, len(prompts))
        for sampler, prompt in zip(self.samplers, prompts, strict=True):
            sampler.prompt(prompt[prompt < n_vocab])  # an image's placeholder may have no logit

        # Processors run between the edits and the stages, so then each half needs a sampler.
        self.editors: list[Sampler] = []
        if self.after:
            plain = list(map(_without_edits, self.samplers))
            if any(plain[0].get(name) != self.samplers[0].get(name) for name in EDITS):
                self.editors, self.samplers = self.samplers, plain

    def process(self, input_ids: Any, logits: Any, live: Sequence[int]) -> Any:
        """The logits to draw from, on the CPU. With no processor they are not even copied."""
        if self.before or self.after:
            logits = logits.to(input_ids.device, torch.float32, copy=True)
            logits = self.before(input_ids, logits)
            for row in live if self.editors else ():
                logits[row] = torch.from_numpy(self.editors[row].explain(logits[row].cpu()).logits)
            logits = self.after(input_ids, logits)
        return logits.cpu()

    def scores(self, logits: Any, live: Sequence[int]) -> Any:
        scores = logits.to(torch.float32, copy=True)
        for row in live:
            scores[row] = torch.from_numpy(_scores(self.samplers[row], logits[row]))
        return scores

    def next(self, logits: Any, row: int) -> int:
        token = self.samplers[row].next(logits[row])
        if self.editors:
            self.editors[row].accept(token)
        return token

    def has_ended(self, row: int) -> bool:
        return self.samplers[row].finish_reason() is not None
