# DPO on the steps of solved episodes, and then GRPO against the reward model, on a CPU.
_target_: harness.learning.training.policy.ImprovePolicy
data: results/choices
out: results/improved
base: HuggingFaceTB/SmolLM2-135M-Instruct
lora_rank: 8
start: pkg:agent/trained/policy
# One pass over the 480 hardest choices. A high kl ends the push on a pair once its order has turned.
dpo: {steps: 120, batch: 4, micro_batch: 1, learning_rate: 4.0e-4, kl: 0.5, cloning: 5}
# Unscaled, so that a group of equally bad replies teaches nothing.
grpo: {steps: 8, batch: 2, completions: 4, micro_batch: 8, learning_rate: 5.0e-5, max_tokens: 128, arguments: {scale_rewards: none}}
reward_model: {name: cross-encoder/ms-marco-MiniLM-L6-v2, adapter: results/reward-model/ranker}
world_model:
  _target_: world_model.LLMWorldModel
  model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: "pkg:agent/trained/world-model"}
