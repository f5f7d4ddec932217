# Adds a frozen world model's prediction to each action.
_target_: harness.learning.mining.revisions.Predict
data: results/preferences
out: results/preferences-state
world_model: {_target_: world_model.Memory, file: results/memory.jsonl, as_if_new: true}
