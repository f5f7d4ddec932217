# Can the judge be gamed? The first three must score at chance, and padding must earn nothing.
_target_: harness.learning.evaluating.matching.Matching
data: results/branches
out: results/matcher-controls.json
rows:
  empty: {_target_: world_model.baselines.Constant}
  constant: {_target_: world_model.baselines.Constant, text: "Opens a new page. Shows Issues; Settings; Submit."}
  current_page: {_target_: world_model.baselines.CurrentPage}
  action_words: {_target_: world_model.baselines.ActionWords}
  action_words_padded:
    _target_: world_model.baselines.CurrentPage
    after: {_target_: world_model.baselines.ActionWords}
  memory: {_target_: world_model.Memory, file: results/memory.jsonl}
  memory_padded:
    _target_: world_model.baselines.CurrentPage
    after: {_target_: world_model.Memory, file: results/memory.jsonl}
