"""`python -m harness.train`: train a model on a mined data set."""

from harness.config.arguments import run_recipe

_SETTINGS = """\
settings (docs/world-models.md and docs/rankers.md have them all):
  data=DIR            what harness.mine made
  out=DIR             the same command with the same out resumes from the last checkpoint
  base=MODEL          a Hugging Face id or a folder
  lora_rank=N         null trains every weight
  supervised.steps=N, grpo.steps=N     0 leaves a stage out

Needs the extra `train`.

examples:
  python -m harness.train recipe=world_model
  python -m harness.train recipe=cross_encoder data=results/preferences-state predictions=true
  accelerate launch -m harness.train recipe=world_model_8b
"""

if __name__ == "__main__":
    run_recipe("train", "Train a model on a mined data set.", _SETTINGS)
