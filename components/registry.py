"""A table of declarations by name, with the rules for a name that two modules want."""

import sys
from typing import TypeVar

import structlog

from ..config.schema.values import MAX_NAME_BYTES
from .reserved_names import RESERVED

T = TypeVar("T")
# When a plugin takes one of Garrison's names, Garrison's own declaration gets this prefix.
OURS = "garrison."
log = structlog.get_logger()


class PluginError(ValueError):
    """A plugin that cannot be loaded, or that declares what it may not."""


def is_plugin(module: str) -> bool:
    return not module.startswith(OURS)


def calling_module() -> str:
    """The module that called the caller, for a declaration that decorates nothing."""
    return str(sys._getframe(2).f_globals.get("__name__", "__main__"))


class Registry(dict[str, T]):
    """Steps, commands, components or the like, ours and plugins' together."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        # The module of each name that a plugin has declared.
        self.plugins: dict[str, str] = {}
        self._code: dict[str, str | None] = {}
        REGISTRIES[kind] = self

    def declare(
        self, name: str, declared: T, module: str, again: bool = False, source: object = None
    ) -> None:
        """A module that is imported twice may declare the same class or `source` function again.

        With `again`, it may replace anything that it has declared under that name.
        """
        self.check_name(name)
        if not is_plugin(module):
            assert name in self.plugins or name not in self, f"two {self.kind}s are named {name}"
            if name in self.plugins:
                self._give_way(name, declared, self.plugins[name])
            else:
                self[name] = declared
            return
        owner, code = self.plugins.get(name), getattr(source or declared, "__qualname__", None)
        if name in RESERVED.get(self.kind, ()):
            raise PluginError(f'the {self.kind} "{name}" is already declared by Garrison')
        if owner and not (owner == module and (again or self._code.get(name) == code)):
            raise PluginError(f'the {self.kind} "{name}" is already declared by {owner}')
        if name in self and not owner:
            self._give_way(name, self[name], module)
        self[name], self.plugins[name] = declared, module
        self._code[name] = code

    def check_name(self, name: object) -> None:
        """For a decorator, which is given a class or a function if its name has been left out."""
        if callable(name):
            raise PluginError(f'@{self.kind} needs a name, as in @{self.kind}("name")')
        if not isinstance(name, str) or not 0 < len(name.encode()) <= MAX_NAME_BYTES:
            raise PluginError(f"a {self.kind}'s name is 1 to {MAX_NAME_BYTES} bytes, not {name!r}")

    def _give_way(self, name: str, ours: T, module: str) -> None:
        # In its old place, since the order of some tables is their priority.
        entries = [*self.items()]
        entries.insert([*self].index(name), (OURS + name, ours))
        self.clear()
        self.update(entries)
        log.warning(
            f"a plugin's {self.kind} takes the name of one of Garrison's",
            name=name,
            plugin=module,
            ours_is_now=OURS + name,
        )

    def displaced(self) -> dict[str, str]:
        """Each name that a plugin has taken from one of ours, and the name that ours has now."""
        return {name: OURS + name for name in self.plugins if OURS + name in self}

    def ours(self, name: str) -> str:
        """The name that Garrison's own has now."""
        return OURS + name if OURS + name in self else name


REGISTRIES: dict[str, Registry] = {}  # type: ignore[type-arg]
