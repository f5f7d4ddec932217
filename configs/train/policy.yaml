# Behaviour cloning of the local policy, on a CPU.
_target_: harness.learning.training.rankers.ClonePolicy
data: results/preferences
out: results/policy
base: HuggingFaceTB/SmolLM2-135M-Instruct
lora_rank: 8
supervised: {steps: 400, batch: 3, micro_batch: 1, learning_rate: 1.0e-3}
