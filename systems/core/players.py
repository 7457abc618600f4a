"""What a player's token may do and see. Whatever is not allowed here, or by a command's or query's
FOR_PLAYERS, is refused."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from ...config.loading.faults import ValidationIssue, quote, unknown
from ...config.schema.players import PlayerSettings
from ...native import separation
from .commands import COMMANDS, CommandError, Request, Result, apply_command, parse
from .events import EVENTS
from .fields import FIELDS
from .queries import QUERIES, apply_query

if TYPE_CHECKING:
    from .actor import Actor
    from .game import Game

R = TypeVar("R", bound=Request)
# By table: the fields that players are sent. They show bodies, and never minds or orders.
PUBLIC_FIELDS = {
    "actors": "id name type side x y z heading look health alive gait aimed mode action action_tick"
    " action_seconds weapon_ready hidden weapon guard shielded cloaked attachment attached_to model"
    " level stance unconscious torch velocity_x velocity_y pitch teleports",
    "doors": "id kind name x y z width height state",
    "projectiles": "id kind x y z heading by side weapon",
    "drops": "id kind x y z weapon item",
    "pieces": "id kind x y heading depth width height health full_health state",
    "obstacles": "id kind name x y z heading length width height velocity_x velocity_y",
    "lights": "id kind name x y z height radius brightness on",
}
# The fields that a player is sent of its own actor alone.
OWN_FIELDS = "rounds exposure data"
# The events that players are sent from within their view, and those only of their own actor.
PUBLIC_EVENTS = (
    "attack hit shot impact pushed technique blocked dodged thrown landed door cells talk sound"
    " weather light attached detached died removed knocked_out woke type_changed spawned ability"
    " cast context_action piece oil loaded"
)
OWN_EVENTS = "arrived stuck move_replaced way_blocked buff item"
OWN_EVENTS += " transferred transferred_in transfer_failed"
# A target counts as in view this many metres beyond `players.radius`, since frames lag.
VIEW_SLACK = 2.0
HINT = re.compile(r" \((did you mean|known:).*", re.DOTALL)


def public_fields(game: "Game", table: str) -> set[str]:
    more = game.scenario.players.fields if table == "actors" else ()
    return {*PUBLIC_FIELDS.get(table, "").split(), *more}


def public_events(game: "Game") -> set[str]:
    return {*PUBLIC_EVENTS.split(), *game.scenario.players.events}


def player_issues(rules: PlayerSettings) -> Iterator[ValidationIssue]:
    fields = [field.name for field in FIELDS["actors"]]
    for key, what, known in (
        ("fields", "field", fields),
        ("events", "event", EVENTS),
        ("refused", "command", COMMANDS),
    ):
        for index, name in enumerate(getattr(rules, key)):
            if name not in known:
                yield ("players", key, index), unknown(what, name, known)


def allowed_fields(model: type[Request]) -> tuple[str, ...] | None:
    allowed: tuple[str, ...] | None = vars(model).get("FOR_PLAYERS")
    return allowed


def is_own(game: "Game", player: str, who: object) -> bool:
    own = game.actors.by_name.get(player)
    return who == player or (own is not None and type(who) in (int, float) and who == own.id)


def not_own(field: str, player: str) -> CommandError:
    return CommandError(f"{field}: this token is for {quote(player)} alone", "forbidden")


def check_allowed(
    game: "Game", table: Mapping[str, type[Request]], key: str, message: Any, player: str
) -> None:
    """Raises CommandError unless a player may send this command or query, whatever the world is
    like. The message has not been validated."""
    verb = message.get(key)
    if not isinstance(verb, str) or verb not in table:
        parse(table, key, message, "command" if table is COMMANDS else "query")
    model = table[verb]
    allowed = allowed_fields(model)
    if allowed is None or (table is COMMANDS and verb in game.scenario.players.refused):
        raise CommandError(f"{verb}: is not for the role player", "forbidden")
    for name in message:
        if name != key and name not in allowed:
            may = ", ".join(allowed) or "no field"
            raise CommandError(f"{verb}: {quote(name)}: a player may give {may}", "forbidden")
    if (who := message.get(model.ACTS_AS)) is not None and not is_own(game, player, who):
        raise not_own(verb if verb == model.ACTS_AS else f"{verb}: {model.ACTS_AS}", player)


def find_player(game: "Game", name: str) -> "Actor":
    if (player := game.actors.by_name.get(name)) is None:
        raise CommandError(f"actor: {quote(name)} is not in the world", "not_found")
    if not player.type.player:
        raise CommandError(f"actor: {quote(name)} is an NPC, and not a player", "forbidden")
    return player


def _is_in_view(game: "Game", player: "Actor", who: Any) -> bool:
    actors, rules = game.actors, game.scenario.players
    other = actors.by_name.get(who) if isinstance(who, str) else actors.by_id.get(who)
    if other is None or separation(other.position, player.position) > rules.radius + VIEW_SLACK:
        return False
    return rules.sees == "near" or game.core.replication.perceives(player.handle, other.handle)


def _check_others(game: "Game", player: "Actor", parsed: Request) -> None:
    """One answer for an actor that is absent or out of view, so that a player learns nothing."""
    for name, field in type(parsed).model_fields.items():
        extra, who = field.json_schema_extra, getattr(parsed, name)
        names_actor = name == "target" or (
            isinstance(extra, dict) and extra.get("names") == "actor"
        )
        if name == parsed.ACTS_AS or not names_actor or not isinstance(who, str | int):
            continue
        if not _is_in_view(game, player, who):
            raise CommandError(f"{name}: there is no such actor in view", "not_found")


def check_not_a_player(game: "Game", who: str | int) -> None:
    """For what one player may not do to another who is awake."""
    if (other := game.actors.find(who, "target")).type.player and other.conscious:
        raise CommandError("target: is another player", "forbidden")


def check_no_chase(game: "Game") -> None:
    """An actor that is sent after another always knows where that is, and its body shows it."""
    if game.scenario.players.sees == "senses":
        raise CommandError('target: cannot be chased while players.sees is "senses"', "forbidden")


def _as_player(game: "Game", table: Mapping[str, type[R]], key: str, message: Any, name: str) -> R:
    check_allowed(game, table, key, message, name)
    verb = message[key]
    try:
        player, model = find_player(game, name), table[verb]
        if table is COMMANDS and not player.conscious:
            raise CommandError(f"actor: {quote(name)} is dead or unconscious", "refused")
    except CommandError as error:
        raise CommandError(f"{verb}: {error.message}", error.code) from None
    own = {model.ACTS_AS: name} if model.ACTS_AS in model.model_fields else {}
    parsed = parse(table, key, message | own, key)
    try:
        _check_others(game, player, parsed)
        allowed = parsed.for_player(game, player)
    except CommandError as error:
        raise CommandError(f"{verb}: {error.message}", error.code) from None
    if not isinstance(allowed, Request):
        raise TypeError(f"for_player of {quote(verb)} should return what to apply, such as self")
    return allowed


def _redacted(error: CommandError) -> CommandError:
    """Without what a plugin raised, or a hint that names what the player has not found."""
    if error.code == "internal":
        return CommandError("the server failed on this request", error.code)
    text = HINT.sub("", error.message) if error.code == "not_found" else error.message
    return CommandError(text, error.code)


def run_as_player(game: "Game", name: str, message: Any) -> Result:
    """Applies a command that came with the token of this player. Raises CommandError."""
    try:
        parsed = _as_player(game, COMMANDS, "do", message, name)
        return apply_command(game, message["do"], parsed)
    except CommandError as error:
        raise _redacted(error) from error.__cause__


def answer_for_player(game: "Game", name: str, message: Any) -> Any:
    try:
        parsed = _as_player(game, QUERIES, "what", message, name)
        return apply_query(game, message["what"], parsed)
    except CommandError as error:
        raise _redacted(error) from error.__cause__
