# bo5_state with 10 candidates.
bo10_state:
  policy: {candidates: 10}
  world_model: {_target_: world_model.LLMWorldModel}
  ranker: {_target_: rankers.BestOfN}
