# The generative ranker of `harness.train recipe=prm`, beside its base model.
_target_: harness.learning.evaluating.ranking.recipe.RankerScores
data: results/sampled
out: results/prm.json
views: actions
rows:
  untrained:
    _target_: rankers.Knockout
    judge: {_target_: rankers.published.PairJudge, layout: {compact: true, rationale: false, prompt_tokens: 300}}
    model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct}
  trained:
    _target_: rankers.Knockout
    judge: ${..untrained.judge}
    model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: results/prm/ranker}
