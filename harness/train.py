"""`python -m harness.train`: train a model on a mined data set."""

from harness.config.arguments import run_recipe

_SETTINGS = """\
settings (docs/world-models.md, docs/rankers.md and docs/learning.md have them all):
  data=DIR            what harness.mine made
  out=DIR             the same command with the same out resumes from the last checkpoint
  base=MODEL          a Hugging Face id or a folder
  lora_rank=N         null trains every weight
  start=DIR           go on from an earlier result
  supervised.steps=N, dpo.steps=N, grpo.steps=N     0 leaves a stage out

rounds: play with search, label, train, and play without search, again and again
  env=NAME     rounds=N (2)     out=DIR (results/rounds)     play.KEY=VALUE for a setting of harness.run
  collect.KEY, practise.KEY, evaluate.KEY     the same, for one of a round's runs

Needs the extra `train`.

examples:
  python -m harness.train recipe=world_model
  python -m harness.train recipe=cross_encoder data=results/preferences-state predictions=true
  python -m harness.train recipe=rounds env=gitea
  accelerate launch -m harness.train recipe=world_model_8b
"""

if __name__ == "__main__":
    run_recipe("train", "Train a model on a mined data set.", _SETTINGS)
