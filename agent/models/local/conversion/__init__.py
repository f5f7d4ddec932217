"""From Hugging Face safetensors to a cached ONNX graph, without torch."""
