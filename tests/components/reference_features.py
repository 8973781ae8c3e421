"""Writes to argv[2] Smart Turn's input for the audio in argv[1], as Transformers computes it."""

import sys

import numpy as np
from transformers import WhisperFeatureExtractor

extractor = WhisperFeatureExtractor(chunk_length=8)
features = {}
for name, audio in np.load(sys.argv[1]).items():
    window = np.concatenate([np.zeros(128_000, np.float32), audio])[-128_000:]
    features[name] = extractor(window, sampling_rate=16_000, do_normalize=True).input_features[0]
np.savez(sys.argv[2], **features)
