# Behaviour cloning of the local policy, on a CPU. The steps make one pass over the data of `make stack`.
_target_: harness.learning.training.policy.ClonePolicy
data: results/preferences
out: results/policy
base: HuggingFaceTB/SmolLM2-135M-Instruct
lora_rank: 8
supervised: {steps: 700, batch: 4, micro_batch: 1, learning_rate: 1.0e-3}
