"""Writes random one-layer graphs with the inputs and outputs of a Parakeet export."""

import json
import string
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser

TOKENS = [*(f"▁{letter}" for letter in string.ascii_lowercase), "<blk>"]
DURATIONS = 5
ENCODER = """
encoder (float[1, 128, T] audio_signal, int64[1] length)
    => (float[1, 16, S] outputs, int64[1] encoded_lengths) {
    outputs = Conv <strides = [8]> (audio_signal, weight)
    eight = Constant <value_int = 8> ()
    encoded_lengths = Div (length, eight)
}"""
JOINT = """
joint (float[1, 16, 1] encoder_outputs, int32[1, 1] targets, int32[1] target_length,
       float[2, 1, 8] input_states_1, float[2, 1, 8] input_states_2)
    => (float[1, V, 1] outputs, float[2, 1, 8] output_states_1, float[2, 1, 8] output_states_2) {
    outputs = Conv (encoder_outputs, weight)
    output_states_1 = Identity (input_states_1)
    output_states_2 = Identity (input_states_2)
}"""

folder = Path(sys.argv[1])
random = np.random.default_rng(0)
for name, graph, shape in [
    ("encoder", ENCODER, (16, 128, 1)),
    ("decoder_joint", JOINT, (len(TOKENS) + DURATIONS, 16, 1)),
]:
    model = parser.parse_model('<ir_version: 9, opset_import: ["": 17]>' + graph)
    model.graph.initializer.append(numpy_helper.from_array(random.normal(size=shape).astype("f"), "weight"))
    for variant in ("", ".int8"):
        onnx.save(model, folder / f"{name}-model{variant}.onnx")
(folder / "vocab.txt").write_text(
    "".join(f"{token} {index}\n" for index, token in enumerate(TOKENS)), "utf-8"
)
(folder / "config.json").write_text(json.dumps({"features_size": 128, "subsampling_factor": 8}))
