"""Writes a Kokoro that loads with random weights, and an untrained tagger, into the given folder."""

import json
import sys
from pathlib import Path

import spacy
import torch

PHONEMES = " .,!?AIOWYbdfhijklmnpstuvwzæðŋɑɔəɛɜɡɪɹʃʊʌʒʤʧˈˌθᵊ"
CONFIG = {
    "vocab": {phoneme: index + 1 for index, phoneme in enumerate(PHONEMES)},
    "n_token": 178,
    "hidden_dim": 512,
    "style_dim": 128,
    "n_layer": 1,
    "max_dur": 4,
    "dropout": 0,
    "text_encoder_kernel_size": 5,
    "n_mels": 80,
    "plbert": {
        "hidden_size": 32,
        "num_attention_heads": 2,
        "intermediate_size": 64,
        "max_position_embeddings": 512,
        "num_hidden_layers": 1,
    },
    "istftnet": {
        "upsample_kernel_sizes": [20, 12],
        "upsample_rates": [10, 6],
        "gen_istft_hop_size": 5,
        "gen_istft_n_fft": 20,
        "resblock_dilation_sizes": [[1, 3, 5]],
        "resblock_kernel_sizes": [3],
        "upsample_initial_channel": 512,
    },
}

folder = Path(sys.argv[1])
(folder / "config.json").write_text(json.dumps(CONFIG))
torch.save({}, folder / "kokoro.pth")
(folder / "voices").mkdir()
torch.manual_seed(0)
torch.save(torch.randn(510, 1, 256) * 0.1, folder / "voices" / "af_heart.pt")

tagger = spacy.blank("en")
tagger.add_pipe("tok2vec")
tagger.add_pipe("tagger").add_label("NN")
tagger.initialize()
tagger.to_disk(folder / "tagger")
