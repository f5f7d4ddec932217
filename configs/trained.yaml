# What `trained=` puts in place of each role.
# `trained=auto` is the packaged stack on the sites that it was trained for, and nothing elsewhere.
packaged: pkg:agent/trained
sites: [gitea, miniwob]
roles:
  policy:
    model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: "${folder}/policy"}
    # A cloned policy is so sure of itself that cooler samples would leave little to rank.
    policy: {copying: true, temperature: 1.5, top_p: 1}
  world_model:
    model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: "${folder}/world-model"}
    arms: [bo5_state, bo2_state, bo10_state, gated_state, tournament_state, shuffled_state]
    part:
      _target_: world_model.Memory
      file: ${folder}/memory.jsonl
      site: ${site}
      fallback: {_target_: world_model.LLMWorldModel}
  ranker:
    model:
      provider: cross_encoder
      name: cross-encoder/ms-marco-MiniLM-L6-v2
      adapter: ${folder}/ranker
      state_adapter: ${folder}/state-ranker
      vote_weight: 0.5
