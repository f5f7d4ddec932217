"""The two losses that TRL does not have in the form needed here."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
import transformers
from trl import SFTTrainer
from trl.trainer.utils import disable_dropout_in_model

_NO_LABEL = -100


class CPUSFTTrainer(SFTTrainer):  # type: ignore[misc]
    """The same loss. Off a GPU, TRL works out the prompt's logits too, which doubles a small model's time."""

    def compute_loss(self, model: Any, inputs: dict[str, Any], *_: Any, num_items_in_batch: Any) -> Any:
        labels = inputs.pop("labels")[:, 1:]
        wanted = (labels != _NO_LABEL).any(dim=0).nonzero().squeeze(1)
        logits = model(**inputs, use_cache=False, logits_to_keep=wanted).logits
        losses = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), labels[:, wanted].flatten(), reduction="sum"
        )
        return losses / num_items_in_batch


class BradleyTerryTrainer(transformers.Trainer):  # type: ignore[misc]
    """Bradley and Terry's loss, for many. TRL's RewardTrainer takes only two, and gives BERT no segment ids.

    A row has `options`, and the `chance` that the first is the best and not the second. An option scores
    the mean of its (query, passage) pairs.
    """

    def __init__(self, model: Any, config: Any, data: Any, tokenizer: Any) -> None:
        def collate(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
            pairs = [pair for row in rows for option in row["options"] for pair in option]
            tokens = tokenizer(
                *map(list, zip(*pairs, strict=True)), padding=True, truncation=True, return_tensors="pt"
            )
            return {
                **tokens,
                "rows": [([len(option) for option in row["options"]], row["chance"]) for row in rows],
            }

        disable_dropout_in_model(model)  # As TRL does: it would add noise to each difference of two scores.
        super().__init__(model, config, collate, data, processing_class=tokenizer)
        self.model_accepts_loss_kwargs = False  # So that the loss is averaged over accumulated batches.

    def compute_loss(self, model: Any, inputs: dict[str, Any], *_: Any, **__: Any) -> Any:
        rows = inputs.pop("rows")
        scores = model(**inputs).logits.squeeze(-1).split([sum(sizes) for sizes, _ in rows])
        losses = []
        for own, (sizes, chance) in zip(scores, rows, strict=True):
            first, second, *_ = torch.stack([option.mean() for option in own.split(sizes)]).log_softmax(0)
            losses.append(-chance * first - (1 - chance) * second)
        return torch.stack(losses).mean()
