"""Puts plugins' systems and selects among ours, the same way whatever order they were loaded in."""

from collections.abc import Mapping, Sequence

from ...components.registry import PluginError
from ...config.loading.faults import unknown


def place(
    what: str, ours: Sequence[str], wanted: Mapping[str, tuple[str | None, str | None]]
) -> list[str]:
    """`wanted` has, for each plugin's name, what it comes after and what it comes before.

    Two that want the same place go in the order of their names.
    """
    known = [*ours, *wanted]
    for name, anchors in wanted.items():
        for anchor in anchors:
            if anchor is not None and anchor not in known:
                raise PluginError(f'the {what} "{name}": {unknown(what, str(anchor), known)}')
    order, left = list(ours), sorted(wanted)
    while left:
        ready = [one for one in left if {*wanted[one]} <= {*order, None}]
        if not ready:
            raise PluginError(f"the {what}s {', '.join(left)} cannot be put in any order")
        left.remove(name := ready[0])
        after, before = wanted[name]
        last = len(order) if before is None else order.index(before)
        at = last if after is None else order.index(after) + 1
        if at > last:
            raise PluginError(
                f'the {what} "{name}" cannot be after "{after}" and before "{before}"'
            )
        while at < last and order[at] in wanted and wanted[order[at]][0] == after:
            at += 1
        order.insert(at, name)
    return order
