"""Where the model comes from, and what is said when it cannot be had."""

import json
import shutil
from types import SimpleNamespace

import huggingface_hub
import pytest

import explain_audit as ea
from explain_audit.core.errors import InputError
from explain_audit.metrics.embedding import Embedder
from explain_audit.metrics.embedding.source import MINILM, MPNET, locate
from tests.tables import audit, table


@pytest.fixture
def copy(tmp_path):
    """Copies a model to a folder, as an auditor without a network would."""
    folders = {known: locate(known.name).folder for known in (MPNET, MINILM)}

    def link_or_copy(source, target):
        if source.endswith(".safetensors"):
            return (tmp_path / target).symlink_to(source)
        return shutil.copy(source, target)

    def copy(known):
        target = tmp_path / known.name.split("/")[1]
        return shutil.copytree(folders[known], target, copy_function=link_or_copy)

    return copy


@pytest.fixture
def offline(copy, monkeypatch):
    """No network. The fixture is the list of the models that were asked for."""
    asked = []

    def model_info(name, **_):
        asked.append(name)
        raise ConnectionError("no route to the hub")

    monkeypatch.setattr(huggingface_hub, "model_info", model_info)
    return asked


@pytest.fixture
def small_not_cached(offline, monkeypatch):
    find = huggingface_hub.try_to_load_from_cache
    monkeypatch.setattr(
        huggingface_hub,
        "try_to_load_from_cache",
        lambda name, file: None if name == MINILM.name else find(name, file),
    )


def test_a_model_on_disk_needs_no_network(offline, capsys):
    embedder = Embedder("all-mpnet-base-v2", device="cpu")
    assert embedder.for_depth is embedder.for_clauses
    assert embedder.for_sentences.files.revision == MPNET.commit
    assert (offline, capsys.readouterr().err) == ([], "")


@pytest.mark.parametrize(
    ("model", "cause"),
    [("some/model", "no route to the hub"), ("./absent", "no such folder"), (".", "lacks")],
)
def test_a_missing_model_names_the_way_out(offline, monkeypatch, tmp_path, model, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f'{cause}.*--without depth.*without="depth"'):
        Embedder(model).check()


def test_a_download_is_announced_with_its_size_and_takes_one_copy(monkeypatch, capsys, copy):
    folder, calls = copy(MINILM), []
    names = ["config.json", "model.safetensors", "pytorch_model.bin", "onnx/model.onnx", "a.h5"]
    files = SimpleNamespace(siblings=[SimpleNamespace(rfilename=name) for name in names])

    def download(name, allow_patterns, **_):
        calls.append((capsys.readouterr().err, allow_patterns))
        return folder

    size = SimpleNamespace(size=438e6)
    monkeypatch.setattr(huggingface_hub, "model_info", lambda *_, **__: files)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", lambda _: size)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert locate("some/model").folder == folder
    assert "Downloading some/model" in calls[0][0] and "(438 MB)" in calls[0][0]
    assert calls[-1][1] == ["config.json", "model.safetensors"]


def test_a_default_run_never_looks_for_the_large_model(offline, monkeypatch):
    looked_for, find = set(), huggingface_hub.try_to_load_from_cache
    monkeypatch.setattr(
        huggingface_hub,
        "try_to_load_from_cache",
        lambda name, file: looked_for.add(name) or find(name, file),
    )
    # So many workers make an embedder that no other test has made.
    result = audit(table(12), metrics="default", discover="all", workers=5)
    assert looked_for == {MINILM.name}
    assert result.provenance["embedding_model"]["model"] == MINILM.name
    of_the_taxonomy = result.eft.set_index("metric")
    assert "add it to 'metrics'" in of_the_taxonomy.loc["sentence_depth", "note"]


def test_a_missing_small_model_names_the_ways_out(small_not_cached):
    with pytest.raises(InputError, match=r"MiniLM.*no route.*--embedding-model.*--without depth"):
        Embedder(MPNET.name).check()


def test_a_copy_of_the_small_model_serves_under_any_name(small_not_cached, offline, copy, tmp_path):
    folder = str(copy(MINILM).rename(tmp_path / "model"))
    text = "The income is low and the debts are high."
    scores = ea.score([text], metrics="depth,warmth", embedding_model=folder, cache=False)
    assert scores["depth"].tolist() == [2]
    assert Embedder(folder).for_depth.precision == "int8"
    assert offline == []


def test_a_copy_of_the_large_model_serves_depth_until_the_small_one_is_beside_it(
    small_not_cached, offline, copy, capsys
):
    folder = str(copy(MPNET))
    alone = Embedder(folder, device="cpu").for_depth
    assert (alone.name, alone.backend) == (folder, "onnxruntime")
    assert "Copy the small model to" in capsys.readouterr().err
    copy(MINILM)
    assert Embedder(folder, device="cpu").for_depth.name == MINILM.name
    assert offline == []


def test_a_changed_model_has_another_version_and_serves_depth(copy):
    folder = copy(MPNET)
    before = locate(str(folder)).revision
    (folder / "1_Pooling" / "config.json").write_text('{"pooling_mode_cls_token": true}')
    changed = Embedder(str(folder), device="cpu").for_depth
    assert before not in changed.version
    assert (changed.name, changed.backend) == (str(folder), "sentence-transformers")


def test_damaged_weights_are_an_input_error(copy):
    weights = copy(MINILM) / "model.safetensors"
    weights.unlink()
    weights.write_bytes(b"cut short")
    with pytest.raises(InputError, match="--without depth"):
        Embedder(str(weights.parent), device="cpu").for_depth.embed(["A sentence."])


@pytest.mark.parametrize("device", ["gpu", "cuda:99"])
def test_an_unusable_device_fails_at_the_check(device):
    with pytest.raises(InputError, match="Choose cpu, cuda or mps"):
        Embedder(MPNET.name, device=device).check()


@pytest.fixture
def home(copy, tmp_path, monkeypatch):
    """MiniLM in a cache of sentence-transformers' own, and a hub that fills its gaps."""
    whole = copy(MINILM)
    repository = tmp_path / "home" / f"models--{MINILM.name.replace('/', '--')}"
    snapshot = shutil.copytree(whole, repository / "snapshots" / MINILM.commit, symlinks=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(MINILM.commit)
    names = [path.relative_to(whole).as_posix() for path in whole.rglob("*.*")]

    def download(name, cache_dir, allow_patterns, **_):
        assert cache_dir == repository.parent
        for file in allow_patterns:
            if not (snapshot / file).exists():
                shutil.copy(whole / file, snapshot / file, follow_symlinks=False)
        return snapshot

    files = SimpleNamespace(siblings=[SimpleNamespace(rfilename=name) for name in names])
    monkeypatch.setattr(huggingface_hub, "model_info", lambda *_, **__: files)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", lambda _: SimpleNamespace(size=1))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "nothing"))
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(repository.parent))
    monkeypatch.setenv("EXPLAIN_AUDIT_CACHE", str(tmp_path / "ours"))
    return snapshot


def test_the_cache_of_sentence_transformers_is_used(home, offline):
    assert (locate(MINILM.name).folder, offline) == (home, [])


def test_without_a_network_the_hubs_own_cache_still_serves(offline, monkeypatch, tmp_path):
    usual = locate(MINILM.name)
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path / "nothing"))
    assert locate(MINILM.name) == usual


@pytest.mark.parametrize(
    "name",
    [
        "1_Pooling/config.json",
        "model.safetensors",
        "modules.json",
        "sentence_bert_config.json",
        "tokenizer.json",
        "tokenizer_config.json",
    ],
)
def test_a_half_filled_cache_is_completed(home, name):
    (home / name).unlink()
    assert locate(MINILM.name).revision == MINILM.commit
    assert (home / name).is_file()


def test_the_hub_is_asked_only_once_about_a_file_that_a_model_never_had(home, request):
    files = huggingface_hub.model_info(MINILM.name).siblings
    (home / "tokenizer_config.json").unlink()
    files.remove(SimpleNamespace(rfilename="tokenizer_config.json"))
    first = locate(MINILM.name)
    asked = request.getfixturevalue("offline")
    assert (locate(MINILM.name), asked) == (first, [])


def test_a_half_filled_cache_is_not_taken_as_whole_without_a_network(home, offline, capsys):
    (home / "tokenizer_config.json").unlink()
    assert locate(MINILM.name).revision != MINILM.commit
    assert "has no 'tokenizer_config.json'" in capsys.readouterr().err
    (home / "sentence_bert_config.json").unlink()
    with pytest.raises(InputError, match="no route to the hub"):
        locate(MINILM.name)


@pytest.mark.parametrize(
    "names", [["1_Pooling/config.json"], ["modules.json"], ["tokenizer.json", "vocab.txt"]]
)
def test_a_half_copied_folder_is_told_what_it_lacks(copy, names):
    folder = copy(MINILM)
    for name in names:
        (folder / name).unlink()
    with pytest.raises(InputError, match=f"lacks '{names[0]}'"):
        locate(str(folder))


def test_every_shard_of_the_weights_is_needed(copy):
    folder = copy(MINILM)
    (folder / "model.safetensors").rename(folder / "first.safetensors")
    index = {"weight_map": {"a": "first.safetensors", "b": "second.safetensors"}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(InputError, match=r"lacks 'second\.safetensors'"):
        locate(str(folder))
