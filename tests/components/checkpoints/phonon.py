"""Writes a Phonon of under 1 MB, with random weights, into the given folder."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import ptts

CONFIG = {
    "lsd_decode_steps": 1,
    "eos_threshold": 1e9,
    "flow_lm": {
        "d_model": 64,
        "num_heads": 2,
        "num_layers": 1,
        "dim_feedforward": 128,
        "max_period": 10000.0,
        "n_bins": 32,
        "lut_dim": 64,
        "flow_dim": 32,
        "flow_depth": 1,
        "ldim": 32,
    },
    "mimi": {
        "channels": 1,
        "sample_rate": 24000,
        "frame_rate": 12.5,
        "dimension": 32,
        "quantizer_dimension": 32,
        "quantizer_output_dimension": 32,
        "n_filters": 4,
        "n_residual_layers": 1,
        "ratios": [6, 5, 4],
        "kernel_size": 7,
        "last_kernel_size": 3,
        "residual_kernel_size": 3,
        "dilation_base": 2,
        "compress": 2,
        "transformer_d_model": 32,
        "transformer_num_heads": 2,
        "transformer_num_layers": 1,
        "transformer_layer_scale": 0.01,
        "transformer_context": 250,
        "transformer_max_period": 10000.0,
        "transformer_dim_feedforward": 64,
        "downsample_channel_wise": False,
    },
}
# Speech lasts in proportion to the tokens, so any text is made one unknown token.
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "model": {"type": "BPE", "vocab": {"<unk>": 0}, "merges": [], "unk_token": "<unk>", "fuse_unk": True},
}


def save_random(path, shapes):
    """The safetensors format: a length, a JSON header and the raw values."""
    random, header, values = np.random.default_rng(0), {}, b""
    for name, shape in shapes.items():
        tensor = random.normal(0, 0.1, shape).astype("<f4").tobytes()
        header[name] = {
            "dtype": "F32",
            "shape": shape,
            "data_offsets": [len(values), len(values) + len(tensor)],
        }
        values += tensor
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    path.write_bytes(len(text).to_bytes(8, "little") + text + values)


folder = Path(sys.argv[1])
(folder / "config.json").write_text(json.dumps(CONFIG))
(folder / "tokenizer.json").write_text(json.dumps(TOKENIZER))
save_random(folder / "default-voice.safetensors", {"emb": [1, 8, 64]})

# The loader's complaints name each tensor that it wants, and then its shape.
shapes = {}
while True:
    save_random(folder / "model.safetensors", shapes)
    try:
        ptts.TTS(str(folder), lang="en", device="cpu")
        break
    except (RuntimeError, LookupError) as error:
        wanted = re.search(r"tensor '(.+?)'(?: not found|: expected (\[.*?\]))", str(error))
        if not wanted or shapes.get(wanted[1]) == (shape := json.loads(wanted[2] or "[1]")):
            raise
        shapes[wanted[1]] = shape
