"""Writes a Chatterbox with random weights into the given folder. Its size is fixed: 3 GB."""

import string
import sys
from pathlib import Path

import numpy as np
import soundfile
import torch
from chatterbox.models.s3gen import S3Gen
from chatterbox.models.t3 import T3
from chatterbox.models.voice_encoder import VoiceEncoder
from chatterbox.tts import ChatterboxTTS
from safetensors.torch import save_file
from tokenizers import Tokenizer, models

folder = Path(sys.argv[1])
torch.manual_seed(0)
t3 = T3()
# Only a few speech tokens and the stop token can be drawn, so that replies end after about a second.
with torch.no_grad():
    t3.tfmr.norm.weight.zero_()[0] = 1
    t3.speech_emb.weight[:, 0] = 1000
    t3.speech_head.weight.zero_()
    t3.speech_head.weight[[*range(24), t3.hp.stop_speech_token], 0] = 1
for name, network in [("t3_cfg", t3), ("s3gen", S3Gen()), ("ve", VoiceEncoder())]:
    weights = {key: value.clone().contiguous() for key, value in network.state_dict().items()}
    save_file(weights, folder / f"{name}.safetensors")

tokens = ["[STOP]", "[UNK]", "[START]", *string.ascii_letters]
tokenizer = Tokenizer(models.BPE({token: index for index, token in enumerate(tokens)}, [], unk_token="[UNK]"))
tokenizer.save(str(folder / "tokenizer.json"))

soundfile.write(folder / "reference.wav", np.random.default_rng(0).normal(0, 0.1, 24_000), 24_000)
tts = ChatterboxTTS.from_local(folder, "cpu")
tts.prepare_conditionals(folder / "reference.wav")
tts.conds.save(folder / "conds.pt")
