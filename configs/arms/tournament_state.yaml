# The candidates, each with its predicted result, play a knockout.
tournament_state:
  world_model: {_target_: world_model.LLMWorldModel}
  ranker: {_target_: rankers.Knockout}
  # Its rounds wait for each other, so each verdict is kept to one token.
  judge: {verdict: logprobs}
