"""What a step is, what it can answer, and the table that all steps are declared in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar, get_args

from ...components.registry import Registry
from ...config.schema.characters import CharacterType
from ...config.schema.values import Record


class StepTuning(Record):
    """Extend this with a step's settings, each with a default and a description."""


@dataclass(slots=True)
class Wait:
    """Sleep until one of these wakes comes, or so many seconds have passed."""

    until: int = 0
    seconds: float | None = None


@dataclass(slots=True)
class Done:
    reason: str
    succeeded: bool = True


@dataclass(slots=True)
class Push:
    """Run another step as a child. The parent is still woken by what `meanwhile` names."""

    step: str
    state: dict[str, Any] = field(default_factory=dict)
    meanwhile: Wait = field(default_factory=Wait)


@dataclass(slots=True)
class Recall:
    """Stop the child, once it can be interrupted, and hear of that in `child_ended`."""

    reason: str


@dataclass(slots=True)
class Refusal:
    """Why a step cannot start. It is asked again at one of these wakes, or after so many seconds;
    with neither, after the world's retry interval."""

    reason: str
    until: int = 0
    seconds: float | None = None


Outcome = Wait | Done | Push | Recall
T = TypeVar("T", bound=StepTuning)


class Step(Generic[T]):
    """One object serves every NPC of a type, so it keeps nothing: use `npc.state` for plain data.

    The first line of a step's docstring is its summary.
    """

    name: ClassVar[str]
    needs: ClassVar[int]
    forbids: ClassVar[int]
    tuning_model: ClassVar[type[StepTuning]] = StepTuning

    def __init__(self, tuning: T) -> None:
        self.tuning = tuning

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for base in vars(cls).get("__orig_bases__", ()):
            for model in get_args(base):
                if isinstance(model, type) and issubclass(model, StepTuning):
                    cls.tuning_model = model

    @classmethod
    def unfit(cls, character: CharacterType) -> str | None:
        """Why a type could never run this step. Such a type is refused at load."""
        return None

    def refuse(self, npc: Any) -> Refusal | None:
        """Must change nothing and draw no random number: `why` and the audit ask too."""
        return None

    def start(self, npc: Any) -> Outcome:
        """Called once, when it is chosen or pushed."""
        return Done("has nothing to do")

    def resume(self, npc: Any, woke: int) -> Outcome:
        """Called when a `Wait` ends. `woke` has the `Wake` bits that ended it."""
        return Done("finished waiting")

    def child_ended(self, npc: Any, done: Done) -> Outcome:
        """Called when a step that it pushed has ended. By default it ends the same way."""
        return done

    def stop(self, npc: Any, reason: str) -> None:
        """Called however it ends. Its order, its aim and its node are given back for it."""


S = TypeVar("S", bound=type[Step[Any]])
STEPS = Registry[type[Step[Any]]]("step")


def step(name: str, needs: int = 0, forbids: int = 0) -> Callable[[S], S]:
    """Declares a step, with the conditions that every entry of it needs and forbids."""

    def declare(cls: S) -> S:
        STEPS.declare(name, cls, cls.__module__, again=True)
        cls.name, cls.needs, cls.forbids = name, needs, forbids
        return cls

    return declare
