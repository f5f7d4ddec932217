# GPT-4o, with WebArbiter as the ranker, on a vLLM server at VLLM_BASE_URL or this machine's port 8000.
defaults: [openai, _self_]
ranker: {provider: vllm, name: ZYao720/WebArbiter-8B-Qwen3}
