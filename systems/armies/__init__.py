"""Battle groups, the orders that they take, and the commanders that give them."""

from . import commands, orders
from .battles import Battles
from .dispatch import Dispatch
from .group import Group
from .nodes import BattleNodes
from .table import Groups

__all__ = ["BattleNodes", "Battles", "Dispatch", "Group", "Groups", "commands", "orders"]
