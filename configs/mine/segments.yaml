_target_: harness.learning.rollouts.segments.MineSegments
reward_model: {name: cross-encoder/ms-marco-MiniLM-L6-v2, adapter: "pkg:agent/trained/state-ranker"}
