# A vLLM server at VLLM_BASE_URL, or on this machine's port 8000.
policy: {provider: vllm, name: Qwen/Qwen3-8B}
world_model: {provider: vllm, name: Qwen/Qwen3-8B}
ranker: {provider: vllm, name: Qwen/Qwen3-8B}
