# GPT-4o, with SurfPRM as the ranker, on a vLLM server at VLLM_BASE_URL or this machine's port 8000.
defaults: [openai, _self_]
ranker: {provider: vllm, name: polowitty/surfPRM-qwen3.5-9b}
