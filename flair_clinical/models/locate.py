"""From what a user calls a model to its file."""

import re
from pathlib import Path

from ..errors import InputError

MODEL_FILE = "model.safetensors"
_SHIPPED = Path(__file__).parent.parent / "pretrained"
_FLAIR_TRAINERS_FILES = ("best-model.pt", "final-model.pt")
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def local_model_file(name: str | Path) -> Path | None:
    """A shipped name always means the shipped model; `./es-referrals` means a folder of that name."""
    if isinstance(name, str) and name.lower() in _shipped_names():
        return _SHIPPED / f"{name.lower()}.safetensors"
    path = Path(name).expanduser()
    flairs = [path / name for name in _FLAIR_TRAINERS_FILES if (path / name).is_file()]
    files = [file for file in (path, path / MODEL_FILE, *flairs[:1]) if file.is_file()]
    return max(files, key=lambda file: file.stat().st_mtime, default=None)


def model_file(name: str | Path) -> Path:
    """Find a shipped model, a file or a training folder; only what can be nothing but a hub id goes to the network."""
    if found := local_model_file(name):
        return found
    path = Path(name)
    if path.is_dir():
        raise InputError(f"{name}: this folder holds no {MODEL_FILE}; has its training finished?")
    looks_local = isinstance(name, Path) or path.parent.exists() or path.suffix in (".safetensors", ".pt")
    if looks_local or not _HUB_ID.fullmatch(str(name)):
        raise InputError(f"{name}: no such model file or folder; the shipped models are {', '.join(_shipped_names())}")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(str(name), MODEL_FILE))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{name}: no such file or folder, and no {MODEL_FILE} came from the Hugging Face hub"
        ) from error


def _shipped_names() -> list[str]:
    return sorted(file.stem for file in _SHIPPED.glob("*.safetensors"))
