"""Opens pages in Chromium and in Firefox, and checks their accessibility with axe-core."""

import shutil
import sys
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
AXE = Path(sys.prefix, "node_modules", "axe-core", "axe.min.js")  # `make test` installs it
HEIGHT = 900
SCREENSHOT_STYLE = "sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA="
"""Playwright adds this empty style for a screenshot in Firefox, and the page's policy refuses it."""


class Screen(NamedTuple):
    browser: str
    width: int
    scheme: str

    def __str__(self):
        return f"{self.browser}-{self.width}-{self.scheme}"


SCREENS = [Screen(*each) for each in product(("chromium", "firefox"), (800, 1024, 1440), ("light", "dark"))]


class Browsers:
    """Each browser is launched when it is first needed. Firefox takes its colour scheme at the launch."""

    def __init__(self, playwright):
        self._playwright = playwright
        self._launched = cache(self._launch)

    def new_tab(self, screen):
        viewport = {"width": screen.width, "height": HEIGHT}
        if screen.browser == "chromium":
            return self._launched("chromium", None).new_page(viewport=viewport, color_scheme=screen.scheme)
        return self._launched("firefox", screen.scheme).new_page(viewport=viewport)

    def _launch(self, browser, scheme):
        if browser == "chromium":
            return self._playwright.chromium.launch(executable_path=CHROMIUM)
        preferences = {"layout.css.prefers-color-scheme.content-override": ("dark", "light").index(scheme)}
        return self._playwright.firefox.launch(
            channel="moz-firefox", executable_path=FIREFOX, firefox_user_prefs=preferences
        )


@contextmanager
def watched(tab):
    """No page may raise an error, open a dialog, or ask for anything but itself."""
    troubles = []

    def note(trouble):
        if SCREENSHOT_STYLE not in str(trouble):
            troubles.append(trouble)

    def note_request(request):
        if not request.is_navigation_request() and not request.url.startswith("data:"):
            troubles.append(request)

    for event in ("pageerror", "console", "dialog"):
        tab.on(event, note)
    tab.set_default_timeout(10_000)
    tab.on("request", note_request)
    yield tab
    tab.close()
    assert not troubles, troubles


def serious_faults(tab):
    """Returns the rule and the element of each serious or critical fault that axe-core finds."""
    if not tab.evaluate("'axe' in window"):
        tab.evaluate(f"() => {{ {AXE.read_text()} }}")
    violations = tab.evaluate("axe.run({ resultTypes: ['violations'] }).then((found) => found.violations)")
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    return [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]]
