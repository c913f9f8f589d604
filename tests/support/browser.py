"""What a person does in a page, for Playwright."""

import json

from playwright.sync_api import expect

AGENT = "ana+claude@auth-fix-3f2a"
#: The cards of the inbox that have not been dealt with.
WAITING = ".item:not(.settled)"


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def centre(locator, *, scroll=True):
    """Where it is in the window; with `scroll`, once it is there to be clicked."""
    if scroll:
        locator.hover()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def titles(page):
    return expect(page.locator("main [data-item]"))


def batch(store, lines):
    return store.batch("\n".join(map(json.dumps, lines))).items
