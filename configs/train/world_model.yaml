# SmolLM2 on a CPU, with the programmatic judge.
_target_: harness.learning.training.world_model.TrainWorldModel
data: results/branches
out: results/world-model
base: HuggingFaceTB/SmolLM2-135M-Instruct
prompt: brief
page_tokens: 600
lora_rank: 8
supervised: {steps: 200, batch: 8, micro_batch: 2, learning_rate: 1.5e-3}
grpo: {steps: 24, batch: 2, micro_batch: 8, learning_rate: 3.0e-4, checkpoint_steps: 4}
