# The ranker picks among the candidates from their actions alone.
bo5:
  ranker: {_target_: rankers.BestOfN}
