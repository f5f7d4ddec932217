# Goes on from the ranker of predicted states. A batch counts pairs of segments.
_target_: harness.learning.training.rankers.TrainRewardModel
data: results/segments
out: results/reward-model
base: cross-encoder/ms-marco-MiniLM-L6-v2
lora_rank: 16
start: pkg:agent/trained/state-ranker
supervised: {steps: 60, batch: 4, micro_batch: 1, learning_rate: 1.0e-4}
