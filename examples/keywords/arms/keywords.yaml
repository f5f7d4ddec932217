keywords:
  ranker:
    _target_: keyword_ranker.KeywordRanker
    repeat_penalty: 5
