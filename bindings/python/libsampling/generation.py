"""`generate`, which stands in for transformers' `model.generate`.

transformers still prepares the inputs, the cache and the stopping criteria. Its `custom_generate`
hook then hands over to the loop below, which draws with a sampler for each row.
"""

import warnings
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from transformers.generation import utils

from ._core import SamplingError
from ._generation_rows import Rows
from ._generation_settings import (
    STAGES,
    read_settings,
    refuse_unsupported,
    shared_fields,
    split_arguments,
)
from ._sampler import Sampler

__all__ = ["generate"]

CACHE_FIELD = (
    "cache"
    if "cache" in utils.GenerateDecoderOnlyOutput.__dataclass_fields__
    else "past_key_values"
)


def generate(
    model: Any, inputs: Any = None, generation_config: Any = None, **arguments: Any
) -> Any:
    """Takes the arguments of `model.generate` and returns what it returns.

    Each setting in `libsampling.SETTINGS` is a keyword argument too. `seed` is one number or one
    for each returned sequence, and without it the seed comes from torch's generator. What this
    cannot do, such as beam search, raises a SamplingError that names the argument.
    """
    try:
        return _generate(model, inputs, generation_config, arguments)
    finally:
        # After an error too, or a thread that reads the streamer would wait for ever.
        if arguments.get("streamer") is not None:
            arguments["streamer"].end()


def _generate(model: Any, inputs: Any, config: Any, arguments: dict[str, Any]) -> Any:
    given, arguments = split_arguments(arguments)
    chosen = _chosen(model, config, arguments)
    refuse_unsupported(chosen)
    if not chosen.get("do_sample"):
        _warn_of_unused_stages(given)

    # The hook would lose the tokenizer before transformers builds this criterion.
    tokenizer = arguments.pop("tokenizer", None)
    criteria = list(arguments.get("stopping_criteria") or ())
    if chosen.get("stop_strings") is not None:
        if tokenizer is None:
            raise SamplingError("stop_strings needs the model's tokenizer: pass tokenizer=")
        criteria.append(transformers.StopStringCriteria(tokenizer, chosen["stop_strings"]))
        arguments["stop_strings"] = None
    arguments["stopping_criteria"] = transformers.StoppingCriteriaList(criteria)

    for name, value in shared_fields(chosen).items():
        arguments.setdefault(name, value)

    processors = arguments.get("logits_processor") or ()
    loop = _Loop(given, processors, criteria, arguments.get("streamer"))
    arguments |= {"generation_config": config, "custom_generate": loop}
    result = model.generate(*(() if inputs is None else (inputs,)), **arguments)
    if not loop.has_run:
        raise SamplingError(f"{type(model).__name__}.generate has a decoding loop of its own")
    return result


def _chosen(model: Any, config: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Each option from the arguments, else from the configuration given, else from the model's."""
    chosen = model._extract_generation_mode_kwargs(None, {}, None, None, None)  # synced_gpus
    for source in filter(None, (model.generation_config, config)):
        chosen |= {name: value for name, value in vars(source).items() if value is not None}
    return {**chosen, **arguments}


def _warn_of_unused_stages(given: Mapping[str, Any]) -> None:
    neutral = Sampler(1)
    unused = [
        name
        for name, value in given.items()
        if name in STAGES
        and value not in (None, neutral.get(name))
        and (name, value) != ("temperature", 0)
    ]
    if unused:
        message = f"decoding is greedy, so {', '.join(unused)} had no effect: pass do_sample=True"
        warnings.warn(message, stacklevel=4)


def _prompts(model: Any, input_ids: Any, model_kwargs: Mapping[str, Any]) -> list[Any]:
    """Each row's tokens without its padding."""
    prefix = "decoder_" if model.config.is_encoder_decoder else ""
    mask, length = model_kwargs.get(f"{prefix}attention_mask"), input_ids.shape[1]
    if mask is None or mask.ndim != 2 or mask.shape[1] < length:
        return list(input_ids.cpu())
    # A longer mask also covers a cache or embeddings, which come first.
    mask = mask[:, mask.shape[1] - length :].cpu().bool()
    return [ids[real] for ids, real in zip(input_ids.cpu(), mask, strict=True)]


class _Decoder:
    """Runs the model a token at a time, and keeps what `return_dict_in_generate` asks for."""

    def __init__(self, model: Any, input_ids: Any, config: Any, kwargs: dict[str, Any]) -> None:
        self.model, self.input_ids, self.config, self.kwargs = model, input_ids, config, kwargs
        self.records: dict[str, tuple[Any, ...]] = defaultdict(tuple)

    def wants(self, output: str) -> bool:
        return bool(
            self.config.return_dict_in_generate and getattr(self.config, f"output_{output}")
        )

    def steps(self) -> Generator[Any, None, None]:
        """Yields each step's logits. Append the step's tokens before asking for the next."""
        model, config = self.model, self.config
        forward = model
        if model._valid_auto_compile_criteria(self.kwargs, config):
            forward = model.get_compiled_call(config.compile_config)
        outputs = model._prefill(self.input_ids, config, self.kwargs)
        # Some releases of transformers switch a mixture of experts to another kernel here.
        with getattr(model, "_optimize_model_for_decode", nullcontext)():
            while True:
                self.kwargs = model._update_model_kwargs_for_generation(
                    outputs, self.kwargs, is_encoder_decoder=model.config.is_encoder_decoder
                )
                self._record(outputs)
                yield outputs.logits[:, -1]
                inputs = model.prepare_inputs_for_generation(
                    self.input_ids,
                    next_sequence_length=1 if self.kwargs["use_cache"] else None,
                    **self.kwargs,
                )
                outputs = forward(**inputs, return_dict=True)

    def append(self, tokens: Any) -> None:
        column = tokens[:, None].to(self.input_ids.device)
        self.input_ids = torch.cat([self.input_ids, column], dim=-1)

    def _names(self, *prefixes: str) -> Iterator[tuple[str, str]]:
        for output in filter(self.wants, ("attentions", "hidden_states")):
            yield from ((prefix + output, output) for prefix in prefixes)

    def _record(self, outputs: Any) -> None:
        if self.wants("logits"):
            logits = outputs.logits[:, -1].to(self.input_ids.device, torch.float32, copy=True)
            self.records["logits"] += (logits,)
        prefixes = ("decoder_", "cross_") if self.model.config.is_encoder_decoder else ("",)
        for name, _ in self._names(*prefixes):
            if hasattr(outputs, name):
                self.records[name] += (getattr(outputs, name),)

    def result(self) -> Any:
        if not self.config.return_dict_in_generate:
            return self.input_ids
        caches = (self.kwargs[name] for name in utils.ALL_CACHE_NAMES if name in self.kwargs)
        fields = {
            "sequences": self.input_ids,
            CACHE_FIELD: next(caches, None),
            **self.records,
        }
        if not self.model.config.is_encoder_decoder:
            return utils.GenerateDecoderOnlyOutput(**fields)
        for name, output in self._names("encoder_"):
            fields[name] = self.kwargs["encoder_outputs"].get(output)
        return utils.GenerateEncoderDecoderOutput(**fields)


@dataclass
class _Loop:
    """The decoding loop, with the arguments that transformers does not pass to its hook."""

    given: Mapping[str, Any]
    user_processors: Sequence[Any]
    user_criteria: Sequence[Any]
    streamer: Any
    has_run: bool = False

    def __call__(
        self,
        model: Any,
        input_ids: Any,
        logits_processor: Any,
        stopping_criteria: Any,
        generation_config: Any,
        **model_kwargs: Any,
    ) -> Any:
        self.has_run = True
        config = generation_config
        prompts = _prompts(model, input_ids, model_kwargs)
        decoder = _Decoder(model, input_ids, config, model_kwargs)
        criteria = transformers.StoppingCriteriaList(filter(self._is_needed, stopping_criteria))
        with closing(decoder.steps()) as steps:
            logits = next(steps)
            n_vocab = logits.shape[-1]
            settings = read_settings(config, self.given, n_vocab, input_ids.shape[1])
            if any(type(own) is transformers.EosTokenCriteria for own in self.user_criteria):
                settings["ignore_eos"] = True
            rows = Rows(n_vocab, settings, prompts, logits_processor, self.user_processors)
            live = self._step(decoder, rows, criteria, logits, range(len(prompts)))
            while live:
                live = self._step(decoder, rows, criteria, next(steps), live)
        return decoder.result()

    def _is_needed(self, criterion: Any) -> bool:
        """The samplers watch for end tokens, unless the user brought a criterion for them."""
        return (
            type(criterion) is not transformers.EosTokenCriteria or criterion in self.user_criteria
        )

    def _step(
        self, decoder: _Decoder, rows: Rows, criteria: Any, logits: Any, live: Sequence[int]
    ) -> list[int]:
        """Appends a token to every row, and returns the rows that go on."""
        logits = rows.process(decoder.input_ids, logits, live)
        if decoder.wants("scores"):
            scores = rows.scores(logits, live).to(decoder.input_ids.device)
            renormalize = decoder.config.renormalize_logits
            decoder.records["scores"] += (scores.log_softmax(-1) if renormalize else scores,)

        # With no token to pad with, a finished row repeats its last.
        pad = decoder.config._pad_token_tensor
        drawn = {row: rows.next(logits, row) for row in live}
        tokens = torch.tensor(
            [
                drawn[row]
                if row in drawn
                else int(decoder.input_ids[row, -1] if pad is None else pad)
                for row in range(len(logits))
            ]
        )
        decoder.append(tokens)
        if self.streamer is not None:
            self.streamer.put(tokens)
        done = criteria(decoder.input_ids, decoder.records.get("scores")).tolist()
        return [row for row in live if not done[row] and not rows.has_ended(row)]
