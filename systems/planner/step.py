"""What a step is, what it can answer, and the table that all steps are declared in."""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, get_args, get_origin

from typing_extensions import TypeVar

from ...components.registry import PluginError, Registry, is_plugin
from ...config.schema.characters import CharacterType
from ...config.schema.values import Record
from ..core.conditions import check_conditions

if TYPE_CHECKING:
    from ..npc import Npc


class StepTuning(Record):
    """Extend this with a step's settings, each with a default and a description."""


@dataclass(slots=True)
class Wait:
    """A step's answer: sleep until a wake comes, or until some time has passed."""

    until: int = 0
    """The `Wake` bits that resume the step."""
    seconds: float | None = None
    """Seconds after which the step is resumed with `Wake.TIME`; None for no limit."""


@dataclass(slots=True)
class Done:
    """A step's answer: it has ended."""

    reason: str
    """Why the step ended, as `why` shows it."""
    succeeded: bool = True
    """False makes the entry rest for the world's `failure_pause` before it starts again."""


@dataclass(slots=True)
class Push:
    """A step's answer: run another step as its child."""

    step: str
    """The name of the child step."""
    state: Any = field(default_factory=dict)
    """The child's first state: a dict of its fields, or an instance of its state type."""
    meanwhile: Wait = field(default_factory=Wait)
    """What resumes the parent while the child runs."""


@dataclass(slots=True)
class Recall:
    """A step's answer: stop its child as soon as that is allowed. `child_ended` is then called."""

    reason: str
    """Why the child is stopped, as `why` shows it."""


@dataclass(slots=True)
class Refusal:
    """Why a step cannot start. With no wake and no time, the step is asked again after the world's
    `retry_interval`."""

    reason: str
    """Why the step cannot start, as `why` shows it."""
    until: int = 0
    """The `Wake` bits at which the step is asked again."""
    seconds: float | None = None
    """Seconds after which the step is asked again."""


Outcome = Wait | Done | Push | Recall
T = TypeVar("T", bound=StepTuning)
State = TypeVar("State", default=Any)


class Step(Generic[T, State]):
    """Extend `Step[Tuning]`, or `Step[Tuning, State]` for a dataclass as the state. One object
    serves every NPC, so keep what belongs to one NPC in `npc.state`.

    The first paragraph of a step's docstring is its summary.
    """

    name: ClassVar[str]
    needs: ClassVar[int]
    forbids: ClassVar[int]
    tuning_model: ClassVar[type[StepTuning]] = StepTuning
    # A dataclass, or dict. A shipped step that keeps no state has None, which costs nothing.
    _state_type: ClassVar[type[Any] | None] = None
    # Most steps have no `stop` of their own, so the planner saves the call.
    _has_stop: ClassVar[bool] = False

    tuning: T
    """The step's settings, from the tree's entry and the scenario's `[steps.NAME]`."""
    obeys_attack_orders: ClassVar[bool] = False
    """Set this in a step that fights the NPC's target. The commands `attack` and `infight` are
    refused for an NPC whose tree has no such step."""

    def __init__(self, tuning: T) -> None:
        self.tuning = tuning

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for base in vars(cls).get("__orig_bases__", ()):
            origin = get_origin(base)
            for given in get_args(base):
                if isinstance(given, type) and issubclass(given, StepTuning):
                    cls.tuning_model = given
                elif is_dataclass(given) and issubclass(origin, Step):
                    cls._state_type = _checked_state_type(cls, given)
            if origin is Step and cls._state_type is None:
                _check_untyped(cls, get_args(base)[1])
        cls._has_stop = cls.stop is not Step.stop
        if is_plugin(cls.__module__):
            cls._state_type, cls._has_stop = cls._state_type or dict, True

    @classmethod
    def unfit(cls, character: CharacterType) -> str | None:
        """Why a type could never run this step. Such a type is refused at load."""
        return None

    def refuse(self, npc: "Npc[State]") -> Refusal | None:
        """Says why the step cannot start now, or gives None. It must change nothing, and draw no
        random number, because `why` and the audit call it too."""
        return None

    def start(self, npc: "Npc[State]") -> Outcome:
        """Called once, when the tree chooses the step or a parent pushes it."""
        return Done("has nothing to do")

    def resume(self, npc: "Npc[State]", woke: int) -> Outcome:
        """Called when a `Wait` ends. `woke` has the `Wake` bits that ended it."""
        return Done("finished waiting")

    def child_ended(self, npc: "Npc[State]", done: Done) -> Outcome:
        """Called when a child that the step pushed has ended. By default, the step ends too."""
        return done

    def stop(self, npc: "Npc[State]", reason: str) -> None:
        """Called however the step ends. The planner itself ends the step's order to move and its
        look, and frees its node."""


def _checked_state_type(cls: type[Any], state_type: Any) -> Any:
    for one in fields(state_type):
        if one.init and one.default is one.default_factory is MISSING:
            raise PluginError(f'the state of {cls.__name__} needs a default for "{one.name}"')
    return state_type


def _check_untyped(cls: type[Any], given: Any) -> None:
    if not (given is Any or isinstance(given, TypeVar) or (get_origin(given) or given) is dict):
        raise PluginError(f"the state type of {cls.__name__} needs @dataclass")


S = TypeVar("S", bound=type[Step[Any, Any]])
STEPS = Registry[type[Step[Any]]]("step")


def state_type_of(name: str) -> type[Any] | None:
    """A dataclass, or dict, or None for a step that keeps no state."""
    return STEPS[name]._state_type


def step(name: str, needs: int = 0, forbids: int = 0) -> Callable[[S], S]:
    """Declares a step, with the conditions that every entry of it needs and forbids."""
    STEPS.check_name(name)
    check_conditions(needs)
    check_conditions(forbids)

    def declare(cls: S) -> S:
        STEPS.declare(name, cls, cls.__module__, again=True)
        cls.name, cls.needs, cls.forbids = name, needs, forbids
        return cls

    return declare
