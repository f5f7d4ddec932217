# The rows of results/matching.json. `make matching` builds all that they need.
_target_: harness.learning.evaluating.matching.Matching
data: results/branches
second_matcher: {provider: cross_encoder, name: cross-encoder/ms-marco-MiniLM-L6-v2}
rows:
  action_words: {_target_: world_model.baselines.ActionWords}
  prompted:
    _target_: world_model.LLMWorldModel
    model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct}
  full_page:
    _target_: world_model.LLMWorldModel
    model:
      provider: local
      name: HuggingFaceTB/SmolLM2-135M-Instruct
      adapter: results/world-model-full-page/supervised
      max_tokens: 240
  diff:
    _target_: world_model.LLMWorldModel
    model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: results/world-model/supervised}
  grpo:
    _target_: world_model.LLMWorldModel
    model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: results/world-model/grpo}
  memory: {_target_: world_model.Memory, file: results/memory.jsonl}
  peek: {_target_: world_model.Peek}
