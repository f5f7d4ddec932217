# The candidates play a knockout in WebArbiter's format, with their thoughts. Use it with models=webarbiter.
webarbiter:
  ranker:
    _target_: rankers.Knockout
    judge: {_target_: rankers.published.PairJudge, layout: {thoughts: true}}
