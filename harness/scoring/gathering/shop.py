"""What the checks ask of the shop's REST interface (Magento)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from agent.errors import SiteError

PUBLISHED_ADMIN = ("admin", "admin1234")
"""The account that ships in WebArena's shop image."""
TIMEOUT_SECONDS = 60
NEWEST_ORDER = (
    "searchCriteria[sortOrders][0][field]=created_at"
    "&searchCriteria[sortOrders][0][direction]=DESC"
    "&searchCriteria[pageSize]=1"
)


class _Order(BaseModel):
    increment_id: int


class _Orders(BaseModel):
    items: Annotated[list[_Order], Field(min_length=1)]


class _Rating(BaseModel):
    percent: int


class _Review(BaseModel):
    nickname: str = ""
    ratings: list[_Rating] = []


@dataclass(frozen=True)
class Shop:
    url: str
    admin: tuple[str, str] = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)

    async def latest_order_url(self) -> str:
        orders = await self._get(f"/rest/V1/orders?{quote(NEWEST_ORDER, safe='=&')}", _Orders)
        return f"{self.url}/sales/order/view/order_id/{orders.items[0].increment_id}/"

    async def latest_review_author(self, sku: str) -> str:
        return (await self._latest_review(sku)).nickname

    async def latest_review_rating(self, sku: str) -> str:
        ratings = (await self._latest_review(sku)).ratings
        return str(ratings[0].percent) if ratings else ""

    async def _latest_review(self, sku: str) -> _Review:
        reviews = await self._get(f"/rest/V1/products/{quote(sku, safe='')}/reviews", list[_Review])
        return reviews[-1] if reviews else _Review()

    async def _get[T](self, path: str, shape: type[T]) -> T:
        account = {"username": self.admin[0], "password": self.admin[1]}
        token = await self._fetch("/rest/default/V1/integration/admin/token", str, {}, account)
        return await self._fetch(path, shape, {"Authorization": f"Bearer {token}"})

    async def _fetch[T](
        self, path: str, shape: type[T], headers: Mapping[str, str], body: Mapping[str, str] | None = None
    ) -> T:
        subject = f"The shop's REST interface ({path.partition('?')[0]})"
        try:
            # Without the variables' proxy, as the browser reaches the shop.
            async with httpx2.AsyncClient(
                headers=self.headers, timeout=TIMEOUT_SECONDS, trust_env=False
            ) as http:
                response = await http.request(
                    "POST" if body else "GET", self.url + path, headers=headers, json=body
                )
        except httpx2.HTTPError as error:
            raise SiteError(f"{subject} could not be reached ({type(error).__name__}).") from error
        if not response.is_success:
            raise SiteError(
                f"{subject} answered {response.status_code}. Check the shop and its admin account."
            )
        try:
            return TypeAdapter(shape).validate_json(response.content)
        except ValidationError:
            raise SiteError(
                f"{subject} did not answer as Magento does."
            ) from None  # The cause quotes the reply.
