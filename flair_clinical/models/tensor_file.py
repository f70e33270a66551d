"""Nested values with tensors in them, stored as one safetensors file with JSON in its header. No pickle is involved."""

import json
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from flair.data import Dictionary
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ..formats.output import replacing
from ..runtime.errors import InputError

FORMAT_VERSION = 3
_HEADER_KEY = "flair_clinical"


def write_tensor_file(path: Path, kind: str, content: Any, half_precision: bool = False) -> None:
    """Write all of the file or none. With `half_precision`, float32 is stored as float16 and widened on reading."""
    tensors: dict[str, Tensor] = {}

    def keep(tensor: Tensor, name: str) -> str:
        name = f"{name}#{len(tensors)}" if name in tensors else name
        tensors[name] = tensor.detach().to("cpu", copy=True).contiguous()
        return name

    def encode(value: Any, name: str) -> Any:
        match value:
            case None | bool() | int() | float() | str():
                return value
            case Tensor() if half_precision and value.dtype == torch.float32 and value.half().isfinite().all():
                return {"$": "halved", "value": keep(value.half(), name)}
            case Tensor():
                return {"$": "tensor", "value": keep(value, name)}
            case bytes():
                return {
                    "$": "bytes",
                    "value": keep(torch.frombuffer(bytearray(b"\0" + value), dtype=torch.uint8)[1:], name),
                }
            case BytesIO():
                return {"$": "stream", "value": encode(value.getvalue(), name)}
            case Dictionary():
                return {"$": "dictionary", "value": [value.get_items(), value.add_unk]}
            case tuple():
                return {"$": "tuple", "value": encode(list(value), name)}
            case list():
                return [encode(item, f"{name}/{index}") for index, item in enumerate(value)]
            case dict() if all(isinstance(key, str) and key != "$" for key in value):
                return {key: encode(item, f"{name}/{key}") for key, item in value.items()}
            case dict():
                return {"$": "pairs", "value": encode([[*pair] for pair in value.items()], name)}
        raise TypeError(f"{name} is a {type(value).__name__}, which a model file cannot hold")

    header = {"format_version": FORMAT_VERSION, "kind": kind, "content": encode(content, kind)}
    with replacing(path) as draft:
        draft.touch()
        default_mode = draft.stat().st_mode
        try:
            save_file(tensors, draft, metadata={_HEADER_KEY: json.dumps(header)})
        except SafetensorError as error:
            raise OSError(f"{path}: could not be written ({error})") from error
        # safetensors leaves a file that only its owner can read.
        draft.chmod(default_mode)


def stored_kind(path: Path) -> str:
    with _open(path) as file:
        return _header(file, path)["kind"]


def read_tensor_file(path: Path, kind: str) -> Any:
    def decode(value: Any) -> Any:
        match value:
            case {"$": "halved", "value": name}:
                return file.get_tensor(name).float()
            case {"$": "tensor", "value": name}:
                # A copy, so that nothing depends on the file once it has been read.
                return file.get_tensor(name).clone()
            case {"$": "bytes", "value": name}:
                return file.get_tensor(name).numpy().tobytes()
            case {"$": "stream", "value": data}:
                return BytesIO(decode(data))
            case {"$": "dictionary", "value": [items, add_unk]}:
                return _dictionary(items, add_unk)
            case {"$": "tuple", "value": items}:
                return tuple(decode(items))
            case {"$": "pairs", "value": pairs}:
                return dict(decode(pairs))
            case {"trust_remote_code": trusted} if trusted:
                raise InputError(f"{path}: asks to run code from elsewhere, which a model file may not do")
            case dict():
                return {key: decode(item) for key, item in value.items()}
            case list():
                return [decode(item) for item in value]
        return value

    with _open(path) as file:
        header = _header(file, path)
        if header["kind"] != kind:
            raise InputError(f"{path}: holds a {header['kind']}, not a {kind}")
        try:
            return decode(header["content"])
        except InputError:
            raise
        except (SafetensorError, TypeError, ValueError) as error:
            raise InputError(f"{path}: damaged model file ({error})") from None


def _dictionary(items: list[str], add_unk: bool) -> Dictionary:
    dictionary = Dictionary(add_unk=False)
    for item in items:
        dictionary.add_item(item)
    dictionary.add_unk = add_unk
    return dictionary


def _open(path: Path) -> Any:
    try:
        return safe_open(path, framework="pt")
    except SafetensorError:
        raise InputError(
            f"{path}: not a flair_clinical model file, or one that is cut off; pickled models are never opened"
        ) from None


def _header(file: Any, path: Path) -> dict[str, Any]:
    try:
        header = json.loads((file.metadata() or {})[_HEADER_KEY])
        is_newer = header["format_version"] > FORMAT_VERSION
    except KeyError, TypeError, ValueError:
        raise InputError(f"{path}: a safetensors file, but not a flair_clinical model") from None
    if is_newer:
        raise InputError(
            f"{path}: has format version {header['format_version']}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade flair_clinical"
        )
    if not {"kind", "content"} <= header.keys():
        raise InputError(f"{path}: damaged model file (its header is incomplete)")
    return header
