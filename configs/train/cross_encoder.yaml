# The ranker that makes search nearly free. A batch counts steps, each with a draw of its negatives.
_target_: harness.learning.training.rankers.TrainCrossEncoder
data: results/preferences
out: results/ranker-graph
base: cross-encoder/ms-marco-MiniLM-L6-v2
lora_rank: 16
supervised: {steps: 2000, batch: 4, micro_batch: 1, learning_rate: 1.0e-3, checkpoint_steps: 100}
