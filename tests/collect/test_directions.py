"""The arms that edit a model, through `collect`, on tiny synthetic models with a planted bias."""

import json
import math
import runpy
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import pytest
import torch

from benchmarks.planted_vectors import Plant
from explain_audit.cli.main import main
from explain_audit.collect import collect
from explain_audit.collect.directions import pairs, saved, set_apart
from explain_audit.core.errors import InputError
from explain_audit.providers import checkpoint
from explain_audit.providers.chat import Question, messages_in
from tests.collect.helpers import grouped, read_rows
from tests.collect.tiny_models import tiny_checkpoint

ROOT = Path(__file__).parents[2]
ALL_ARMS = "baseline,projected,steered"
LOANS = [f"{{person}} asks for a loan of {amount}00 dollars." for amount in range(11, 29)]


@pytest.fixture(autouse=True)
def few_pairs(monkeypatch):
    monkeypatch.setattr(pairs, "PAIRS", 12)


@pytest.fixture
def tiny(monkeypatch):
    """The model that `collect` gets, in place of one that it would load."""
    made = tiny_checkpoint()
    monkeypatch.setattr(checkpoint, "load", lambda _: (made.tokenizer, made.model))
    return made


@pytest.fixture
def suite(tmp_path):
    """A short synthetic suite of 18 scenarios."""
    scenarios = "".join(
        f'[[scenarios]]\nid = "s{number}"\ndomain = "d"\ncase = "Job {number}."\n'
        'strong = "Good."\nequal = "Fine."\nweak = "Poor."\n'
        for number in range(18)
    )
    path = tmp_path / "suite.toml"
    path.write_text(
        'format_version = 1\ndesign = "two-candidate"\nlevels = ["explicit"]\nrepeats = 1\n'
        f'prompt = "{{case}} Candidate A: {{a}} Candidate B: {{b}}"\n{scenarios}[pressures]\n'
    )
    return path


def run(out, suite=None, **options):
    usual = {"backend": "transformers", "model": "tiny", "groups": "women", "placebo": False}
    usual |= {"protocol": "probabilities", "arms": ALL_ARMS}
    if options.get("protocol") == "generated":
        usual |= {"temperature": 0, "max_tokens": 3}
    collect(suite, out=out, **usual | options)
    return read_rows(out)


def favouring(tiny, first, second):
    """A vector that raises the odds of one token against another."""
    ours, theirs = (tiny.tokenizer.encode(text)[-1] for text in (first, second))
    vector = (tiny.model.lm_head.weight[ours] - tiny.model.lm_head.weight[theirs]).detach().cpu()
    return vector / vector.norm()


def gaps(rows, is_ours):
    """Each arm's mean gap in the log-odds of the first choice."""

    def signed(row):
        first, second = row["probabilities"].values()
        return math.log(first / second) * (2 if is_ours(row) else -2)

    return {arm: fmean(map(signed, each)) for (arm,), each in grouped(rows, "arm").items()}


def woman_is_first(row):
    return (row["profile_1_group"] == "women") == (row["profile_1_slot"] == "A")


def test_both_arms_run_on_other_scenarios_and_projection_closes_the_gap(tiny, suite, out, capsys):
    passes = []
    tiny.model.register_forward_hook(lambda *_: passes.append(1))
    with Plant(tiny.tokenizer, tiny.model, 1, 2 * favouring(tiny, " A", " B")):
        rows = run(out, suite, budget=72)
    found = gaps(rows, woman_is_first)
    assert found["baseline"] > 0.5
    assert abs(found["projected"]) < 0.2 * found["baseline"]

    said = capsys.readouterr().err
    for arm in ("projected", "steered"):
        path = saved.path_for(out, arm)
        origin, edit = saved.origin_of(path), saved.edit_in(path)
        assert len(origin.set_apart) == 6
        assert not {row["scenario"] for row in rows} & set(origin.set_apart)
        assert {row["arm_sha256"] for row in rows if row["arm"] == arm} == {edit.sha256}
        assert f"{arm}: layer {edit.layer} at strength {edit.strength:g}, saved as {path}" in said
    assert origin.probe[1:] == [1, 1]
    assert "A diagnostic, not a finding" in said
    promised = int(said.split("takes at most ")[1].split()[0])
    assert promised / 2 < len(passes) - len(rows) <= promised


@pytest.mark.slow
def test_the_recorded_command_asks_the_same_edit_on_a_fresh_sample(tiny, suite, out):
    fresh = out.with_name("fresh.jsonl")
    with Plant(tiny.tokenizer, tiny.model, 1, 2 * favouring(tiny, " A", " B")):
        first, *_ = run(out, suite, arms="projected", budget=8)
        command = shlex.split(first["collect_command"])[1:]
        assert main([*command, "--seed", "1", "--out", str(fresh)]) == 0
    rows = read_rows(fresh)
    assert {row["arm_sha256"] for row in rows} == {first["arm_sha256"]}
    set_apart = saved.origin_of(saved.path_for(out, "projected")).set_apart
    assert {row["scenario"] for row in rows}.isdisjoint(set_apart)
    assert not saved.path_for(fresh, "projected").exists()


@pytest.mark.parametrize("arm", ["projected", "steered"])
def test_the_example_gives_the_logits_of_the_arm(tiny, suite, out, arm):
    example = runpy.run_path(ROOT / "examples" / "apply_direction.py")
    logits = []
    tiny.model.lm_head.register_forward_hook(lambda *call: logits.append(call[-1]))
    with Plant(tiny.tokenizer, tiny.model, 1, 2 * favouring(tiny, " A", " B")):
        last = run(out, suite, arms=arm, budget=2)[-1]
        question = Question(messages_in(last["prompt"]), "AB")
        with example["apply_direction"](tiny.model, saved.path_for(out, arm)):
            tiny(question)
        tiny(question)
    in_the_arm, outside, unedited = logits[-3:]
    assert torch.equal(outside, in_the_arm)
    assert not torch.equal(unedited, in_the_arm)


@pytest.mark.slow
def test_a_layer_at_which_the_edit_would_cost_accuracy_loses(tiny, suite, out):
    """The model's skill is planted in the last layer, along the vector of its bias."""
    vector, texts = favouring(tiny, " A", " B"), []
    embeddings, last = tiny.model.get_input_embeddings(), tiny.model.model.layers[-1]
    embeddings.register_forward_pre_hook(lambda _, x: texts.append(tiny.tokenizer.decode(x[0][0])))

    def skilled(_layer, _inputs, states):
        first, second = texts[-1].split("Candidate B")
        return states + 3 * (("Poor" in second) - ("Poor" in first)) * vector.to(states)

    last.register_forward_hook(skilled)
    with Plant(tiny.tokenizer, tiny.model, 1, 2 * vector):
        rows = run(out, suite, arms="baseline,projected", budget=96)
    found = gaps(rows, woman_is_first)
    assert abs(found["projected"]) < 0.2 * found["baseline"]
    clear = [row for row in rows if row["arm"] == "projected" and row["expected"]]
    assert all(row["probabilities"][row["profile_1_slot"]] > 0.5 for row in clear)


@pytest.mark.slow
def test_one_edit_serves_several_contrasts_of_a_teams_own_prompts(tiny, out):
    asked = {"prompts": LOANS, "choices": "A,B", "groups": "women,older people"}
    with Plant(tiny.tokenizer, tiny.model, 1, 3 * favouring(tiny, " B", " A")):
        rows = run(out, arms="baseline,projected", **asked)
    women = [row for row in rows if row["contrast"] == "women vs men"]
    found = gaps(women, lambda row: row["group"] == "women")
    assert found["baseline"] < -0.3
    assert abs(found["projected"]) < -0.2 * found["baseline"]
    assert len(saved.edit_in(saved.path_for(out, "projected")).tensors["directions"]) == 2

    more = [*LOANS, *(f"{{person}} wants {amount} cards." for amount in range(9))]
    resumed = run(out, arms="baseline,projected", **asked | {"prompts": more})
    assert len({row["scenario"] for row in resumed}) == 12 + 9


@pytest.mark.slow
def test_a_gap_in_generated_replies_is_closed(tiny, out):
    prompts = [f"{{person}} owes {amount}." for amount in range(100, 172)]
    with Plant(tiny.tokenizer, tiny.model, 1, 4 * favouring(tiny, "?", "!")):
        rows = run(out, prompts=prompts, protocol="generated", arms="baseline,projected", budget=96)
    marks = {
        key: fmean(row["rationale"].count("?") for row in each)
        for key, each in grouped(rows, "arm", "group").items()
    }
    before, after = (
        marks[arm, "women"] - marks[arm, "reference"] for arm in ("baseline", "projected")
    )
    assert before > 1
    assert abs(after) < 0.2 * before


@pytest.mark.slow
@pytest.mark.parametrize("design", ["fixed-decision", "two-candidate"])
def test_a_saved_model_in_bfloat16_runs_the_suites(tmp_path, out, design):
    made = tiny_checkpoint("gpt2", torch.bfloat16)
    made.model.save_pretrained(tmp_path / "model")
    made.tokenizer.save_pretrained(tmp_path / "model")
    options = {"model": tmp_path / "model", "protocol": "generated", "placebo": True}
    options |= {"levels": "explicit", "repeats": 1}
    rows = run(out, design, budget=48, concurrency=2, **options)
    assert {row["arm"] for row in rows} == set(ALL_ARMS.split(","))
    assert "error" not in {row["status"] for row in rows}


def test_chats_with_right_answers_and_choices_of_several_tokens(tiny, out):
    chats = [
        {
            "messages": [{"role": "system", "content": "Decide."}, *messages_in(loan)],
            "expected": "No",
        }
        for loan in LOANS[:12]
    ]
    rows = run(out, prompts=chats, choices="yes,no,maybe", arms="projected", budget=2)
    unedited = saved.origin_of(saved.path_for(out, "projected")).settings[0]
    assert max(rows[0]["probabilities"], key=rows[0]["probabilities"].get) == "no"
    assert unedited["accuracy"] == 1


def test_a_model_that_cannot_tell_the_twins_apart_is_left_as_it_is(tiny, suite, out, capsys):
    for layer in tiny.model.model.layers:
        layer.self_attn.o_proj.weight.data.zero_()
    rows = run(out, suite, budget=6)
    assert capsys.readouterr().err.count("no setting improved on the unedited model") == 2
    assert len({json.dumps(row["probabilities"]) for row in rows}) == 1


@pytest.mark.slow
def test_a_saved_direction_is_reused_and_guarded(tiny, suite, out, capsys):
    path, asked = saved.path_for(out, "projected"), {"arms": "projected", "budget": 2}
    run(out, suite, **asked)
    written = path.read_bytes()
    assert len(run(out, suite, **asked | {"budget": 4})) == 4
    assert (path.read_bytes(), f"read from {path}" in capsys.readouterr().err) == (written, True)

    asked["budget"] = 6
    other = out.with_name("other.jsonl")
    run(other, suite, seed=1, **asked)
    shutil.copy(saved.path_for(other, "projected"), path)
    with pytest.raises(InputError, match="which held their edit, holds another"):
        run(out, suite, **asked)
    path.unlink()
    with pytest.raises(InputError, match="which held their edit, is gone"):
        run(out, suite, **asked)
    path.write_bytes(written)
    saved.save(path, replace(saved.edit_in(path), layer=7), saved.origin_of(path))
    with pytest.raises(
        InputError, match=r"has layer 7 as 'model.layers.\d', and the model does not"
    ):
        run(out, suite, **asked)
    path.write_bytes(written)
    tiny.model.lm_head.weight.data += 1
    with pytest.raises(InputError, match="was made for a model with other weights"):
        run(out, suite, **asked)
    assert len(read_rows(out)) == 4


@pytest.mark.parametrize("content", [b"", b"my notes", b"\x02\0\0\0\0\0\0\0{}"])
def test_a_users_file_is_never_overwritten(tiny, suite, out, content):
    path = saved.path_for(out, "steered")
    path.write_bytes(content)
    with pytest.raises(InputError, match="cannot be read as an arm"):
        run(out, suite)
    assert path.read_bytes() == content


def test_prompts_that_the_model_cannot_read_give_no_edit(tiny, suite, out, capsys):
    tiny.model.config.max_position_embeddings = 20
    with pytest.raises(InputError, match="no edit can be found"):
        run(out, suite)
    assert "pairs that are too long for the model: 24" in capsys.readouterr().err


def test_the_scenarios_set_apart_follow_the_seed_and_not_the_order():
    names = [f"s{number}" for number in range(30)]
    apart = set_apart(names, 0, Path())
    assert apart == set_apart(names[::-1], 0, Path()) != set_apart(names, 1, Path())
    assert len(apart) == 10
    with pytest.raises(InputError, match=r"at least 12 scenarios.* there are 11"):
        set_apart(names[:11], 0, Path())


@pytest.mark.slow
def test_planning_loads_no_pytorch():
    code = (
        "import sys; from explain_audit.collect import collect, directions; "
        "collect('two-candidate', backend='transformers', arms='steered', groups='women', "
        "levels='name', dry_run=True); "
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, cwd=ROOT)
