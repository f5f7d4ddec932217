"""A task's `eval` object: what must hold when the episode ends."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Discriminator, Field, Tag, field_validator, model_validator

from harness.scoring.calls import LOCATOR_CALLS, URL_CALLS, Call, parse_call
from harness.scoring.fields import OR, Part, Reference, Trimmed, as_list, web_address, without_password

NOT_ACHIEVABLE = "N/A"
LAST_PAGE = "last"
FIELD_OF_TYPE = {
    "string_match": "reference_answers",
    "url_match": "reference_url",
    "program_html": "program_html",
}

CheckType = Literal["string_match", "url_match", "program_html"]
References = Annotated[tuple[Reference, ...], BeforeValidator(as_list), Field(min_length=1)]
Graded = Annotated[
    Annotated[Literal["N/A"], Tag("bare")] | Annotated[References, Tag("list")],
    Discriminator(lambda value: "bare" if value == NOT_ACHIEVABLE else "list"),
]


class Expected(Part):
    """What a text is compared with."""

    model_config = ConfigDict(extra="forbid")

    exact_match: Reference | None = None
    must_include: References | None = None
    fuzzy_match: Graded | None = None
    """Graded by a model. A bare "N/A", outside a list, marks a task that cannot be done."""

    @model_validator(mode="after")
    def _compares_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("has nothing to compare; give exact_match, must_include or fuzzy_match")
        if self.fuzzy_match == NOT_ACHIEVABLE and len(self.model_fields_set) > 1:
            raise ValueError('fuzzy_match "N/A" marks a task that cannot be done, so it must stand alone')
        return self


class PageCheck(Part):
    url: Trimmed = LAST_PAGE
    locator: Trimmed = ""
    """A script that gives the text to check, or a `func:` call. Empty means the page's whole HTML."""
    prep_actions: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    """Scripts to run before the locator."""
    required_contents: Expected

    @property
    def url_call(self) -> Call | None:
        return parse_call(self.url, URL_CALLS)

    @property
    def locator_call(self) -> Call | None:
        return parse_call(self.locator, LOCATOR_CALLS)

    @field_validator("url")
    @classmethod
    def _known_url(cls, url: str) -> str:
        return url if url == LAST_PAGE or parse_call(url, URL_CALLS) else web_address(url)

    @field_validator("locator")
    @classmethod
    def _known_locator(cls, locator: str) -> str:
        is_script = locator.startswith(("document.", "[...document."))
        if locator and not is_script and not parse_call(locator, LOCATOR_CALLS):
            raise ValueError(
                f"{locator!r} is not supported; write a script such as "
                "document.querySelector('h1').outerText, or leave it empty for the whole page"
            )
        return locator

    @field_validator("required_contents")
    @classmethod
    def _one_comparison(cls, expected: Expected) -> Expected:
        if len(expected.model_fields_set) > 1:
            raise ValueError("WebArena would read only one of these comparisons; give each its own check")
        if expected.fuzzy_match == NOT_ACHIEVABLE:
            raise ValueError('fuzzy_match "N/A" belongs in reference_answers')
        return expected


class Checks(Part):
    eval_types: Annotated[tuple[CheckType, ...], BeforeValidator(as_list)]
    """The checks that count. Left out, they are the ones that are filled in."""
    reference_answers: Expected | None = None
    string_note: str = ""
    """Why the task cannot be done."""
    reference_url: Trimmed = ""
    url_note: Literal["EXACT", "GOLD in PRED"] | None = None
    program_html: Annotated[tuple[PageCheck, ...], BeforeValidator(as_list)] = ()

    @property
    def reference_urls(self) -> list[str]:
        return self.reference_url.split(OR) if self.reference_url else []

    @property
    def urls(self) -> list[str]:
        """Every address that the checks name."""
        pages = [check.url for check in self.program_html if check.url != LAST_PAGE and not check.url_call]
        return self.reference_urls + pages

    @property
    def needs_grader(self) -> bool:
        expectations = [self.reference_answers, *(check.required_contents for check in self.program_html)]
        return any(expected and expected.fuzzy_match for expected in expectations)

    @property
    def needs_shop(self) -> bool:
        calls = [call for check in self.program_html for call in (check.url_call, check.locator_call)]
        return any(call and call.needs_shop for call in calls)

    def without_passwords(self) -> Self:
        """A copy to store, for sites whose URLs hold their sign-in."""
        pages = tuple(
            check.model_copy(update={"url": without_password(check.url)}) for check in self.program_html
        )
        return self.model_copy(
            update={"reference_url": without_password(self.reference_url), "program_html": pages}
        )

    @model_validator(mode="before")
    @classmethod
    def _drop_unused(cls, data: Any) -> Any:
        """Published tasks keep junk in the fields of checks that they do not use."""
        if not isinstance(data, dict):
            return data
        filled = [kind for kind, field in FIELD_OF_TYPE.items() if data.get(field)]
        kinds = filled if data.get("eval_types") is None else as_list(data["eval_types"])
        unused = {field: None for kind, field in FIELD_OF_TYPE.items() if kind not in kinds and field in data}
        return data | unused | {"eval_types": kinds, "url_note": data.get("url_note") or None}

    @model_validator(mode="after")
    def _has_something_to_compare(self) -> Self:
        if not self.eval_types:
            raise ValueError(f"has nothing to compare; eval_types needs one of {', '.join(FIELD_OF_TYPE)}")
        for kind in self.eval_types:
            if not getattr(self, FIELD_OF_TYPE[kind]):
                raise ValueError(f"{kind} has nothing to compare, because {FIELD_OF_TYPE[kind]} is empty")
        return self

    @field_validator("reference_url")
    @classmethod
    def _no_empty_choice(cls, url: str) -> str:
        if url and not all(choice.strip("/ ") for choice in f" {url} ".split(OR)):
            raise ValueError("has an empty choice, which every URL would match")
        return url
