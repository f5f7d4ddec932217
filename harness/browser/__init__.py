"""Chromium as an agent uses it: act, wait for the effects, read the page. See `docs/browser.md`."""

from harness.browser.browser import Browser
from harness.browser.session import Outcome, Session
from harness.browser.settings import BrowserSettings

__all__ = ["Browser", "BrowserSettings", "Outcome", "Session"]
