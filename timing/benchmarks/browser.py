"""A headless Chromium that Selenium drives, for the player's benchmark and tests."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-sync "
    "--disable-background-networking --disable-component-update --window-size=1400,900"
)


def why_unavailable() -> str:
    has_all = shutil.which("chromium") and shutil.which("chromedriver") and find_spec("selenium")
    return "" if has_all else "it needs the packages chromium, chromium-driver and python3-selenium"


@contextmanager
def chromium(folder: Path) -> Iterator[Any]:
    """Its profile and its downloads go into `folder`."""
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = str(shutil.which("chromium"))
    as_root = ["--no-sandbox"] * (os.geteuid() == 0)
    for flag in (*_FLAGS.split(), f"--user-data-dir={folder / 'profile'}", *as_root):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(folder)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = Service(str(shutil.which("chromedriver")))
    with webdriver.Chrome(service=service, options=options) as browser:
        yield browser
