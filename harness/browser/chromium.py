"""Finds a Chromium and starts it."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from playwright.async_api import Browser, Error, Playwright

from agent.errors import SetupError
from harness.browser.settings import BrowserSettings
from harness.guard import LAUNCH_ARGS

_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "microsoft-edge",
)
_MAC_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")

# Chromium reads only the last `--disable-features`, so this list begins with Playwright's own.
_DISABLED_FEATURES = (
    *("AimEnabled", "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync"),
    *("DestroyProfileOnBrowserClose", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "LensOverlay"),
    *("MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding", "PreconnectToSearch"),
    *("ThirdPartyStoragePartitioning", "Translate", "AutofillServerCommunication"),
    # Each context gets a window, and these would start two more renderers for it that no page uses.
    *("PreloadTopChromeWebUI", "WebUIOmniboxAimPopup", "WebUIOmniboxPopup", "SpareRendererForSitePerProcess"),
    # Keeps a tab's compositor from one page to the next.
    "RenderDocument",
)
_ARGS = (
    "--disable-background-networking",
    "--disable-domain-reliability",
    # Chromium would still ask Google for accounts and updates, so those go to a name that is never looked up.
    "--gaia-url=https://nowhere.invalid",
    "--component-updater=url-source=https://nowhere.invalid",
    "--host-resolver-rules=MAP nowhere.invalid ~NOTFOUND",
    "--disable-smooth-scrolling",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
)


def find_chromium(playwright: Playwright, headless: bool = True) -> str | None:
    """The system's own browser, or else the one that Playwright downloaded."""
    # The same engine without a browser window for each context, which is a good part of an episode's cost.
    shell = ("chromium-headless-shell", "chrome-headless-shell") if headless else ()
    candidates = (*shell, *_COMMANDS, *map(str, _usual_places()), playwright.chromium.executable_path)
    return next(filter(None, map(shutil.which, candidates)), None)


def _usual_places() -> Iterator[Path]:
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        yield from (folder / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)


async def launch(playwright: Playwright, settings: BrowserSettings) -> Browser:
    if settings.executable is None:
        executable = find_chromium(playwright, settings.headless)
        missing = "No Chromium was found. Run `python -m harness.browser` to install one."
    else:
        executable = shutil.which(Path(settings.executable).expanduser())
        missing = (
            f"browser.executable is {settings.executable}, which is not a program. Correct or remove it."
        )
    if executable is None:
        raise SetupError(missing)
    # Drawing in software is faster than on an emulated GPU.
    headless_args = ("--disable-gpu", f"--screen-info={{{settings.width}x{settings.height}}}")
    try:
        return await playwright.chromium.launch(
            executable_path=executable,
            headless=settings.headless,
            args=[*_ARGS, *(headless_args if settings.headless else ()), *LAUNCH_ARGS],
            handle_sigint=False,  # The run stops its episodes first, and then the browser.
        )
    except Error as error:
        remedy = (
            "Name another with browser.executable"
            if settings.headless
            else "Without a display, stay headless"
        )
        raise SetupError(f"{executable} did not start: {error.message.splitlines()[0]}. {remedy}.") from error
