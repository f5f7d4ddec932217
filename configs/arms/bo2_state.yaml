# bo5_state with 2 candidates.
bo2_state:
  policy: {candidates: 2}
  world_model: {_target_: world_model.LLMWorldModel}
  ranker: {_target_: rankers.BestOfN}
