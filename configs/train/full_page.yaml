# The paper's baseline: supervised on the next page itself, for as many tokens as world_model's warm start.
defaults: [world_model, _self_]
out: results/world-model-full-page
target: page
supervised: {steps: 90, micro_batch: 1}
grpo: {steps: 0}
