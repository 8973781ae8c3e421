"""Writes a Parakeet of under 1 MB, with random weights, into the given folder."""

import json
import string
import sys
from pathlib import Path

import mlx.core as mx
from parakeet_mlx.utils import from_config

VOCABULARY = [*string.ascii_lowercase, *(f"▁{letter}" for letter in string.ascii_lowercase)]
DURATIONS = [0, 1, 2, 3, 4]
CONFIG = {
    "target": "nemo.collections.asr.models.rnnt_bpe_models.EncDecRNNTBPEModel",
    "model_defaults": {"tdt_durations": DURATIONS},
    "preprocessor": {
        "sample_rate": 16000,
        "normalize": "per_feature",
        "window_size": 0.025,
        "window_stride": 0.01,
        "window": "hann",
        "features": 128,
        "n_fft": 512,
        "dither": 0.0,
    },
    "encoder": {
        "feat_in": 128,
        "n_layers": 2,
        "d_model": 64,
        "n_heads": 2,
        "ff_expansion_factor": 4,
        "subsampling_factor": 8,
        "self_attention_model": "rel_pos",
        "subsampling": "dw_striding",
        "conv_kernel_size": 9,
        "subsampling_conv_channels": 16,
        "pos_emb_max_len": 512,
    },
    "decoder": {
        "blank_as_pad": True,
        "vocab_size": len(VOCABULARY),
        "prednet": {"pred_hidden": 32, "pred_rnn_layers": 1},
    },
    "joint": {
        "num_classes": len(VOCABULARY),
        "vocabulary": VOCABULARY,
        "num_extra_outputs": len(DURATIONS),
        "jointnet": {"joint_hidden": 32, "activation": "relu", "encoder_hidden": 64, "pred_hidden": 32},
    },
    "decoding": {"model_type": "tdt", "durations": DURATIONS, "greedy": {"max_symbols": 10}},
}

folder = Path(sys.argv[1])
mx.random.seed(0)
model = from_config(CONFIG)
# Always the longest step, so that transcripts stay short.
last = model.joint.joint_net[-1]
last.bias[-1] = 100
model.save_weights(str(folder / "model.safetensors"))
(folder / "config.json").write_text(json.dumps(CONFIG))
