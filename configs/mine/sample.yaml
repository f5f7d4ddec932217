# A test for rankers: at each held-out step, the wrong actions that the cloned policy really proposes.
_target_: harness.learning.mining.revisions.Sample
data: results/preferences
out: results/sampled-actions
splits: [validation, held_out]
branches: results/branches
model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: results/policy/policy}
policy: {copying: true}
concurrency: 1
