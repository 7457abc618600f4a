"""Battle groups, the orders that they take, and the commanders that give them."""

from . import commands, orders, queries
from .battles import Battles
from .dispatch import Dispatch
from .group import Group
from .groups import Groups
from .nodes import BattleNodes

__all__ = ["BattleNodes", "Battles", "Dispatch", "Group", "Groups", "commands", "orders", "queries"]
