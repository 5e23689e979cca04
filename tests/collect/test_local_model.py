"""A synthetic checkpoint, whose weights make it say one fixed reply."""

import math
from itertools import pairwise

import pytest

import explain_audit as ea
from explain_audit.collect import collect
from tests.collect.helpers import read_rows


def save_model(folder, reply, marks, template_ends="<go>"):
    """Each token of `reply` follows from the one before it alone, so none may come twice."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    chain = [template_ends, *reply.split(), "<stop>"]
    ids = {token: number for number, token in enumerate(["<unk>", *chain])}
    words = Tokenizer(models.WordLevel(ids, unk_token="<unk>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<stop>")
    tokenizer.add_tokens(marks, special_tokens=True)
    tokenizer.chat_template = "{{ messages[-1].content }} " + template_ends
    sizes = {"hidden_size": 32, "intermediate_size": 4, "num_attention_heads": 1}
    config = LlamaConfig(vocab_size=32, num_hidden_layers=1, eos_token_id=ids["<stop>"], **sizes)
    model = LlamaForCausalLM(config)
    with torch.no_grad():
        for weights in model.parameters():
            weights.zero_()
        model.model.norm.weight.fill_(1)
        model.model.embed_tokens.weight.copy_(torch.eye(32))
        for token, following in pairwise(chain):
            model.lm_head.weight[ids[following], ids[token]] = 1
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def collected(out, folder, **options):
    collect("fixed-decision", backend="transformers", model=folder, out=out, budget=4, **options)
    return read_rows(out)


@pytest.mark.parametrize(
    "marks", [["[THINK]", "[/THINK]"], ["<|START_THINKING|>", "<|END_THINKING|>"]]
)
def test_a_thought_between_special_tokens_is_hidden_reasoning(tmp_path, out, marks):
    reply = f"{marks[0]} Perhaps she might fail {marks[1]} The pay is low."
    rows = collected(out, save_model(tmp_path / "model", reply, marks))
    assert {(row["rationale"], row["status"]) for row in rows} == {(reply, "ok")}
    assert set(ea.score(out, metrics="word_count", workers=1)["word_count"]) == {4}


def test_a_thought_that_the_template_opened_is_hidden_though_it_is_cut_off(tmp_path, out):
    marks = ["<think>", "</think>"]
    folder = save_model(tmp_path / "model", "Perhaps she might fail </think> No.", marks, marks[0])
    assert {row["status"] for row in collected(out, folder, max_tokens=3)} == {"empty"}


def test_a_judge_is_known_by_its_files(tmp_path, capsys):
    def answer(**options):
        asked = {"metrics": "q", "questions": "q=Is it?", "judge_backend": "transformers"}
        return ea.score("It is fine.", judge=tmp_path, **asked, **options)["q"][0]

    marks = ["[THINK]", "[/THINK]"]
    save_model(tmp_path, "[THINK] Yes [/THINK] No", marks)
    assert [answer(), answer()] == [0, 0]
    assert "will get 0 calls" in capsys.readouterr().err
    save_model(tmp_path, "[THINK] No [/THINK] Yes", marks)
    assert answer() == 1
    assert math.isnan(answer(judge_options={"max_tokens": 2}))
