"""The tabs of one session, and what goes on in them."""

from harness.browser.tabs.tab import LiveTab, UnresponsiveError, reason_of
from harness.browser.tabs.window import Window

__all__ = ["LiveTab", "UnresponsiveError", "Window", "reason_of"]
