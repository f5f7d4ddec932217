# As webarbiter, with each candidate's predicted result, which the checkpoint was not trained on.
webarbiter_state:
  world_model: {_target_: world_model.LLMWorldModel}
  ranker:
    _target_: rankers.Knockout
    judge: {_target_: rankers.published.PairJudge, layout: {thoughts: true}}
