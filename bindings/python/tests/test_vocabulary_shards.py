import json
import subprocess
import sys

import libsampling as ls


def test_two_shards_draw_the_tokens_of_one_process(torch, example):
    module = example("vocabulary_shards")
    done = subprocess.run(
        [sys.executable, module.__file__], capture_output=True, text=True, timeout=240
    )
    assert done.returncode == 0, done.stderr
    lines = dict(line.split(": ") for line in done.stdout.splitlines() if ": [" in line)
    expected = module.in_one_process(module.EDITS)
    drawn = {name: json.loads(tokens) for name, tokens in lines.items()}
    assert drawn == dict.fromkeys(["shard 0", "shard 1", "one process"], expected)
    assert expected != module.in_one_process({}), "the penalties must matter"
    assert {token < module.N_VOCAB / 2 for token in expected[3:]} == {False, True}


def test_a_shard_with_few_candidates_or_none_is_padded(torch, example):
    module = example("vocabulary_shards")
    editor = ls.Sampler(4, allowed_tokens=[3])
    shards = [module.padded(*editor.candidates([-5, -6], 2, ids=own)) for own in ([0, 1], [2, 3])]
    assert [len(part) for shard in shards for part in shard] == [module.TOP_K] * 4
    ids, logits = map(torch.cat, zip(*shards, strict=True))
    assert ls.Sampler(4, temperature=0).next(logits, ids=ids) == 3
