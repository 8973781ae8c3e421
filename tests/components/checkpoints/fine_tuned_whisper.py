"""Writes the Whisper in argv[2] as training scripts often do: bfloat16, in shards, with no tokenizer.json."""

import shutil
import sys
from pathlib import Path

import ml_dtypes
from safetensors.numpy import load_file, save_file

folder, source = map(Path, sys.argv[1:])
weights = sorted(load_file(source / "model.safetensors").items())
for shard in (1, 2):
    part = {name: array.astype(ml_dtypes.bfloat16) for name, array in weights[shard - 1 :: 2]}
    save_file(part, folder / f"model-0000{shard}-of-00002.safetensors")
for name in ("config.json", "vocab.json", "merges.txt", "added_tokens.json"):
    shutil.copyfile(source / name, folder / name)
