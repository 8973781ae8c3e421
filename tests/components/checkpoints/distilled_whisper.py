"""Writes the Whisper in argv[2] with two decoder layers, the shape of a distil-whisper."""

import sys

from transformers import WhisperForConditionalGeneration

WhisperForConditionalGeneration.from_pretrained(sys.argv[2], decoder_layers=2).save_pretrained(sys.argv[1])
