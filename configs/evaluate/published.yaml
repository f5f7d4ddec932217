# As `ranking`, with the published rankers and GPT-4o as its rows. Give data=FILE, and only=[...] for what you serve.
_target_: harness.learning.evaluating.ranking.recipe.RankerScores
out: results/published/ranking.json
rows:
  webarbiter:
    _target_: rankers.Knockout
    judge: {_target_: rankers.published.PairJudge, layout: {thoughts: true}}
    model: {provider: vllm, name: ZYao720/WebArbiter-8B-Qwen3}
  surfprm:
    _target_: rankers.Knockout
    judge: {_target_: rankers.published.PairJudge, layout: {thoughts: false}}
    model: {provider: vllm, name: polowitty/surfPRM-qwen3.5-9b}
  # SurfPRM's two decision forms: which response is better, and whether the first is.
  gpt4o_which:
    _target_: rankers.Knockout
    judge: {_target_: rankers.published.PairJudge, layout: {thoughts: true, question: which}}
    model: {provider: openai, name: gpt-4o}
  gpt4o_first:
    _target_: rankers.Knockout
    judge: {_target_: rankers.published.PairJudge, layout: {thoughts: true, question: first}}
    model: {provider: openai, name: gpt-4o}
