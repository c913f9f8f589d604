"""A session that starts in a fresh clone, or in a folder of repositories."""

from devtwin.agents.surroundings import boards_below
from devtwin.git.checkout import Checkout
from devtwin.hooks.event import HookCall


def start_with_no_board(call: HookCall, checkout: Checkout | None) -> None:
    if checkout and call.may_join(checkout.root):
        from devtwin.git.repository import Repository
        from devtwin.hooks.answers import start

        start(call, Repository(call.cwd, status=True), call.memory(checkout))
        if call.has_answered or checkout.may_have_a_board():
            return
    if found := boards_below(call.cwd):
        from devtwin.hooks.answers import start_above

        start_above(call, found)
