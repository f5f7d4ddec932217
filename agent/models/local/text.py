"""Making a page's text fit for a tokenizer."""

import re


def valid_unicode(text: str) -> str:
    """Pages can hold lone surrogates, which tokenizers refuse. Their stand-in is plain in a pattern too."""
    return re.sub(r"[\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)
