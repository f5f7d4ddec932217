# What `trained=` puts in place of each role. docs/results.md says how these values were chosen.
# The environments that the packaged stack was trained for, and where its memory met them.
origins:
  gitea: http://127.0.0.1:3300
  miniwob: http://127.0.0.1:8160
roles:
  policy:
    model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: "${folder}/policy"}
    policy: {copying: true}
  world_model:
    model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: "${folder}/world-model"}
    arms: [bo5_state, bo2_state, bo10_state, gated_state, tournament_state, shuffled_state]
    part:
      _target_: world_model.Memory
      file: ${folder}/memory.jsonl
      origin: ${origin}
      fallback: {_target_: world_model.LLMWorldModel}
  ranker:
    model:
      provider: cross_encoder
      name: cross-encoder/ms-marco-MiniLM-L6-v2
      adapter: ${folder}/ranker
      state_adapter: ${folder}/state-ranker
      vote_weight: 0.5
