# The rows of results/ranking.json. Each is a ranker as in an arm, with its model beside it.
_target_: harness.learning.evaluating.ranking.recipe.RankerScores
data: results/sampled
out: results/ranking.json
rows:
  untrained:
    _target_: rankers.BestOfN
    model: {provider: cross_encoder, name: cross-encoder/ms-marco-MiniLM-L6-v2}
  random:
    _target_: rankers.BestOfN
    model: {provider: cross_encoder, name: cross-encoder/ms-marco-MiniLM-L6-v2, adapter: results/ranker-random/ranker}
  graph:
    _target_: rankers.BestOfN
    model: {provider: cross_encoder, name: cross-encoder/ms-marco-MiniLM-L6-v2, adapter: results/ranker-graph/ranker}
  graph_state:
    _target_: rankers.BestOfN
    model: {provider: cross_encoder, name: cross-encoder/ms-marco-MiniLM-L6-v2, adapter: results/ranker-graph-state/ranker}
    predictions: true
