# The paper's setting, for eight GPUs: accelerate launch -m harness.train recipe=world_model_8b
# The judge is served apart from them, at VLLM_BASE_URL.
_target_: harness.learning.training.world_model.TrainWorldModel
data: results/branches
out: results/world-model-8b
base: Qwen/Qwen3-8B
prompt: full
page_tokens: 8000
lora_rank: null
supervised: {steps: 0, batch: 4, micro_batch: 1, learning_rate: 1.0e-5, checkpoint_steps: 100}
grpo:
  steps: 4830
  batch: 4
  micro_batch: 1
  learning_rate: 1.0e-6
  max_tokens: 2048
  checkpoint_steps: 100
  arguments: {use_vllm: true, vllm_mode: colocate}
matcher:
  provider: vllm
  name: Qwen/Qwen3-32B
  page_tokens: 16000
  extra_body: {chat_template_kwargs: {enable_thinking: false}}
