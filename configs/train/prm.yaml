# The generative ranker: SmolLM2 on a CPU, on answers alone.
_target_: harness.learning.training.rankers.TrainPRM
data: results/preferences
out: results/prm
base: HuggingFaceTB/SmolLM2-135M-Instruct
lora_rank: 8
layout: {compact: true, rationale: false, prompt_tokens: 300}
supervised: {steps: 300, batch: 8, micro_batch: 2, learning_rate: 1.0e-3}
