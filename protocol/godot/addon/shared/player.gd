class_name GarrisonPlayer
extends "res://addons/garrison/engine/player_settings.gd"
## Tells the server where a player is. Make it a child of the player's body, at the feet.

## The server has the player's actor. It is emitted again after a load, and in a new world.
signal joined
## The body has been put at its actor: on joining, by a load or a transfer, or for a refused move.
signal placed
## The server has refused a report. If it refused the move, the body is now back at the actor.
signal refused(code, reason)
## The event `hit` or `died`, for this player.
signal hurt(event)
signal died(event)

const Axes = preload("axes.gd")
const Compat = preload("engine/compat.gd")
const GarrisonConnectionNode = preload("connection.gd")
const Groups = preload("core/groups.gd")

## Seconds between two reports of a player that has not moved.
const REPORT_SECONDS: float = 0.25
## Metres a second. A faster move is a jump to another place, and makes no footsteps.
const FASTEST: float = 50.0
## With a player's token: the seconds between two looks for an actor that is not in the world.
const REJOIN_SECONDS: float = 1.0
## With a player's token the view is always round its actor, and the server caps this.
const WIDEST_RADIUS: float = 1000000.0

var connection: GarrisonConnectionNode = null
## The actor's latest fields, such as `health`. It is empty while there is no actor in view.
var actor: Dictionary = {}

## Whether the body is yet to be put where the actor is in this world.
var _is_new_world: bool = true
## Our actor's latest id, which stays when the actor leaves the view. It is 0 before we have joined.
var _id: int = 0
## Whether the server has our actor, or will once it has read our requests.
var _has_actor: bool = false
## Our latest requests. The subscription is null once we have joined.
var _spawn = null
var _subscription = null
var _check = null
var _refusal: String = ""
var _reported: Array = []
var _since_report: float = 0.0
var _last_position: Vector3 = Vector3.ZERO
var _velocity: Vector3 = Vector3.ZERO


func _init() -> void:
	add_to_group(Groups.PLAYERS)


func _ready() -> void:
	connection = Groups.connection_for(self, connection_path)
	if connection == null:
		return
	Compat.listen(connection, "connected", self, "_on_connected")
	Compat.listen(connection, "moved", self, "_on_moved")
	Compat.listen(connection, "event_happened", self, "_on_event")
	Compat.listen(connection, "actor_entered", self, "_on_entered")
	Compat.listen(connection, "actor_left", self, "_on_left")
	Compat.listen(connection, "report_refused", self, "_on_report_refused")
	if connection.is_open():
		call_deferred("_join")  # once the body has been put in its place


## A connection that goes with us, as when the game quits, has left the tree by now.
func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _has_actor and is_instance_valid(connection):
		if connection.is_inside_tree() and connection.welcome.size() > 0 and not _has_token():
			_leave()


func _physics_process(delta: float) -> void:
	var at: Vector3 = global_transform.origin
	_velocity = (at - _last_position) / delta if delta > 0.0 else Vector3.ZERO
	if _velocity.length() > FASTEST:
		_velocity = Vector3.ZERO
	_last_position = at
	_since_report += delta
	if _may_report():
		_send_report(at)
	elif (
		_since_report >= REJOIN_SECONDS and not _has_actor and _has_token() and connection.is_open()
	):
		_join()


## Comes back as a new actor, where the body is, after the actor has died or been removed.
func join() -> void:
	if _subscription == null and not actor.get("alive", true) and not _has_token():
		var removal = connection.command({"do": "remove", "actor": actor_name})
		Compat.listen(removal, "finished", self, "_ignore")
	_join()


## Whether the connection has a player's token, which may not spawn, own or remove.
func _has_token() -> bool:
	return connection != null and connection.welcome.has("actor")


## Becomes the actor of our name, and spawns it here if there is none.
func _join() -> void:
	if _has_token():
		_take_over()
		return
	var spawn: Dictionary = {"do": "spawn", "name": actor_name, "type": type, "side": side}
	spawn["at"] = global_transform.origin
	spawn["heading"] = Axes.heading_along(-global_transform.basis.z)
	# The server answers in order, so all three can go at once. The spawn fails if the actor exists.
	_spawn = connection.command(spawn, {"grace": grace})
	Compat.listen(_spawn, "finished", self, "_ignore")
	_own_and_follow()


func _take_over() -> void:
	actor_name = str(connection.welcome["actor"])
	_has_actor = true
	_subscription = connection.subscribe(
		{"radius": view_radius if view_radius > 0 else WIDEST_RADIUS}
	)
	Compat.listen(_subscription, "finished", self, "_on_taken_over")


func _on_taken_over(request) -> void:
	if request != _subscription:
		return
	var found = connection.actor_named(actor_name) if request.error == "" else null
	_subscription = null
	_has_actor = found != null
	_since_report = 0.0
	if found == null:
		if not request.error in ["", "not_found", "disconnected"]:
			_warn(request.reason)
		return
	var is_new: bool = _is_new_world or not _is_me(found["id"])
	_become(found)
	_is_new_world = false
	if is_new:
		_move_body()
		emit_signal("joined")


func _become(record: Dictionary) -> void:
	actor = record
	_id = record["id"]


func _own_and_follow() -> void:
	_has_actor = true
	Compat.listen(connection.own(actor_name, {"grace": grace}), "finished", self, "_on_owned")
	_subscription = connection.subscribe(_view())
	Compat.listen(_subscription, "finished", self, "_on_subscribed")


func _leave() -> void:
	_has_actor = false
	connection.command({"do": "remove", "actor": actor_name})
	for player in _players():
		if player.actor_name == actor_name:  # it came to replace us before we were freed
			player._join()
			return
	if view_radius > 0 or _players().size() > 0:
		connection.subscribe(_view())


## The players on our connection that have an actor.
func _players() -> Array:
	var players: Array = []
	for player in connection.get_tree().get_nodes_in_group(Groups.PLAYERS):
		if player.connection == connection and player._has_actor:
			players.append(player)
	return players


## A connection has one subscription, so its players share it, with the widest of their radii.
func _view() -> Dictionary:
	var players: Array = _players()
	var names: Array = []
	var radius: float = view_radius if players.size() == 0 else 0.0
	for player in players:
		if player.view_radius <= 0:
			return {}
		names.append(player.actor_name)
		radius = max(radius, player.view_radius)
	return {"follow": names, "radius": radius} if radius > 0 else {}


func _may_report() -> bool:
	if _subscription != null or _is_new_world or not _has_actor or not actor.get("alive", true):
		return false
	# A report that followed a load would move the player from its saved place.
	if not connection.is_open() or connection.is_loading():
		return false
	return _since_report * connection.rate >= 0.99


func _send_report(at: Vector3) -> void:
	var heading: float = Axes.heading_along(-global_transform.basis.z)
	var state: Array = [at, heading, _velocity, stance, gait]
	if state == _reported and _since_report < REPORT_SECONDS:
		return
	_reported = state
	_since_report = 0.0
	var yaw: float = Axes.yaw(heading) * PI / 180.0
	connection.report(
		actor_name, at, {"yaw": yaw, "velocity": _velocity, "stance": stance, "gait": gait}
	)


func _on_report_refused(code: String, reason: String, id, at) -> void:
	if not _has_actor or (id != null and not _is_me(id)):
		return
	if code == "not_found" and id == null:
		_check_actor()
		return
	if code == "refused" and at != null:
		_put_body(at)
		emit_signal("placed")
	elif get_signal_connection_list("refused").size() == 0:
		_warn(reason)
	emit_signal("refused", code, reason)


func _warn(reason: String) -> void:
	if reason != _refusal:
		push_warning("Garrison: %s cannot be placed: %s" % [actor_name, reason])
	_refusal = reason


## The server does not say whose actor has gone.
func _check_actor() -> void:
	if _check == null or _check.done:
		_check = connection.query("actor", {"actor": actor_name})
		Compat.listen(_check, "finished", self, "_on_checked")


func _on_checked(request) -> void:
	if request.error == "not_found" and _subscription == null:
		_has_actor = false
	elif request.error == "" and _has_token():  # the game has spawned it anew
		_join()


func _ignore(_request) -> void:
	pass


func _on_owned(request) -> void:
	if request.error != "moved":
		_has_actor = request.error == ""


func _on_subscribed(request) -> void:
	if request != _subscription or request.error == "disconnected":
		return
	if request.error == "not_found" and _has_actor:  # another player's actor is missing
		_own_and_follow()
		return
	var found = connection.actor_named(actor_name)
	if found == null:
		push_error("Garrison: %s cannot join: %s" % [actor_name, _why_not_joined()])
		if request.error != "":
			connection.subscribe(_view())
		return
	var is_new: bool = _spawn.error == "" or _is_new_world
	_become(found)
	_subscription = null
	if _is_new_world and _spawn.error != "":
		_move_body()
	_is_new_world = false
	if is_new:
		emit_signal("joined")


func _why_not_joined() -> String:
	if not _has_actor and _spawn.error != "":
		return _spawn.reason
	if _subscription.error != "":
		return _subscription.reason
	return "its actor has been removed, or another subscribe() has left it out of view"


func _body():
	return get_parent() if Compat.is_3d(get_parent()) else self


func _move_body() -> void:
	var turn: float = Axes.heading_along(-global_transform.basis.z) - actor.get("heading", 0.0)
	_body().global_rotate(Vector3.UP, turn * PI / 180.0)
	_put_body(Vector3(actor.get("x", 0.0), actor.get("z", 0.0), actor.get("y", 0.0)))
	stance = str(actor.get("stance", stance))
	emit_signal("placed")


func _put_body(at: Vector3) -> void:
	_last_position = at
	_body().global_translate(at - global_transform.origin)


## Also in the same world, since the actor is gone if we were away for longer than `grace`.
func _on_connected(is_new_world: bool) -> void:
	_is_new_world = _is_new_world or is_new_world
	if is_new_world or _id == 0 or _subscription != null or _has_token():
		_join()
		return
	# A spawn would make a second actor, if ours has been transferred and we are about to follow it.
	var owning = connection.own(_id, {"grace": grace, "again": true})
	Compat.listen(owning, "finished", self, "_on_owned_again")


func _on_owned_again(request) -> void:
	if not request.error in ["", "disconnected", "moved"]:
		_join()


## The server has moved our ownership and our view, so the actor enters with the next frame.
func _on_moved(_from: String, _to: String, ids: Dictionary) -> void:
	_id = ids.get(_id, 0)
	_has_actor = _id != 0
	_is_new_world = true
	if _has_actor:
		_subscription = null
	elif _subscription != null or _has_token():
		_join()


func _on_entered(entered: Dictionary) -> void:
	if _has_actor and _subscription == null and str(entered.get("name")) == actor_name:
		if _is_new_world:
			_become(entered)
			_is_new_world = false
			_move_body()
			emit_signal("joined")
		elif _has_token() and not _is_me(entered["id"]):  # the game has spawned it anew
			_join()
		else:
			_become(entered)


func _on_left(left: Dictionary) -> void:
	if _is_me(left["id"]) and connection.actor_named(actor_name) == null:
		actor = {}


func _on_event(event: Dictionary) -> void:
	if event["kind"] == "loaded":
		_on_connected(true)
	elif event["kind"] == "removed" and _has_token() and _is_me(event.get("actor")):
		_join()
	elif event["kind"] == "hit" and _is_me(event.get("target")):
		emit_signal("hurt", event)
	elif event["kind"] == "died" and _is_me(event.get("actor")):
		emit_signal("died", event)


func _is_me(id) -> bool:
	return typeof(id) == TYPE_INT and id == actor.get("id", 0)
