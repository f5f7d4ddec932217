"""One task in WebArena's format."""

from collections.abc import Mapping
from decimal import Decimal
from hashlib import sha256
from typing import Self

from pydantic import field_validator

from harness.guard.urls import Address
from harness.nested import map_text
from harness.scoring import Checks
from harness.scoring.fields import PLACEHOLDER, Name, Names, Part, Trimmed, web_address

AND = "|AND|"
SHOP = "__SHOPPING__"
WEBARENA_PLACEHOLDERS = frozenset(
    {SHOP, "__SHOPPING_ADMIN__", "__REDDIT__", "__GITLAB__", "__MAP__", "__WIKIPEDIA__", "__HOMEPAGE__"}
)


def placeholder(site: str) -> str:
    """`gitlab`, `GITLAB` and `__GITLAB__` all give `__GITLAB__`."""
    return f"__{site.strip('_').upper()}__"


class TaskSpec(Part):
    task_id: Name
    intent: Name
    start_url: Name
    eval: Checks
    old_task_id: Name | None = None
    """WebArena-Lite's number for the task among WebArena's 812."""
    intent_template_id: Trimmed = ""
    intent_template: str = ""
    sites: Names = ()
    storage_state: Trimmed = ""
    """A Playwright storage-state file with the cookies to start from."""
    require_reset: bool = False
    """Whether the task changes its sites."""
    geolocation: object = None
    shop_url: str = SHOP
    """Where the `func:shopping_*` calls go."""

    @property
    def start_urls(self) -> list[str]:
        return [url.strip() for url in self.start_url.split(AND)]

    @property
    def urls(self) -> list[str]:
        """Every address that the task names."""
        return [*self.start_urls, *self.eval.urls, *([self.shop_url] if self.eval.needs_shop else [])]

    @property
    def site_names(self) -> tuple[str, ...]:
        """Its `sites` in lower case, or else the origins or placeholders that it starts on."""
        starts = (
            unfilled[0].strip("_").lower() if (unfilled := PLACEHOLDER.match(url)) else Address.of(url).site
            for url in self.start_urls
        )
        return tuple(dict.fromkeys([site.casefold() for site in self.sites] or starts))

    @property
    def needs_grader(self) -> bool:
        return self.eval.needs_grader

    @property
    def digest(self) -> str:
        """Changes when the task is edited, but not when its file is only laid out anew."""
        return sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]

    @property
    def placeholders(self) -> frozenset[str]:
        """Those still unfilled. A name that is not WebArena's counts only at the start of a URL."""
        anywhere = WEBARENA_PLACEHOLDERS.intersection(
            PLACEHOLDER.findall(self.intent + self.eval.model_dump_json())
        )
        return anywhere.union(match[0] for match in map(PLACEHOLDER.match, self.urls) if match)

    def with_sites(self, placeholders: Mapping[str, str]) -> Self:
        """A copy with these sites' URLs in place of their placeholders."""
        urls = {placeholder(site): url.strip().rstrip("/") for site, url in placeholders.items()}

        def fill(text: str) -> str:
            return PLACEHOLDER.sub(lambda match: urls.get(match[0], match[0]), text)

        return self.model_validate(map_text(self.model_dump(mode="json"), fill))

    @field_validator("task_id", "old_task_id", "intent_template_id", mode="before")
    @classmethod
    def _whole_number(cls, value: object) -> object:
        """Data-frame exports write 12 as 12.0."""
        return str(value).removesuffix(".0") if isinstance(value, Decimal) else value

    @field_validator("start_url")
    @classmethod
    def _web_addresses(cls, start_url: str) -> str:
        for url in start_url.split(AND):
            web_address(url.strip())
        return start_url

    @field_validator("geolocation")
    @classmethod
    def _no_geolocation(cls, geolocation: object) -> None:
        if geolocation:
            raise ValueError("is not supported; remove it or make it null")
