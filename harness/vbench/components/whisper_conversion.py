"""Turns a Transformers-format Whisper into a CTranslate2 model, without torch."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[Any]]

# Raise this when the output changes, so that earlier conversions are not reused.
VERSION = 1


def converted(source: Path, compute_type: str, cache: Path) -> Path:
    """The converted model's folder. It appears in `cache` whole or not at all."""
    shards = sorted(source.glob("model.safetensors")) or sorted(source.glob("model-*.safetensors"))
    if not shards or not (source / "config.json").is_file():
        raise FileNotFoundError(
            f"{source} is not a Whisper folder: it needs model.bin (CTranslate2), or config.json with "
            "model.safetensors. Transformers' save_pretrained turns pytorch_model.bin into the latter."
        )
    inputs = [*shards, *sorted(source.glob("*.json"))]
    stamps = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in inputs]
    key = hashlib.sha256(repr((VERSION, compute_type, stamps)).encode()).hexdigest()[:16]
    target = cache / f"whisper-{key}"
    if target.is_dir():
        return target
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache, prefix="converting-") as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        _convert(source, shards, compute_type, draft)
        try:
            draft.rename(target)
        except OSError:
            # Another run may have finished the same conversion first.
            if not target.is_dir():
                raise
    return target


def _convert(source: Path, shards: list[Path], compute_type: str, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec, model_spec

    choices = ("default", "auto", *model_spec.ACCEPTED_MODEL_TYPES)
    if compute_type not in choices:
        raise ValueError(f"compute_type is '{compute_type}'. Choose from: {', '.join(choices)}.")
    config = _read_json(source / "config.json")
    if config.get("model_type") != "whisper":
        raise ValueError(f"{source} holds a '{config.get('model_type')}' model. This component runs Whisper.")
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill(spec, _read_weights(shards))

    tokenizer = _tokenizer(source)
    tokens = sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
    vocabulary = [token for token, _ in tokens][: config["vocab_size"]]
    # Older tokenizers leave out the timestamps, which come last.
    vocabulary += [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(vocabulary))]
    spec.register_vocabulary(vocabulary)

    generation = {**config, **_read_json(source / "generation_config.json")}
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.config.alignment_heads = generation.get("alignment_heads") or []
    spec.config.lang_ids = list(range(vocabulary.index("<|en|>"), vocabulary.index("<|translate|>")))

    spec.validate()
    # NumPy has no bfloat16: those types, like "auto", are applied when the model loads.
    stored = compute_type in model_spec.ACCEPTED_MODEL_TYPES and "bfloat16" not in compute_type
    spec.optimize(quantization=compute_type if stored else None)
    spec.save(str(target))
    tokenizer.save(str(target / "tokenizer.json"))
    if (source / "preprocessor_config.json").is_file():
        shutil.copyfile(source / "preprocessor_config.json", target / "preprocessor_config.json")
    else:
        features = json.dumps({"feature_size": config["num_mel_bins"]})
        (target / "preprocessor_config.json").write_text(features, encoding="utf-8")


def _read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _read_weights(shards: list[Path]) -> Weights:
    import ml_dtypes  # noqa: F401  Teaches NumPy the bfloat16 that many fine-tunes are saved in.
    from safetensors import safe_open

    weights = {}
    for shard in shards:
        with safe_open(shard, framework="np") as tensors:
            for name in tensors.offset_keys():
                array = tensors.get_tensor(name)
                kept = array if array.dtype == np.float16 else array.astype(np.float32, copy=False)
                weights[name.removeprefix("model.")] = kept
    return weights


def _tokenizer(source: Path) -> Any:
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    if (source / "tokenizer.json").is_file():
        return Tokenizer.from_file(str(source / "tokenizer.json"))
    # Fine-tuning scripts often save only the parts.
    parts = [source / name for name in ("vocab.json", "merges.txt", "added_tokens.json")]
    if not all(part.is_file() for part in parts):
        raise FileNotFoundError(
            f"{source} has no tokenizer.json. Copy it from the model that was fine-tuned."
        )
    tokenizer = Tokenizer(models.BPE.from_file(str(parts[0]), str(parts[1])))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    added = _read_json(parts[2])
    tokenizer.add_special_tokens(sorted(added, key=added.__getitem__))
    return tokenizer


def _fill(spec: Any, weights: Weights) -> None:
    def affine(target: Any, *names: str) -> None:
        """CTranslate2 keeps the projections of one input as a single matrix. Keys have no bias."""
        matrices = [weights.pop(f"{name}.weight") for name in names]
        target.weight = np.concatenate(matrices)
        target.bias = np.concatenate(
            [
                weights.pop(f"{name}.bias", np.zeros(len(matrix), dtype=matrix.dtype))
                for name, matrix in zip(names, matrices, strict=True)
            ]
        )

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target: Any, name: str, *groups: str) -> None:
        norm(target.layer_norm, f"{name}_layer_norm")
        for linear, group in zip(target.linear, [*groups, "out"], strict=True):
            affine(linear, *(f"{name}.{part}_proj" for part in group.split()))

    affine(spec.encoder.conv1, "encoder.conv1")
    affine(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights.get("proj_out.weight", spec.decoder.embeddings.weight)
    for side, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(half.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(half.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            affine(layer.ffn.linear_0, f"{name}.fc1")
            affine(layer.ffn.linear_1, f"{name}.fc2")
