# Control: bo5_state with each prediction dealt to another candidate.
shuffled_state:
  world_model: {_target_: world_model.LLMWorldModel}
  ranker: {_target_: rankers.BestOfN}
  shuffle_predictions: true
