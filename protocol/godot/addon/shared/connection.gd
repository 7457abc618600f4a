class_name GarrisonConnection
extends "res://addons/garrison/engine/connection_settings.gd"
## Connects to a Garrison server, or starts one, and mirrors its world.

## The server has welcomed us. After a reconnection, the world may be the same as before.
signal connected(is_new_world)
## We have followed our actors to another world. `ids` has each one's new id, by its old one. The
## old world's actors have left, and none of the new world's has entered. Change the level here.
signal moved(from_world, to_world, ids)
## The connection is lost. It is being tried again, unless `failed` follows.
signal disconnected
## There is no connection, and there will be none until start() is called again.
signal failed(code, reason)
## Something has gone wrong that no request is waiting for, such as `bad_frame`.
signal problem(code, reason)
## A report was refused, which is also a `problem`. `actor` is its id, and `at` is where the server
## has it. Both are null if the server does not say.
signal report_refused(code, reason, actor, at)
## After stop(), once any local server has saved and gone.
signal stopped
## These three come in time with the drawn poses.
signal actor_entered(actor)
signal actor_left(actor)
signal event_happened(event)

const Axes = preload("axes.gd")
const GarrisonClient = preload("core/client.gd")
const Compat = preload("engine/compat.gd")
const Groups = preload("core/groups.gd")
const GarrisonServer = preload("core/local_server.gd")
const GarrisonMirror = preload("core/mirror.gd")
const Processes = preload("core/processes.gd")
const GarrisonRequest = preload("request.gd")

## The latest fields of each actor and each thing in view, by id. Do not change them.
var actors: Dictionary = {}
var things: Dictionary = {}
## The server's welcome, or nothing before it.
var welcome: Dictionary = {}
## The latest frame's tick, and the tick to draw in this frame of the game.
var tick: int = 0
var drawn_tick: float = 0.0

var _client: GarrisonClient = GarrisonClient.new()
var _server: GarrisonServer = null
## The program and the arguments of a server that is yet to be started.
var _wanted: Array = []
## The same for the latest start, or nothing if that was of no local server.
var _started: Array = []
var _renewal: GarrisonRequest = null
var _stopping: bool = false
var _stopped_by_leaving: bool = false
var _clear_zombies_at: float = 0.0


func _init() -> void:
	actors = _client.mirror.actors
	things = _client.mirror.things
	Compat.listen(_client, "welcomed", self, "_on_welcomed")
	Compat.listen(_client, "lost", self, "_on_lost")
	Compat.listen(_client, "problem", self, "_on_problem")
	Compat.listen(_client, "report_refused", self, "_on_report_refused")
	add_to_group(Groups.CONNECTIONS)


func _ready() -> void:
	Compat.run_while_paused(self)
	set_process_priority(-100)  # before whatever draws
	if autostart:
		start()


func _enter_tree() -> void:
	if _stopped_by_leaving and _started.size() > 0:
		start_server(_started[0], _started[1])
	elif _stopped_by_leaving:
		start()
	_stopped_by_leaving = false


func _exit_tree() -> void:
	call_deferred("_stop_if_outside")  # a node that is given another parent is back by then


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		stop()


func _process(_delta: float) -> void:
	var now: float = Compat.seconds()
	if now >= _clear_zombies_at:
		_clear_zombies_at = now + 1.0
		Processes.clear_zombies()
	_poll_server()
	_client.poll(now)
	_deliver(now)
	for finished in _client.take_finished():
		finished.done = true
		if finished == _renewal:
			token = _client.token
		if finished.error != "" and finished.get_signal_connection_list("finished").size() == 0:
			push_warning("Garrison: %s: %s" % [finished.error, finished.reason])
		finished.emit_signal("finished", finished)
	var move: Array = _client.take_move()
	if move.size() > 0:
		token = _client.token
		world = _client.world
		emit_signal("moved", move[0], move[1], move[2])


## Starts a local server if there is a `scenario`, and connects. Requests may be made at once.
func start() -> void:
	if scenario != "":
		start_server(_outside(program), _server_arguments())
	elif _client.state == GarrisonClient.CLOSED:
		_prepare()
		_client.open(host, port)
		_started = []


## Starts any command that runs `garrison serve`, and connects to it.
func start_server(executable: String, all_arguments: Array) -> void:
	if _client.state == GarrisonClient.CLOSED:
		_prepare()
		_wanted = [executable, all_arguments]
		_started = _wanted


## Closes the connection. A local server saves and exits.
func stop() -> void:
	_client.close("disconnected", "the connection was stopped")
	welcome = {}
	_wanted = []
	_stopping = true
	_stopped_by_leaving = false
	if _server != null:
		_server.stop()


func is_open() -> bool:
	return _client.state == GarrisonClient.OPEN


## Whether a load has been asked for, and has no answer yet.
func is_loading() -> bool:
	return _client.is_waiting_for("load")


## Sends any message that the server answers, such as {"op": "pause"}.
func request(message: Dictionary) -> GarrisonRequest:
	return _client.send(message)


## `terms` is for a `spawn`: with `grace` or `on_close`, this connection owns the new actor.
func command(fields: Dictionary, terms: Dictionary = {}) -> GarrisonRequest:
	var message: Dictionary = {"op": "command", "command": fields}
	if terms.size() > 0:
		message["own"] = terms
	return request(message)


## Says where a player is. `fields` may have `yaw` in radians, `velocity` as a Vector3, `gait`,
## `stance`, `pitch`, `visibility` and `teleport`. Only the latest of each actor is sent.
func report(actor, at: Vector3, fields: Dictionary = {}) -> void:
	_client.report(actor, at, fields)


## Gives a new token for the same player. Unless it is refused, later connections use it too.
func renew(new_token: String) -> GarrisonRequest:
	_renewal = _client.renew(new_token)
	token = new_token
	return _renewal


func batch(commands: Array) -> GarrisonRequest:
	return request({"op": "batch", "commands": commands})


func query(what: String, fields: Dictionary = {}) -> GarrisonRequest:
	return request(GarrisonClient.merged(fields, {"op": "query", "what": what}))


## Ties an actor, by name or id, to this connection.
func own(actor, terms: Dictionary = {}) -> GarrisonRequest:
	return request(GarrisonClient.merged(terms, {"op": "own", "actor": actor}))


## Chooses what is streamed. By default, that is the whole world.
func subscribe(options: Dictionary = {}) -> GarrisonRequest:
	var asked: Dictionary = GarrisonClient.merged(
		{"rate": rate, "budget": budget if budget > 0 else null}, options
	)
	return request(GarrisonClient.merged(asked, {"op": "subscribe"}))


func save_game(slot: String, label: String = "") -> GarrisonRequest:
	return request({"op": "save", "slot": slot, "label": label if label != "" else null})


func load_game(slot: String) -> GarrisonRequest:
	return request({"op": "load", "slot": slot})


func worlds() -> GarrisonRequest:
	return request({"op": "worlds"})


## `source` is the scenario, and `options` may have `seed` and `empty_seconds`. For an admin only.
func create_world(world_name: String, source: String, options: Dictionary = {}) -> GarrisonRequest:
	var named: Dictionary = {"op": "create_world", "name": world_name, "scenario": source}
	return request(GarrisonClient.merged(options, named))


func destroy_world(world_name: String, force: bool = false) -> GarrisonRequest:
	return request({"op": "destroy_world", "name": world_name, "force": force})


## The actor in view with this name, or null.
func actor_named(actor_name: String):
	for actor in actors.values():
		if typeof(actor.get("name")) == TYPE_STRING and actor["name"] == actor_name:
			return actor
	return null


## Where to draw an actor or a thing: its `position`, and the `yaw` of its body and of its `look`,
## in radians as for `rotation.y`.
func pose(record: Dictionary) -> Dictionary:
	var at: Array = _client.mirror.timeline.pose(record, drawn_tick)
	return {
		"position": Axes.vector(at),
		"yaw": Axes.yaw(at[3]) * PI / 180.0,
		"look": Axes.yaw(at[4]) * PI / 180.0
	}


func _prepare() -> void:
	_client.world = world
	_client.stay = stay
	_client.prepare(token, reconnect_seconds)


func _stop_if_outside() -> void:
	if not is_inside_tree() and _client.state != GarrisonClient.CLOSED:
		stop()
		_stopped_by_leaving = true


func _deliver(now: float) -> void:
	welcome = _client.welcome
	tick = _client.mirror.timeline.tick
	drawn_tick = _client.mirror.timeline.drawn(now)
	var due = _client.mirror.next_due(drawn_tick)
	while due != null:
		if due[1] == GarrisonMirror.EVENT:
			emit_signal("event_happened", due[2])
		else:
			emit_signal(
				"actor_entered" if due[1] == GarrisonMirror.ENTERED else "actor_left", due[2]
			)
		due = _client.mirror.next_due(drawn_tick)


func _poll_server() -> void:
	if _server != null:
		for line in _server.poll():
			print("Garrison: ", line)
		if _server.has_ended:
			_on_server_ended()
		elif _server.port != 0 and _client.state == GarrisonClient.STARTING and not _stopping:
			_client.open("127.0.0.1", _server.port)
	elif _stopping:
		_stopping = false
		emit_signal("stopped")
	elif _wanted.size() > 0:  # only now, since the last one held the data folder
		_server = GarrisonServer.new()
		_server.start(_wanted[0], _wanted[1])
		_wanted = []


func _on_server_ended() -> void:
	var code: String = "start_failed" if _server.port == 0 else "disconnected"
	var reason: String = _server.reason
	var was_open: bool = is_open()
	_server = null
	if not _stopping and _client.state != GarrisonClient.CLOSED:
		_client.close(code, reason)
		if was_open:
			_on_lost()
		_on_problem(code, reason)


func _server_arguments() -> Array:
	var all: Array = ["serve", _outside(scenario)]
	if data_folder != "":
		all += ["--data", _outside(data_folder)]
	for argument in arguments:
		all.append(_outside(argument))
	return all


## A path that another program can open. In an exported game, res:// is the executable's folder.
func _outside(path: String) -> String:
	if path.begins_with("res://") and not OS.has_feature("editor"):
		return OS.get_executable_path().get_base_dir() + "/" + path.trim_prefix("res://")
	return ProjectSettings.globalize_path(path)


func _on_welcomed(is_new_world: bool) -> void:
	welcome = _client.welcome
	emit_signal("connected", is_new_world)
	if auto_subscribe and is_open() and not _client.has_subscription():
		subscribe()


func _on_lost() -> void:
	emit_signal("disconnected")


func _on_report_refused(error: Dictionary) -> void:
	var code: String = str(error.get("code"))
	var reason: String = str(error.get("message"))
	var at = _vector_or_null(error.get("at"))
	var actor = error.get("actor") if typeof(error.get("actor")) == TYPE_INT else null
	if get_signal_connection_list("report_refused").size() == 0:
		_on_problem(code, reason)
		return
	emit_signal("report_refused", code, reason, actor, at)
	emit_signal("problem", code, reason)


func _vector_or_null(point):
	if typeof(point) != TYPE_ARRAY or point.size() != 3:
		return null
	for along in point:
		if not typeof(along) in [TYPE_INT, Compat.FLOAT]:
			return null
	return Axes.vector(point)


func _on_problem(code: String, reason: String) -> void:
	var is_final: bool = _client.state == GarrisonClient.CLOSED
	if is_final and _server != null:
		_stopping = true
		_server.stop()
	var signal_name: String = "failed" if is_final else "problem"
	if get_signal_connection_list(signal_name).size() == 0:
		push_error("Garrison: %s: %s" % [code, reason])
	emit_signal(signal_name, code, reason)
