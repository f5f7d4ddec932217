# Control: any one of the candidates.
random:
  ranker: {_target_: rankers.RandomPick}
