# The generative ranker with a teacher's rationales: accelerate launch -m harness.train recipe=prm_gpu
# Any 3B to 9B chat model can be the base. The steps make two passes over 10,000 pairs, in both orders, on eight GPUs.
_target_: harness.learning.training.rankers.TrainPRM
data: results/preferences-verified
out: results/prm-gpu
base: Qwen/Qwen3-8B
lora_rank: 64
supervised: {steps: 1250, batch: 4, micro_batch: 1, learning_rate: 1.0e-4, checkpoint_steps: 100}
