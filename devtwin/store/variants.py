"""Keeps what may differ between checkouts, with checksums that say when it has changed."""

import json
from zlib import crc32

from devtwin.model.convert import converter
from devtwin.model.record import Record
from devtwin.model.variants import Variants
from devtwin.store.state import State


def store_variants(state: State, record: Record, variants: Variants) -> None:
    """The result is the same in whatever order a record's events came."""
    name, earlier = record.id, state.variants.get(record.id)
    has_branch = bool(record.applicability.branch and record.live and not record.branch_ended)
    if not (variants.can_differ or has_branch or earlier):
        return
    if earlier:
        _remove(state, name, earlier)
    if not (variants.can_differ or has_branch):
        return
    checksum = (
        crc32(json.dumps([name, has_branch, converter(Variants).dump(variants)]).encode()) + 1
    )
    state.variants.set(name, variants)
    state.variant_checksums.set(name, checksum)
    _add(state, "variants", checksum)
    for fate in variants.fates:
        if fate.successor:
            state.predecessors.include(fate.successor, name)
    if variants.status_can_differ:
        state.unsettled.set(name, True)
    if made := [work.made for work in variants.works if work.began_off_main]:
        state.written_off_main.set(name, max(made))
    unlanded = sum(work.rests_on_code and not work.is_on_main for work in variants.works)
    if unlanded or has_branch:
        state.unlanded.set(name, unlanded)
        _add(state, "unlanded", checksum)


def _remove(state: State, name: str, variants: Variants) -> None:
    checksum = state.variant_checksums.get(name) or 0
    _add(state, "variants", -checksum)
    _add(state, "unlanded", -checksum if name in state.unlanded else 0)
    for table in (state.variants, state.variant_checksums, state.unlanded, state.unsettled):
        table.discard(name)
    state.written_off_main.discard(name)
    for fate in variants.fates:
        if fate.successor:
            state.predecessors.exclude(fate.successor, name)


def _add(state: State, fact: str, amount: int) -> None:
    facts = state.checkpoint.facts
    if total := facts.pop(fact, 0) + amount:
        facts[fact] = total
