"""Finding a model's files: in a folder, in the Hugging Face cache, or by download."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from explain_audit.errors import InputError
from explain_audit.progress import announce

_SETTINGS = (".json", ".txt", ".model")
_WEIGHTS = (".safetensors", ".bin")  # in order of preference
_OTHER_RUNTIMES = ("onnx", "openvino")


@dataclass(frozen=True)
class Source:
    """A model on disk. `revision` is its commit on the hub, or a hash of the folder's files."""

    folder: Path
    revision: str


def locate(model: str) -> Source:
    """The model's files. The network is used only if they are not on disk."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        if not _is_complete(folder):
            raise unavailable(model, "the folder lacks a model's configuration or weights")
        return Source(folder, _hash_files(folder))
    if folder.is_absolute() or model.startswith("."):
        raise unavailable(model, "there is no such folder")
    name = model if "/" in model else f"sentence-transformers/{model}"
    try:
        folder = _cached(name) or _download(name)
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        raise unavailable(model, first_line(error)) from error
    if not _is_complete(folder):
        raise unavailable(model, "it has no weights that sentence-transformers can load")
    return Source(folder, folder.name)


def unavailable(model: str, cause: str) -> InputError:
    return InputError(
        f"The embedding model {model!r} cannot be loaded: {cause}. Give a model's name on the "
        "Hugging Face hub or its folder with --embedding-model, or run without it: "
        '--without depth (in Python, without="depth").'
    )


def first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")


def _is_complete(folder: Path) -> bool:
    configured = (folder / "config.json").is_file() or (folder / "modules.json").is_file()
    return configured and any(path.suffix in _WEIGHTS for path in folder.rglob("*"))


def _needed(names: list[str]) -> list[str]:
    """The settings and one copy of the weights, of all the files of a model."""
    paths = [PurePosixPath(name) for name in names]
    paths = [p for p in paths if p.parts[0] not in _OTHER_RUNTIMES and p.parts[0][0] != "."]
    safe = {path.parent for path in paths if path.suffix == ".safetensors"}
    return sorted(
        str(path)
        for path in paths
        if path.suffix in (*_SETTINGS, ".safetensors")
        or (path.suffix == ".bin" and path.parent not in safe)
    )


def _hash_files(folder: Path) -> str:
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    digest = hashlib.sha256()
    for name in _needed(names):
        with (folder / name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    if isinstance(config, str) and _is_complete(Path(config).parent):
        return Path(config).parent
    return None


def _download(name: str) -> Path:
    from huggingface_hub import model_info, snapshot_download

    info = model_info(name, files_metadata=True, timeout=30)
    sizes = {file.rfilename: file.size or 0 for file in info.siblings or []}
    needed = _needed(list(sizes))
    megabytes = sum(sizes[file] for file in needed) / 1e6
    size = f"{megabytes:,.0f} MB" if megabytes else "size unknown"
    announce(f"Downloading {name} from the Hugging Face hub ({size}). It is kept for later runs.")
    # Weights come last, so a download that was cut short never looks complete.
    snapshot_download(name, allow_patterns=[file for file in needed if file.endswith(_SETTINGS)])
    return Path(snapshot_download(name, allow_patterns=needed))
