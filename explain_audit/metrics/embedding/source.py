"""Finding a model's files: in a folder, in the Hugging Face cache, or by download."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from explain_audit.core.errors import InputError, listing
from explain_audit.core.files import cache_folder, write_text
from explain_audit.core.progress import announce

_SETTINGS = (".json", ".txt", ".model")
_WEIGHTS = (".safetensors", ".bin")
_OTHER_RUNTIMES = ("onnx", "openvino")
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
#: A model need not have these. If it has, it loads without them too, but may embed otherwise.
_OPTIONAL = (
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
)
_DECIDING = (
    "1_Pooling/config.json",
    "config.json",
    "model.safetensors",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer.json",
)


@dataclass(frozen=True)
class ModelFiles:
    """A model on disk. `revision` is its commit on the hub, or a hash of the folder's files."""

    folder: Path
    revision: str

    @cached_property
    def digest(self) -> str | None:
        """The hash of the files that decide a checked model's vectors, if it has them all."""
        if all((self.folder / name).is_file() for name in _DECIDING):
            return _hash(self.folder, _DECIDING)
        return None


@dataclass(frozen=True)
class CheckedModel:
    """A model that the quick back end was checked with."""

    name: str
    commit: str
    #: The hash of its deciding files, by which a copy or a later commit is recognised.
    digest: str

    def is_named(self, model: str) -> bool:
        return _hub_name(model) == self.name

    def is_in(self, source: ModelFiles) -> bool:
        return source.revision == self.commit or source.digest == self.digest


MPNET = CheckedModel(
    "sentence-transformers/all-mpnet-base-v2",
    "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "a06b479de67d380dc2a947e768e9312983d84c65",
)
MINILM = CheckedModel(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "15f9f46dd33cc317e647b04371c6fe9505d4da9c",
)


def locate(model: str, *, download: bool = True) -> ModelFiles:
    """The model's files. The network is used only if they are not all on disk."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        if lacking := _lacking(folder):
            raise unavailable(model, f"the folder lacks {listing(lacking)}")
        return _by_content(folder)
    if folder.is_absolute() or model.startswith("."):
        raise unavailable(model, "there is no such folder")
    try:
        return _from_hub(_hub_name(model), download)
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        raise unavailable(model, first_line(error)) from error


def _hub_name(model: str) -> str:
    return model if "/" in model else f"sentence-transformers/{model}"


def unavailable(model: str, cause: str) -> InputError:
    return InputError(
        f"The embedding model {model!r} cannot be loaded: {cause}. Give a model's name on the "
        "Hugging Face hub or its folder with --embedding-model, or leave out the metrics that "
        'need it, as in --without depth (in Python, without="depth").'
    )


def first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")


def _by_content(folder: Path) -> ModelFiles:
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return ModelFiles(folder, _hash(folder, _needed(path.as_posix() for path in files)))


def _lacking(folder: Path) -> list[str]:
    """What the model cannot do without, as far as the files that are there tell."""
    checked = _DECIDING if folder.name in (MPNET.commit, MINILM.commit) else ()
    try:
        needs = [*((name,) for name in checked), *_needs(folder)]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return ["a readable list of its modules and weights"]
    lacking = (
        patterns[0]
        for patterns in needs
        if not any(path.is_file() for pattern in patterns for path in folder.glob(pattern))
    )
    return sorted(set(lacking))


def _needs(folder: Path) -> Iterator[tuple[str, ...]]:
    """For each need, the files that would meet it, with the usual one first."""
    modules = [{"path": "", "type": "Transformer"}]
    if (folder / "modules.json").is_file():
        modules = json.loads((folder / "modules.json").read_bytes())
    elif any(folder.glob("*_Pooling")):
        yield ("modules.json",)
    for module in modules:
        kind, place = module["type"].rpartition(".")[2], PurePosixPath(module["path"])
        if kind in ("Transformer", "Dense", "Pooling"):
            yield (str(place / "config.json"),)
        if kind == "Transformer":
            yield tuple(str(place / name) for name in _VOCABULARIES)
        if kind in ("Transformer", "Dense", "StaticEmbedding"):
            names = ("model.safetensors", "pytorch_model.bin")
            yield tuple(str(place / name) + end for end in ("", ".index.json") for name in names)
            # Where the weights come in both forms, the safe one is loaded.
            for index in sorted((folder / place).glob("*model.*.index.json"))[:1]:
                shards = set(json.loads(index.read_bytes())["weight_map"].values())
                yield from ((str(place / shard), str(place / names[0])) for shard in shards)


def _needed(names: Iterable[str]) -> list[str]:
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


def _hash(folder: Path, names: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for name in names:
        with (folder / name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def _from_hub(name: str, download: bool) -> ModelFiles:
    """The cached model, completed first if another program or a broken download left a part."""
    home = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    cache = {"cache_dir": Path(home).expanduser()} if home else {}
    folder, unsure = _cached(name, cache)
    if folder and not unsure:
        return ModelFiles(folder, folder.name)
    try:
        if not download:
            raise FileNotFoundError("it is not in the cache, or only a part of it")
        fetched = _download(name, cache)
    except Exception:
        if not folder:  # the hub's own cache may have it
            folder, unsure = _cached(name, {})
        if not folder:
            raise
        if not unsure:
            return ModelFiles(folder, folder.name)
        announce(
            f"Warning: the cached {name} has no {listing(unsure)}, and the hub could not be asked "
            "if it should. It is used as it is; run once with a network connection to be sure."
        )
        return _by_content(folder)
    if lacking := _lacking(fetched):
        raise FileNotFoundError(f"it lacks {listing(lacking)}")
    return ModelFiles(fetched, fetched.name)


def _cached(name: str, cache: dict[str, Any]) -> tuple[Path | None, list[str]]:
    """The model's folder if it can be loaded, and the absent files that the hub may yet have."""
    from huggingface_hub import try_to_load_from_cache

    known = {file: try_to_load_from_cache(name, file, **cache) for file in _OPTIONAL}
    paths = [*known.values(), try_to_load_from_cache(name, "config.json", **cache)]
    folder = next((Path(path).parent for path in paths if isinstance(path, str)), None)
    if folder is None or _lacking(folder):
        return None, []
    with suppress(OSError, ValueError):
        listed = json.loads(_list_of(folder).read_bytes())
        return folder, [file for file in listed if not (folder / file).is_file()]
    return folder, [file for file, path in known.items() if path is None]


def _list_of(snapshot: Path) -> Path:
    """Where the hub's list of a commit's files is kept, so that it is asked for only once."""
    return cache_folder() / "model-files" / f"{snapshot.name}.json"


def _download(name: str, cache: dict[str, Any]) -> Path:
    import huggingface_hub as hub

    info = hub.model_info(name, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
    needed = _needed(file.rfilename for file in info.siblings or [])
    absent = [file for file in needed if not hub.try_to_load_from_cache(name, file, **cache)]
    weights = [file for file in absent if file.endswith(_WEIGHTS)]
    sizes = (hub.get_hf_file_metadata(hub.hf_hub_url(name, file)).size or 0 for file in weights)
    megabytes = sum(sizes) / 1e6
    size = f"{megabytes:,.0f} MB" if megabytes else "size unknown" if weights else "settings only"
    if absent:
        announce(
            f"Downloading {name} from the Hugging Face hub ({size}). It is kept for later runs."
        )
    # Weights come last, so a download that was cut short never looks complete.
    hub.snapshot_download(name, allow_patterns=needed, ignore_patterns=weights, **cache)
    folder = Path(hub.snapshot_download(name, allow_patterns=needed, **cache))
    with suppress(InputError):
        write_text(_list_of(folder), json.dumps(needed))
    return folder
