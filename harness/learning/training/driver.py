"""The one trainer driver: a model, its stages through TRL, their checkpoints, and resuming.

A 135M model on a CPU and an 8B model on GPUs differ only in what they pass here.
"""

import json
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # TRL reports each run otherwise.

import datasets
import torch
import transformers
from accelerate import PartialState
from peft import LoraConfig, PeftModel, get_peft_model
from rich.console import Console
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from agent.errors import SetupError
from agent.models.messages import Message
from harness.learning.training.settings import GRPOStage, Stage
from harness.terminal import plain

Row = Mapping[str, Any]
_RECORD = "training.json"
_LOG_LINES = 25


def conversation(messages: Sequence[Message]) -> list[dict[str, str]]:
    return [{"role": message.role, "content": message.content} for message in messages]


@dataclass
class Driver:
    base: str
    lora_rank: int | None
    out: Path
    seed: int
    console: Console
    provenance: Mapping[str, Any]
    """What else decides the result, such as the data's digest. A folder is never resumed with another."""
    latest: Path | None = None
    """The last finished stage's folder, from which the next one starts."""

    def __post_init__(self) -> None:
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        datasets.disable_progress_bars()
        self.processes = PartialState(cpu=not torch.cuda.is_available())

    def supervise(self, name: str, stage: Stage, rows: Callable[[int], Sequence[Row]]) -> None:
        """`rows(count)` gives at most so many, each a `prompt` and a `completion`. None is cut."""

        def trainer(model: Any, tokenizer: Any, common: dict[str, Any], count: int) -> Any:
            own = {
                "max_length": None,
                "completion_only_loss": True,
                "train_sampling_strategy": "group_by_length",
            }
            thinking = {"chat_template_kwargs": {"enable_thinking": False}}
            data = datasets.Dataset.from_list([{**row, **thinking} for row in rows(count)])
            return SFTTrainer(
                model, SFTConfig(**common | own | stage.arguments), None, data, processing_class=tokenizer
            )

        self._run(name, stage, trainer, stage.batch)

    def reinforce(
        self,
        name: str,
        stage: GRPOStage,
        rows: Callable[[int], Sequence[Row]],
        rewards: Mapping[Callable[..., Any], float],
    ) -> None:
        """Each reward function, with its weight, is given `completions` and the rows' other columns."""

        def trainer(model: Any, tokenizer: Any, common: dict[str, Any], count: int) -> Any:
            own = {
                "num_generations": stage.completions,
                "beta": stage.kl,
                "temperature": stage.temperature,
                "max_completion_length": stage.max_tokens,
                "loss_type": "grpo",
                "reward_weights": list(rewards.values()),
                "chat_template_kwargs": {"enable_thinking": False},
            }
            config, data = (
                GRPOConfig(**common | own | stage.arguments),
                datasets.Dataset.from_list(list(rows(count))),
            )
            return GRPOTrainer(model, list(rewards), config, data, processing_class=tokenizer)

        self._run(name, stage, trainer, stage.batch * stage.completions)

    def _run(self, name: str, stage: Stage, make_trainer: Callable[..., Any], sequences: int) -> None:
        if not stage.steps:
            return
        folder, checkpoints = self.out / name, self.out / f"{name}-checkpoints"
        record = {
            "base": self.base,
            "lora_rank": self.lora_rank,
            "seed": self.seed,
            "stage": stage.model_dump(exclude={"checkpoint_steps"}),
            "after": self.latest and json.loads((self.latest / _RECORD).read_bytes())["settings"],
            **self.provenance,
        }
        for earlier in (folder, checkpoints):
            _require_the_same(earlier / _RECORD, record)
        if (folder / _RECORD).exists():
            self._say(f"{name}: finished earlier, in {folder}")
        else:
            if sequences % stage.micro_batch:
                raise SetupError(f"{name}.micro_batch must divide a step's {sequences} sequences.")
            common = self._arguments(stage, checkpoints, sequences)
            count = stage.steps * stage.batch * self.processes.num_processes
            try:
                trainer = make_trainer(*self._load(), common, count)
            except (TypeError, ValueError, ImportError) as error:
                raise SetupError(f"TRL refuses the settings of the stage {name}: {error}") from error
            self._train(name, trainer, checkpoints, folder, record)
        self.latest = folder

    def _train(self, name: str, trainer: Any, checkpoints: Path, folder: Path, record: Row) -> None:
        self._note(checkpoints, {"settings": record})
        for callback in (transformers.PrinterCallback, transformers.ProgressCallback):
            trainer.remove_callback(callback)
        trainer.add_callback(_Log(lambda line: self._say(f"{name}: {line}")))
        # A checkpoint's state is written last, so one without it was cut short.
        whole = sorted(
            checkpoints.glob("checkpoint-*/trainer_state.json"), key=lambda file: file.stat().st_mtime
        )
        self._say(
            f"{name}: {len(trainer.train_dataset):,} examples"
            + (f", from {whole[-1].parent}" if whole else "")
        )
        trainer.train(resume_from_checkpoint=str(whole[-1].parent) if whole else None)
        trainer.save_model(str(folder))
        if self.processes.is_main_process:
            (folder / "training_args.bin").unlink(missing_ok=True)  # A pickle, and of no use to a reader.
            (folder / "README.md").unlink(missing_ok=True)
            shutil.rmtree(folder / "ref", ignore_errors=True)
            self._note(folder, {"settings": record, "log": trainer.state.log_history})
            shutil.rmtree(checkpoints)
        self.processes.wait_for_everyone()

    def _load(self) -> tuple[Any, Any]:
        transformers.set_seed(self.seed)
        weights = self.base if self.lora_rank or not self.latest else str(self.latest)
        dtype = torch.bfloat16 if torch.cuda.is_available() and self.lora_rank else torch.float32
        try:
            model: Any = transformers.AutoModelForCausalLM.from_pretrained(weights, dtype=dtype)
            tokenizer = transformers.AutoTokenizer.from_pretrained(weights)
        except (OSError, ValueError) as error:
            raise SetupError(f"base={weights} cannot be loaded: {str(error).splitlines()[0]}") from error
        if self.lora_rank and self.latest:
            model = PeftModel.from_pretrained(model, self.latest, is_trainable=True)
        elif self.lora_rank:
            lora = {"r": self.lora_rank, "lora_alpha": 2 * self.lora_rank, "target_modules": "all-linear"}
            model = get_peft_model(model, LoraConfig(task_type="CAUSAL_LM", **lora))
        return model, tokenizer

    def _arguments(self, stage: Stage, checkpoints: Path, sequences: int) -> dict[str, Any]:
        gpu = torch.cuda.is_available()
        return {
            "output_dir": str(checkpoints),
            "max_steps": stage.steps,
            "per_device_train_batch_size": stage.micro_batch,
            "gradient_accumulation_steps": sequences // stage.micro_batch,
            "learning_rate": stage.learning_rate,
            "warmup_steps": stage.steps // 20,
            "save_steps": stage.checkpoint_steps,
            "save_total_limit": 2,
            "logging_steps": max(stage.steps // _LOG_LINES, 1),
            "seed": self.seed,
            "report_to": "none",
            "use_cpu": not gpu,
            "bf16": gpu,
            "gradient_checkpointing": gpu,
            "dataloader_pin_memory": gpu,
        }

    def _note(self, folder: Path, content: Row) -> None:
        if self.processes.is_main_process:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f".{_RECORD}").write_text(json.dumps(content, indent=2), encoding="utf-8")
            (folder / f".{_RECORD}").replace(folder / _RECORD)

    def _say(self, line: str) -> None:
        if self.processes.is_main_process:
            self.console.print(plain(line), soft_wrap=True)


def _require_the_same(file: Path, record: Row) -> None:
    stored = json.loads(file.read_bytes())["settings"] if file.exists() else record
    if changed := [key for key in record if stored.get(key) != record[key]]:
        differences = "".join(f"\n  {key}: was {stored.get(key)}, now {record[key]}" for key in changed)
        raise SetupError(f"{file.parent} was trained with other settings:{differences}\nGive a new out=.")


class _Log(transformers.TrainerCallback):
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say

    def on_log(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        logs = given["logs"]
        shown = [key for key in logs if key in ("loss", "kl") or fnmatchcase(key, "rewards/*/mean")]
        if shown:
            figures = ", ".join(f"{key.removesuffix('/mean')} {float(logs[key]):.3f}" for key in shown)
            self._say(f"step {state.global_step} of {state.max_steps}: {figures}")
