# The ranker picks among the candidates, each with its predicted result.
bo5_state:
  world_model: {_target_: world_model.LLMWorldModel}
  ranker: {_target_: rankers.BestOfN}
