# SmolLM2 on a CPU, with the programmatic judge.
_target_: harness.learning.training.world_model.TrainWorldModel
data: results/branches
out: results/world-model
base: HuggingFaceTB/SmolLM2-135M-Instruct
prompt: brief
page_tokens: 600
lora_rank: 8
shares: {gitea: 6}
supervised: {steps: 1400, batch: 4, passes: 2, micro_batch: 1, learning_rate: 1.0e-3, checkpoint_steps: 100}
alternatives: 6
grpo: {steps: 16, batch: 2, micro_batch: 8, learning_rate: 3.0e-5, checkpoint_steps: 4}
