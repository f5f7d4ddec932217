# The candidates play a knockout in SurfPRM's format, as actions alone. Use it with models=surfprm.
surfprm:
  ranker:
    _target_: rankers.Knockout
    judge: {_target_: rankers.published.PairJudge, layout: {thoughts: false}}
