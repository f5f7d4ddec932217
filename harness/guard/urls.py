"""URLs, read by the same standard as Chromium reads them."""

from ipaddress import ip_address
from typing import NamedTuple

from pydantic import AnyUrl, ValidationError

DEFAULT_PORTS = {"http": 80, "https": 443}


class Address(NamedTuple):
    """A URL without its credentials, query and fragment."""

    scheme: str = ""
    host: str = ""
    port: int | None = None
    path: str = ""

    @classmethod
    def of(cls, url: str) -> Address:
        """Every part is empty if `url` is not an absolute URL."""
        try:
            parsed = AnyUrl(url)
        except ValidationError:
            return cls()
        return cls(parsed.scheme, parsed.host or "", parsed.port, parsed.path or "")

    @property
    def is_web(self) -> bool:
        return self.scheme in DEFAULT_PORTS

    @property
    def is_local(self) -> bool:
        """Whether the host is on this machine or its own network, going by its name alone."""
        try:
            return not ip_address(self.host.strip("[]")).is_global
        except ValueError:
            return "." not in self.host or self.host.endswith((".localhost", ".local"))

    @property
    def origin(self) -> str:
        port = "" if self.port == DEFAULT_PORTS.get(self.scheme) else f":{self.port}"
        return f"{self.scheme}://{self.host}{port}"

    @property
    def site(self) -> str:
        """What owning this URL grants: a web page's origin, a file's folder, or else the URL alone."""
        if self.is_web:
            return self.origin
        if self.scheme == "file":
            return f"{self.origin}{self.path.rpartition('/')[0]}/"
        return f"{self.scheme}:{self.host}{self.path}"

    @property
    def printable_path(self) -> str:
        """Without what follows `;`, where some servers keep a session id."""
        return self.path.partition(";")[0]

    @property
    def printable(self) -> str:
        """Without a session id or a script's text."""
        if self.host or self.scheme == "file":
            return self.origin + self.printable_path
        return f"{self.scheme}:" if self.scheme else ""
