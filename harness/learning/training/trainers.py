"""The losses that TRL does not have in the form needed here."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import torch
import transformers
from trl import DPOTrainer, GRPOTrainer, SFTTrainer
from trl.trainer.utils import disable_dropout_in_model, use_adapter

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


class CPUDPOTrainer(DPOTrainer):  # type: ignore[misc]
    """The same loss, for a LoRA. TRL reads a prompt once for each reply, and a page is most of the work."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._at_first: dict[bytes, Any] = {}
        """What the reference policy gave a batch, for the next pass."""

    def compute_loss(self, model: Any, inputs: dict[str, Any], *_: Any, **__: Any) -> Any:
        if (batch := inputs["input_ids"].numpy().tobytes()) not in self._at_first:
            with torch.no_grad(), use_adapter(model, "ref" if "ref" in model.peft_config else None):
                self._at_first[batch] = _reply_log_probs(model, inputs)
        now = _reply_log_probs(model, inputs)
        better, worse = (now - self._at_first[batch]).unbind(dim=1)
        margins = self.beta * (better - worse)
        self._metrics["train"]["rewards/margins"].append(margins.mean().item())
        self._metrics["train"]["rewards/accuracies"].append((margins > 0).float().mean().item())
        cloning = -now[:, 0].sum() / inputs["completion_mask"][: len(now)].sum()
        return -torch.nn.functional.logsigmoid(margins).mean() + self.loss_weights[1] * cloning


def _reply_log_probs(model: Any, inputs: Mapping[str, Any]) -> Any:
    """A row for each pair. TRL lists all better replies and then all worse, padded on the right."""
    pairs = len(inputs["input_ids"]) // 2
    rows = []
    for pair in range(pairs):
        tokens, in_reply = (inputs[key][pair::pairs] for key in ("input_ids", "completion_mask"))
        fork = int(in_reply[0].argmax())
        logits = _reply_logits(model, tokens[0, :fork], tokens[:, fork:])
        losses = torch.nn.functional.cross_entropy(logits.mT, tokens[:, fork:], reduction="none")
        rows.append(-(losses * in_reply[:, fork:]).sum(dim=1))
    return torch.stack(rows)


class CPUGRPOTrainer(GRPOTrainer):  # type: ignore[misc]
    """The same loss. TRL reads a prompt once for each reply, and off a GPU it scores the prompt too."""

    def _get_per_token_logps_and_entropies(
        self, model: Any, tokens: Any, shown: Any, reply_length: int, **options: Any
    ) -> Any:
        if options.get("sampling_mask") is not None or options.get("compute_aux_loss"):
            return super()._get_per_token_logps_and_entropies(model, tokens, shown, reply_length, **options)
        by_prompt = defaultdict(list)
        for row, prompt in enumerate(tokens[:, :-reply_length]):
            by_prompt[tuple(prompt[shown[row, :-reply_length].bool()].tolist())].append(row)
        log_probs, entropies = (torch.zeros(len(tokens), reply_length) for _ in range(2))
        for prompt, rows in by_prompt.items():
            replies = tokens[rows, -reply_length:]
            with self.accelerator.autocast():
                logits = _reply_logits(model, torch.tensor(prompt), replies)
            chances = torch.distributions.Categorical(logits=logits / self.temperature, validate_args=False)
            log_probs[rows], entropies[rows] = chances.log_prob(replies), chances.entropy()
        return log_probs, entropies, None


def _reply_logits(model: Any, prompt: Any, replies: Any) -> Any:
    """For each token of several replies to one prompt, which is read once."""
    read = model.get_decoder()(input_ids=prompt[None, :-1], use_cache=True).cache
    read.batch_repeat_interleave(len(replies))
    before_each = torch.cat([prompt[-1].expand(len(replies), 1), replies[:, :-1]], dim=1)
    return model(input_ids=before_each, cache=read).logits.float()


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
