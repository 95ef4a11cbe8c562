"""Two real steps of TRL's GRPO trainer, on the CPU. It needs torch, trl and a download of 270 MB."""

import os

import pytest

import docrelay
from docrelay.core.fences import write_files
from tests.support import write_jsonl

pytestmark = pytest.mark.skipif(not os.environ.get("DOCRELAY_GRPO"), reason="needs DOCRELAY_GRPO=1, torch and trl")

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def tiny_task():
    """So small that this model sometimes gets it right. A group of equal rewards would train nothing."""
    forward = {"target_state": "edited", "prompt": "Replace cat with dog."}
    backward = {"target_state": "basic_state", "prompt": "Replace dog with cat."}
    return {
        "sample_id": "pets",
        "sample_type": "text",
        "states": [
            {"state_id": "basic_state", "context": ["a.txt"], "prompts": [forward]},
            {"state_id": "edited", "context": ["a.txt"], "prompts": [backward]},
        ],
        "files": {"basic_state/a.txt": "I have a cat.\n", "edited/a.txt": "I have a dog.\n"},
    }


def with_worked_example(row):
    """The model cannot follow the prompt unaided."""
    question = row["prompt"][0]["content"]
    example = [
        {"role": "user", "content": question.replace("I have", "We feed")},
        {"role": "assistant", "content": write_files({"a.txt": "We feed a dog.\n"})},
    ]
    return row | {"prompt": example + row["prompt"]}


def test_two_steps_learn_from_the_reward(tmp_path):
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    rows = docrelay.training_rows(write_jsonl(tmp_path / "tasks.jsonl", [tiny_task()]), direction="forward")
    config = GRPOConfig(
        output_dir=str(tmp_path / "model"),
        max_steps=2,
        num_generations=4,
        per_device_train_batch_size=4,
        max_completion_length=20,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
    )
    dataset = Dataset.from_list([with_worked_example(row) for row in rows])
    trainer = GRPOTrainer(model=MODEL, reward_funcs=docrelay.reward, args=config, train_dataset=dataset)
    trainer.train()

    steps = [entry for entry in trainer.state.log_history if "reward" in entry]
    assert [entry["step"] for entry in steps] == [1, 2]
    assert all(0 <= entry["docrelay/unusable"] <= 1 for entry in steps)
    assert any(0 < entry["rewards/reward/mean"] < 1 and entry["grad_norm"] > 0 for entry in steps)
