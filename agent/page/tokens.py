"""Token counts without a tokenizer."""


def count_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // 3)
