"""A real Chromium, for tests that need to see what it shows."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")

# Every new window loads two pages for its address bar, which cost half as much CPU as a visit to ours.
_ADDRESS_BAR = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup"]
# Chromium heeds only the last list of features, so ours must repeat those that Playwright turns off.
_IN_PLAYWRIGHTS_WAY = [
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "PaintHolding",
    "ThirdPartyStoragePartitioning",
]
_ERRANDS = [
    "AimEnabled",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PreconnectToSearch",
]
_OPTIONS = [
    "--force-color-profile=srgb",
    f"--disable-features={','.join([*_ADDRESS_BAR, *_IN_PLAYWRIGHTS_WAY, *_ERRANDS])}",
]


@pytest.fixture(scope="module")
def chromium():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_OPTIONS)
