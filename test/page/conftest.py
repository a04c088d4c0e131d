import re
import shutil

import pytest
from common import wait_for


@pytest.fixture(scope="module")
def chromium():
    api = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[only_loopback])


@pytest.fixture
def tab(chromium):
    page = chromium.new_page(viewport={"width": 1280, "height": 900})
    errors = []
    page.on("pageerror", lambda error: errors.append(error.message))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def viewed(running):
    """Starts `gesture run`, and gives its page's address and its process."""

    def start(*arguments):
        process = running("run", *arguments, "--view-address", "127.0.0.1:0")
        return wait_for(lambda: re.search(r"The page is at (\S+)\n", process.output))[1], process

    return start
