# bo5_state, with each candidate really tried in a fork that cannot write. The ceiling for any predictor.
peek_state:
  world_model: {_target_: world_model.Peek}
  ranker: {_target_: rankers.BestOfN}
