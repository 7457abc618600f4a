"""The table of subcommands. Each is imported when it is used, so that a server starts sooner."""

from collections import UserDict
from importlib import import_module
from typing import Any

import click

# By name: the module in this folder, and the function in it.
SUBCOMMANDS = {
    "serve": ("serving", "serve"),
    "gateway": ("gateways", "gateway"),
    "token": ("gateways", "token"),
    "run": ("running", "run"),
    "watch": ("remote", "watch"),
    "send": ("remote", "send"),
    "check": ("authoring", "check"),
    "new": ("authoring", "new"),
    "list": ("authoring", "list_"),
    "schema": ("authoring", "schema"),
    "view": ("serving", "view"),
    "verify": ("running", "verify"),
    "backup": ("backups", "backup"),
    "restore": ("backups", "restore"),
    "recover": ("backups", "recover"),
    "bench": ("benchmarks", "bench"),
    "loadtest": ("loadtest", "loadtest"),
    "client": ("clients", "client"),
    "bundle": ("bundling", "bundle"),
}


class Subcommands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> click.Command:
        found = self.data[name]
        if not isinstance(found, click.Command):
            module, function = found
            found = getattr(import_module(f".{module}", __package__), function)
        command: click.Command = found
        return command
