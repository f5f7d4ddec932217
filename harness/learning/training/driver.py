"""The one trainer driver: a model, its stages through TRL, their checkpoints, and resuming.

A 135M model on a CPU and an 8B model on GPUs differ only in what they pass here.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from math import ceil
from pathlib import Path
from typing import Any

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # TRL reports each run otherwise.

import datasets
import torch
import transformers
from accelerate import PartialState
from peft import LoraConfig, PeftModel, get_peft_model
from rich.console import Console
from safetensors.torch import load_file, save_file
from trl import DPOConfig, DPOTrainer, GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from agent.errors import SetupError
from agent.files import write_whole
from agent.models.messages import Message
from agent.models.settings import TRAINING_RECORD
from harness.learning.training import conversation
from harness.learning.training.settings import DPOStage, GRPOStage, Stage
from harness.learning.training.trainers import (
    BradleyTerryTrainer,
    CPUDPOTrainer,
    CPUGRPOTrainer,
    CPUSFTTrainer,
)
from harness.terminal import plain

Row = Mapping[str, Any]
Prompt = Sequence[Message]
_NO_THINKING = {"enable_thinking": False}
_LOG_LINES = 25


@dataclass
class Driver:
    base: str
    lora_rank: int | None
    out: Path
    seed: int
    console: Console
    provenance: Mapping[str, Any]
    """What else decides the result, such as the data's digest. A folder is never resumed with another."""
    states: Sequence[str]
    """The ids of the training split's pages, so that the result is never scored on one."""
    latest: Path | None = None
    """The last finished stage's folder, from which the next one starts."""

    def __post_init__(self) -> None:
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        datasets.disable_progress_bars()
        self.processes = PartialState(cpu=not torch.cuda.is_available())

    def supervise(
        self, name: str, stage: Stage, examples: Callable[[], Iterable[tuple[Prompt, str]]]
    ) -> None:
        """On as many prompts and replies as the steps use. None is cut: one too long is an error."""

        def trainer(common: dict[str, Any], count: int) -> Any:
            rows = [
                {
                    "prompt": conversation(prompt),
                    "completion": conversation([Message("assistant", reply)]),
                    "chat_template_kwargs": _NO_THINKING,
                }
                for prompt, reply in islice(examples(), count)
            ]
            own = {"max_length": None, "completion_only_loss": True}
            kind = SFTTrainer if torch.cuda.is_available() else CPUSFTTrainer
            model, tokenizer = self._load(transformers.AutoModelForCausalLM)
            config = SFTConfig(**common | own | stage.arguments)
            made = kind(model, config, None, self._data(rows), processing_class=tokenizer)
            longest = max(map(len, made.train_dataset["input_ids"]))
            if longest > (limit := model.config.get_text_config().max_position_embeddings):
                raise SetupError(
                    f"An example has {longest:,} tokens, and {self.base} takes {limit:,}. Show it less."
                )
            return made

        self._run(name, stage, trainer, stage.batch)

    def prefer(self, name: str, stage: Stage, rows: Callable[[int], Sequence[Row]]) -> None:
        """`rows(count)` gives at most so many, as `BradleyTerryTrainer` takes them."""

        def trainer(common: dict[str, Any], count: int) -> Any:
            model, tokenizer = self._load(transformers.AutoModelForSequenceClassification, num_labels=1)
            config = transformers.TrainingArguments(
                **common | {"remove_unused_columns": False} | stage.arguments
            )
            return BradleyTerryTrainer(model, config, self._data(rows(count)), tokenizer)

        self._run(name, stage, trainer, stage.batch)

    def contrast(
        self, name: str, stage: DPOStage, pairs: Callable[[], Iterable[tuple[Prompt, str, str]]]
    ) -> None:
        """DPO, on as many prompts with a better and a worse reply as the steps use."""

        def trainer(common: dict[str, Any], count: int) -> Any:
            rows = [
                {
                    "prompt": conversation(prompt),
                    "chosen": conversation([Message("assistant", better)]),
                    "rejected": conversation([Message("assistant", worse)]),
                    "chat_template_kwargs": _NO_THINKING,
                }
                for prompt, better, worse in islice(pairs(), count)
            ]
            own = {
                "max_length": None,
                "beta": stage.kl,
                "loss_type": ["sigmoid", "sft"],
                "loss_weights": [1, stage.cloning],
            }
            model, tokenizer = self._load(transformers.AutoModelForCausalLM)
            config = DPOConfig(**common | own | stage.arguments)
            as_trl = torch.cuda.is_available() or stage.arguments or not self.lora_rank
            kind = DPOTrainer if as_trl else CPUDPOTrainer
            return kind(model, args=config, train_dataset=self._data(rows), processing_class=tokenizer)

        self._run(name, stage, trainer, stage.batch)

    def reinforce(
        self,
        name: str,
        stage: GRPOStage,
        rows: Callable[[int], Sequence[Row]],
        rewards: Mapping[Callable[..., Any], float],
    ) -> None:
        """Each reward function, with its weight, is given `completions` and the rows' other columns."""

        def trainer(common: dict[str, Any], count: int) -> Any:
            own = {
                "num_generations": stage.completions,
                "beta": stage.kl,
                "temperature": stage.temperature,
                "max_completion_length": stage.max_tokens,
                "loss_type": "grpo",
                "reward_weights": list(rewards.values()),
                "chat_template_kwargs": _NO_THINKING,
            }
            model, tokenizer = self._load(transformers.AutoModelForCausalLM)
            config = GRPOConfig(**common | own | stage.arguments)
            kind = GRPOTrainer if torch.cuda.is_available() or not self.lora_rank else CPUGRPOTrainer
            return kind(model, list(rewards), config, self._data(rows(count)), processing_class=tokenizer)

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
            "after": self.latest and json.loads((self.latest / TRAINING_RECORD).read_bytes())["settings"],
            **self.provenance,
        }
        for earlier in (folder, checkpoints):
            _require_the_same(earlier / TRAINING_RECORD, record)
        if (folder / TRAINING_RECORD).exists():
            self._say(f"{name}: finished earlier, in {folder}")
        else:
            common = self._arguments(name, stage, checkpoints, sequences)
            count = ceil(stage.steps * stage.batch * self.processes.num_processes / stage.passes)
            try:
                trainer = make_trainer(common, count)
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
        if trainer.is_fsdp_enabled:  # Sharded, as it is by default, the model would not be saved at all.
            trainer.accelerator.state.fsdp_plugin.set_state_dict_type("FULL_STATE_DICT")
        trainer.save_model(str(folder))
        if self.processes.is_main_process:
            if not any(folder.glob("*.safetensors")):
                raise SetupError(f"No weights were written to {folder}. They are still in {checkpoints}.")
            _slim(folder)
            self._note(folder, {"settings": record, "log": trainer.state.log_history, "states": self.states})
            shutil.rmtree(checkpoints)
        self.processes.wait_for_everyone()

    def _data(self, rows: Sequence[Row]) -> Any:
        if not rows:
            raise SetupError("The data set's training split gives no example for this stage.")
        return datasets.Dataset.from_list(list(rows))

    def _load(self, kind: Any, **options: Any) -> tuple[Any, Any]:
        transformers.set_seed(self.seed)
        weights = self.base if self.lora_rank or not self.latest else str(self.latest)
        dtype = torch.bfloat16 if self.lora_rank and _has_bfloat16() else torch.float32
        try:
            model, loaded = kind.from_pretrained(weights, dtype=dtype, output_loading_info=True, **options)
            tokenizer = transformers.AutoTokenizer.from_pretrained(weights)
        except (OSError, ValueError) as error:
            raise SetupError(f"base={weights} cannot be loaded: {str(error).splitlines()[0]}") from error
        if self.lora_rank and (missing := loaded["missing_keys"]):
            raise SetupError(
                f"base={weights} lacks {min(missing)}, which no adapter holds. Use lora_rank=null."
            )
        if self.lora_rank and self.latest:
            model = PeftModel.from_pretrained(model, self.latest, is_trainable=True)
        elif self.lora_rank:
            lora = {"r": self.lora_rank, "lora_alpha": 2 * self.lora_rank, "target_modules": "all-linear"}
            # Told that it has a classifier, PEFT would store the head whole, and that is no plain LoRA.
            task = "CAUSAL_LM" if model.can_generate() else None
            model = get_peft_model(model, LoraConfig(task_type=task, **lora))
        return model, tokenizer

    def _arguments(self, name: str, stage: Stage, checkpoints: Path, sequences: int) -> dict[str, Any]:
        gpu, at_once = torch.cuda.is_available(), min(stage.micro_batch, sequences)
        if sequences % at_once:
            raise SetupError(f"{name}.micro_batch must divide a step's {sequences} sequences.")
        return {
            "output_dir": str(checkpoints),
            "max_steps": stage.steps,
            "per_device_train_batch_size": at_once,
            "gradient_accumulation_steps": sequences // at_once,
            "learning_rate": stage.learning_rate,
            "warmup_steps": stage.steps // 20,
            "save_steps": stage.checkpoint_steps,
            "save_total_limit": 2,
            "logging_steps": max(stage.steps // _LOG_LINES, 1),
            "seed": self.seed,
            "report_to": "none",
            "use_cpu": not gpu,
            "bf16": gpu or (bool(self.lora_rank) and _has_bfloat16()),
            "activation_checkpointing": gpu,
            "dataloader_pin_memory": gpu,
        }

    def _note(self, folder: Path, content: Row) -> None:
        if self.processes.is_main_process:
            write_whole(folder / TRAINING_RECORD, json.dumps(content, indent=2))

    def _say(self, line: str) -> None:
        if self.processes.is_main_process:
            self.console.print(plain(line), soft_wrap=True)


def _has_bfloat16() -> bool:
    """A CPU that has the instructions trains twice as fast with them, and any other far more slowly."""
    return bool(torch.cuda.is_available() or torch.cpu.get_capabilities().get("avx512_bf16"))


def _slim(folder: Path) -> None:
    (folder / "training_args.bin").unlink(missing_ok=True)  # A pickle, and of no use to a reader.
    (folder / "README.md").unlink(missing_ok=True)
    shutil.rmtree(folder / "ref", ignore_errors=True)
    if (adapter := folder / "adapter_model.safetensors").exists():  # It is used in 16 bits or fewer.
        save_file({name: each.half() for name, each in load_file(adapter).items()}, adapter, {"format": "pt"})


def _require_the_same(file: Path, record: Row) -> None:
    stored = json.loads(file.read_bytes())["settings"] if file.exists() else record
    if changed := [key for key in record if stored.get(key) != record[key]]:
        differences = "".join(f"\n  {key}: was {stored.get(key)}, now {record[key]}" for key in changed)
        raise SetupError(f"{file.parent} was trained with other settings:{differences}\nGive a new out=.")


class _Log(transformers.TrainerCallback):  # type: ignore[misc]
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say

    def on_log(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        logs = given["logs"]
        shown = [
            key
            for key in logs
            if key in ("loss", "kl", "rewards/accuracies") or fnmatchcase(key, "rewards/*/mean")
        ]
        if shown:
            figures = ", ".join(f"{key.removesuffix('/mean')} {float(logs[key]):.3f}" for key in shown)
            self._say(f"step {state.global_step} of {state.max_steps}: {figures}")
