"""Shards a model's head over two processes, which exchange only their top-k candidates.

Each shard applies the penalties to its own logits, so its candidates are the right ones. A second
sampler, with no penalties, then draws from the union. This is exact if the first cut is top-k
without `keep_ties`.
"""

import os
import tempfile
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch.nn.functional import pad

import libsampling as ls

N_VOCAB, N_SHARDS, N_TOKENS, TOP_K = 32_001, 2, 48, 20
PROMPT = [11, 20_000, 7]
EDITS: ls.Settings = {"repetition_penalty": 1.3, "frequency_penalty": 0.4, "presence_penalty": 0.2}
STAGES: ls.Settings = {"temperature": 0.9, "top_k": TOP_K, "top_p": 0.95, "seed": 42}


class ToyModel:
    """Some tokens' logits, given the last token. Its sums are exact, so sharding changes no bit."""

    def __init__(self, ids: Any) -> None:
        generator = torch.Generator().manual_seed(0)
        self.embeddings = torch.randint(0, 8, (N_VOCAB, 32), generator=generator) / 8
        self.head = torch.randint(-8, 8, (N_VOCAB, 32), generator=generator)[ids] / 8

    def logits(self, token: int) -> Any:
        return self.head @ self.embeddings[token]


def in_one_process(edits: ls.Settings) -> list[int]:
    model, sampler = ToyModel(torch.arange(N_VOCAB)), ls.Sampler(N_VOCAB, **STAGES | edits)
    sampler.prompt(PROMPT)
    tokens = list(PROMPT)
    for _ in range(N_TOKENS):
        tokens.append(sampler.next(model.logits(tokens[-1])))
    return tokens


def padded(ids: Any, logits: Any) -> tuple[Any, Any]:
    """Bans or a mask may leave a shard few candidates, or none. An id of -1 is padding."""
    room = (0, TOP_K - len(ids))
    return pad(torch.tensor(ids), room, value=-1), pad(torch.tensor(logits), room)


def gather(values: Any) -> Any:
    parts = [torch.empty_like(values) for _ in range(dist.get_world_size())]
    dist.all_gather(parts, values)
    return torch.cat(parts)


def in_shards() -> list[int]:
    """Every process has the same seed and candidates, so each draws the token for itself."""
    own_ids = torch.arange(N_VOCAB).tensor_split(dist.get_world_size())[dist.get_rank()]
    model = ToyModel(own_ids)
    editor, drawer = ls.Sampler(N_VOCAB, **EDITS), ls.Sampler(N_VOCAB, **STAGES)
    editor.prompt(PROMPT)
    tokens = list(PROMPT)
    for _ in range(N_TOKENS):
        candidates = editor.candidates(model.logits(tokens[-1]), TOP_K, ids=own_ids)
        ids, logits = map(gather, padded(*candidates))
        tokens.append(drawer.next(logits, ids=ids))
        editor.accept(tokens[-1])
    return tokens


def run_shard(rank: int, meeting_place: str) -> None:
    timeout = timedelta(minutes=2)
    dist.init_process_group("gloo", meeting_place, timeout, world_size=N_SHARDS, rank=rank)
    tokens = in_shards()
    dist.destroy_process_group()
    print(f"shard {rank}: {tokens}\n", end="", flush=True)


def main() -> None:
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    with tempfile.TemporaryDirectory() as folder:
        meeting_place = Path(folder, "store").as_uri()
        torch.multiprocessing.spawn(run_shard, (meeting_place,), N_SHARDS)
    print(f"one process: {in_one_process(EDITS)}")


if __name__ == "__main__":
    main()
