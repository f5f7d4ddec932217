# @package _global_
# Small models on this machine's CPU: no key, no GPU.
models:
  policy: {provider: local, name: HuggingFaceTB/SmolLM2-360M-Instruct}
  world_model: {provider: local, name: HuggingFaceTB/SmolLM2-135M-Instruct}
  ranker: {provider: cross_encoder, name: cross-encoder/ms-marco-MiniLM-L6-v2}
# On Gitea and MiniWoB++, trained ones take their place.
trained: auto
# More episodes in flight would only queue for the same cores.
concurrency: 2
