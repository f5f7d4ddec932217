"""URLs in the form that Chromium gives them."""

from pydantic import AnyUrl

WEB_SCHEMES = ("http", "https")


def origin_of(url: str) -> str:
    """`scheme://host:port`, or `scheme:` for a URL without a host. Raises ValueError for a non-URL."""
    parsed = AnyUrl(url)
    return f"{parsed.scheme}://{parsed.host}:{parsed.port}" if parsed.host else f"{parsed.scheme}:"
