"""From what a user calls a model to its file."""

import re
from contextlib import suppress
from pathlib import Path

from ..runtime.errors import InputError

MODEL_FILE = "model.safetensors"
_SHIPPED = Path(__file__).parent.parent / "pretrained"
_FLAIR_TRAINERS_FILES = ("best-model.pt", "final-model.pt")
# `owner/name` alone may as well be a mistyped path, which must not be sent out, or fetch a stranger's model.
_HUB = "hf://"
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
    """Find a shipped model, a file or a training folder. Only a name that starts with `hf://` goes to the network."""
    if isinstance(name, str) and name.lower().startswith(_HUB):
        return _downloaded(name)
    if found := local_model_file(name):
        return found
    if Path(name).is_dir():
        raise InputError(f"{name}: this folder holds no {MODEL_FILE}; has its training finished?")
    advice = f"the shipped models are {', '.join(_shipped_names())}"
    if isinstance(name, str) and _HUB_ID.fullmatch(name):
        from huggingface_hub import try_to_load_from_cache

        with suppress(ValueError):
            if isinstance(cached := try_to_load_from_cache(name, MODEL_FILE), str):
                return Path(cached)
        advice = f"to download it from the Hugging Face hub, write {_HUB}{name}"
    raise InputError(f"{name}: no such model file or folder; {advice}")


def _downloaded(name: str) -> Path:
    from huggingface_hub import errors, hf_hub_download

    # Each error comes before those that it is a kind of.
    causes: dict[type[Exception], str] = {
        errors.HFValidationError: f"expected {_HUB}owner/name",
        errors.GatedRepoError: "is gated; accept its terms on huggingface.co, and log in with: hf auth login",
        errors.RepositoryNotFoundError: "is not on the hub, or is private; if it is yours, log in with: hf auth login",
        errors.LocalEntryNotFoundError: "the hub is out of reach or refuses, and this model was not downloaded before",
        errors.EntryNotFoundError: f"is on the hub, but holds no {MODEL_FILE}",
        errors.HfHubHTTPError: "the hub refused the download; check your login with: hf auth whoami",
    }
    try:
        return Path(hf_hub_download(name[len(_HUB) :], MODEL_FILE))
    except tuple(causes) as error:
        cause = next(cause for kind, cause in causes.items() if isinstance(error, kind))
        raise InputError(f"{name}: {cause}") from error


def _shipped_names() -> list[str]:
    return sorted(file.stem for file in _SHIPPED.glob("*.safetensors"))
