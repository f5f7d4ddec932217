# bo5_state, with a memory in front of the world model. `harness.mine recipe=memory` makes its file.
memory_state:
  world_model:
    _target_: world_model.Memory
    file: results/memory.jsonl
    fallback: {_target_: world_model.LLMWorldModel}
  ranker: {_target_: rankers.BestOfN}
