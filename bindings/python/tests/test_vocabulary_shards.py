import json
import subprocess
import sys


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
