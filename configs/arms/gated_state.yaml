# bo5_state, which looks ahead only where fewer than four in five samples agree.
gated_state:
  world_model: {_target_: world_model.LLMWorldModel}
  ranker: {_target_: rankers.BestOfN}
  gate: 0.8
