"""Turning OpenAI's Whisper weights into CTranslate2's format, with numpy alone.

CTranslate2's own converter writes the same weights, but needs torch and transformers.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

WEIGHTS_FILE = "model.safetensors"
_COPIED_FILES = ["tokenizer.json", "preprocessor_config.json"]
SETTINGS_FILES = ["config.json", "generation_config.json", *_COPIED_FILES]

_Tensors = dict[str, np.ndarray]


def convert(source: Path, target: Path) -> None:
    """Write the model in the folder `source` into the folder `target`, with 8-bit weights."""
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    shape = json.loads((source / "config.json").read_bytes())
    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    tensors = load_file(source / WEIGHTS_FILE)
    _fill_encoder(spec.encoder, tensors)
    _fill_decoder(spec.decoder, tensors)

    generation = json.loads((source / "generation_config.json").read_bytes())
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    token_ids = Tokenizer.from_buffer((source / "tokenizer.json").read_bytes()).get_vocab()
    spec.register_vocabulary(sorted(token_ids, key=token_ids.__getitem__))

    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(exist_ok=True)
    spec.save(str(target))
    for name in _COPIED_FILES:
        shutil.copyfile(source / name, target / name)


def _fill_encoder(encoder: Any, tensors: _Tensors) -> None:
    _fill_linear(encoder.conv1, tensors, "model.encoder.conv1")
    _fill_linear(encoder.conv2, tensors, "model.encoder.conv2")
    _fill_stack(encoder, tensors, "model.encoder")


def _fill_decoder(decoder: Any, tensors: _Tensors) -> None:
    embeddings = tensors.pop("model.decoder.embed_tokens.weight")
    decoder.embeddings.weight = embeddings
    decoder.projection.weight = embeddings  # Whisper reads and writes tokens with one matrix
    _fill_stack(decoder, tensors, "model.decoder")
    for index, layer in enumerate(decoder.layer):
        attention = f"model.decoder.layers.{index}.encoder_attn"
        query, key_and_value, output = layer.attention.linear
        _fill_linear(query, tensors, f"{attention}.q_proj")
        _fill_linear(key_and_value, tensors, f"{attention}.k_proj", f"{attention}.v_proj")
        _fill_linear(output, tensors, f"{attention}.out_proj")
        _fill_norm(layer.attention.layer_norm, tensors, f"{attention}_layer_norm")


def _fill_stack(stack: Any, tensors: _Tensors, prefix: str) -> None:
    """What the encoder and the decoder have in common."""
    stack.position_encodings.encodings = tensors.pop(f"{prefix}.embed_positions.weight")
    _fill_norm(stack.layer_norm, tensors, f"{prefix}.layer_norm")
    for index, layer in enumerate(stack.layer):
        name = f"{prefix}.layers.{index}"
        attention = f"{name}.self_attn"
        inputs, output = layer.self_attention.linear
        _fill_linear(inputs, tensors, f"{attention}.q_proj", f"{attention}.k_proj", f"{attention}.v_proj")
        _fill_linear(output, tensors, f"{attention}.out_proj")
        _fill_norm(layer.self_attention.layer_norm, tensors, f"{attention}_layer_norm")
        _fill_linear(layer.ffn.linear_0, tensors, f"{name}.fc1")
        _fill_linear(layer.ffn.linear_1, tensors, f"{name}.fc2")
        _fill_norm(layer.ffn.layer_norm, tensors, f"{name}.final_layer_norm")


def _fill_linear(linear: Any, tensors: _Tensors, *names: str) -> None:
    """One layer, or several stacked into one. Whisper's keys have no bias, so theirs is zero."""
    weights = [tensors.pop(f"{name}.weight") for name in names]
    biases = [
        tensors.pop(f"{name}.bias", np.zeros(len(weight), weight.dtype))
        for name, weight in zip(names, weights, strict=True)
    ]
    linear.weight = np.concatenate(weights)
    linear.bias = np.concatenate(biases)


def _fill_norm(norm: Any, tensors: _Tensors, name: str) -> None:
    norm.gamma = tensors.pop(f"{name}.weight")
    norm.beta = tensors.pop(f"{name}.bias")
