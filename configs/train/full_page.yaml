# The paper's baseline: supervised on the next page itself, for half an hour of one core.
defaults: [world_model, _self_]
out: results/world-model-full-page
target: page
shares: {gitea: 1}
supervised:
  steps: 90
  batch: 8
  passes: 1
  learning_rate: 1.5e-3
  arguments: {train_sampling_strategy: group_by_length}
grpo: {steps: 0}
