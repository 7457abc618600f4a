extends SceneTree
## Carries out a script of the conformance suite with the add-on, in Godot 3. See ../DRIVERS.md.

const Axes = preload("addons/garrison/axes.gd")
const Connection = preload("addons/garrison/connection.gd")
const Mirror = preload("addons/garrison/core/mirror.gd")
const Stream = preload("addons/garrison/core/stream.gd")

const WARM_UP: int = 30

var _lines: Array = []
var _mirror = null
var _stream = null
var _times: Array = []
var _connection = null
## What the current verb waits for: a welcome, the end of a server, a time, or a request.
var _awaited: String = ""
var _until: int = 0
var _result_key: String = ""
var _choice: Array = [""]
var _moves: int = 0
var _problems: Array = []
## A wait for a time ends early once this expression is true.
var _enough: Expression = Expression.new()


func _initialize() -> void:
	var file: File = File.new()
	var arguments: Array = OS.get_cmdline_args()
	file.open(arguments.back(), File.READ)
	_lines = file.get_buffer(file.get_len()).get_string_from_utf8().split("\n", false)
	_lines.invert()


func _idle(_delta: float) -> bool:
	if _awaited == "time" and (OS.get_ticks_msec() >= _until or _enough.execute([], self)):
		_awaited = ""
	while _awaited == "" and _lines.size() > 0:
		var words: Array = _lines.pop_back().split("\t")
		var verb: String = words.pop_front()
		call("_do_" + verb, words)
	if _awaited == "":
		_say({"done": true})
		_awaited = "exit"
		quit()
	return false


## Godot's own JSON has too few digits, and nothing for bytes or control characters.
func _json(value) -> String:
	var parts: PoolStringArray = PoolStringArray()
	match typeof(value):
		TYPE_REAL:
			return "null" if is_nan(value) or is_inf(value) else "%.7f" % clamp(value, -1e15, 1e15)
		TYPE_STRING:
			if not value.is_valid_identifier():
				for character in value:
					var code: int = ord(character)
					parts.append("\\u%04x" % code if code in [34, 92] or code < 32 else character)
			return '"%s"' % (value if parts.size() == 0 else parts.join(""))
		TYPE_ARRAY, TYPE_RAW_ARRAY:
			for item in value:
				parts.append(_json(item))
			return "[%s]" % parts.join(",")
		TYPE_DICTIONARY:
			for key in value:
				parts.append(_json(key) + ":" + _json(value[key]))
			return "{%s}" % parts.join(",")
	return to_json(value)


func _say(line: Dictionary) -> void:
	# Godot runs the rest of its frame after `quit`, and a signal may still come in that.
	if _awaited != "exit":
		print(_json(line))


func _say_state(mirror, drawn: float) -> void:
	var state: Dictionary = {"tick": mirror.timeline.tick, "drawn": drawn}
	for table in ["actors", "things"]:
		state[table] = []
		for record in mirror.get(table).values():
			var shown: Dictionary = record.duplicate()
			shown.erase("_history")
			shown["pose"] = mirror.timeline.pose(record, drawn)
			state[table].append(shown)
	_say(state)


func _do_open(_words: Array) -> void:
	_mirror = Mirror.new()
	_stream = Stream.new(_mirror)
	_times = []
	_say({"opened": true})


func _do_bytes(words: Array) -> void:
	if _stream.error != "":
		return
	var digits: String = words[1]
	var bytes: Array = []
	for at in range(0, digits.length(), 2):
		bytes.append(("0x" + digits.substr(at, 2)).hex_to_int())
	var packed: PoolByteArray = PoolByteArray(bytes)
	var start: int = OS.get_ticks_usec()
	_stream.feed(packed)
	while _stream.next(float(words[0])) != null:
		pass
	_times.append(OS.get_ticks_usec() - start)
	if _stream.error != "":
		_say({"error": _stream.error, "message": _stream.reason})


func _do_draw(words: Array) -> void:
	if _stream.error != "":
		return
	var drawn: float = _mirror.timeline.drawn(float(words[0]))
	var due = _mirror.next_due(drawn)
	while due != null:
		_on_due(due[2], ["entered", "event", "left"][due[1]])
		due = _mirror.next_due(drawn)
	_say_state(_mirror, drawn)


func _do_bench(_words: Array) -> void:
	var times: Array = _times.slice(WARM_UP, _times.size() - 1)
	times.sort()
	_say({"median_ms": times[times.size() >> 1] / 1000.0, "frames": times.size()})


func _do_axes(words: Array) -> void:
	var axes: String = words[0]
	var at: Vector3 = Axes.vector([float(words[1]), float(words[2]), float(words[3])], axes)
	var yaw: float = Axes.yaw(float(words[4]), axes)
	var line: Dictionary = {"point": [at.x, at.y, at.z], "yaw": yaw}
	line["back"] = Axes.point(at, axes)
	line["heading"] = Axes.heading(yaw, axes)
	_say(line)


func _new_connection() -> void:
	_connection = Connection.new()
	_connection.autostart = false
	_connection.auto_subscribe = false
	for signal_name in ["connected", "failed", "problem", "stopped", "moved"]:
		_connection.connect(signal_name, self, "_on_" + signal_name)
	_connection.connect("actor_entered", self, "_on_due", ["entered"])
	_connection.connect("actor_left", self, "_on_due", ["left"])
	_connection.connect("event_happened", self, "_on_due", ["event"])
	root.add_child(_connection)
	_awaited = "welcome"


func _do_connect(words: Array) -> void:
	_new_connection()
	_connection.port = int(words[0])
	_connection.reconnect_seconds = float(words[1])
	_connection.token = words[2] if words.size() > 2 else ""
	_connection.world = _choice[0]
	_connection.stay = _choice.size() > 1
	_connection.start()


func _do_world(words: Array) -> void:
	_choice = words


func _do_moves(words: Array) -> void:
	_wait_for("_moves >= %s" % words[0])


func _do_problem(words: Array) -> void:
	_wait_for("'%s' in _problems" % words[0])


func _do_settle(_words: Array) -> void:
	_wait_for("_tick() != %d" % _tick())
	_lines.append("pass_latest_tick")


func _do_pass_latest_tick(_words: Array) -> void:
	_wait_for("_connection.drawn_tick > %d" % _tick())


func _tick() -> int:
	return _connection._client.mirror.timeline.tick


func _do_start(words: Array) -> void:
	_new_connection()
	var program: String = words.pop_front()
	_connection.start_server(program, words)


func _do_stop(_words: Array) -> void:
	_awaited = "stop"
	_connection.stop()


func _do_wait(words: Array) -> void:
	_wait_for("false", float(words[0]))


func _wait_for(condition: String, seconds: float = 20.0) -> void:
	_awaited = "time"
	_until = OS.get_ticks_msec() + int(1000 * seconds)
	_enough.parse(condition)


func _do_show(_words: Array) -> void:
	_say_state(_connection._client.mirror, _connection.drawn_tick)


func _ask(request, result_key: String = "") -> void:
	_awaited = "answer"
	_result_key = result_key
	request.connect("finished", self, "_on_finished")


func _do_spawn(words: Array) -> void:
	var spawn: Dictionary = {"do": "spawn", "type": "player", "side": "players", "name": words[0]}
	spawn["at"] = [float(words[1]), float(words[2])]
	_ask(_connection.command(spawn, {"grace": float(words[3])}), "id")


func _do_subscribe(words: Array) -> void:
	_ask(_connection.subscribe({"follow": words[0], "radius": 100, "rate": float(words[1])}))


func _do_follow(words: Array) -> void:
	_ask(_connection.subscribe({"follow": int(words[0]), "radius": 100, "area": [0, 0, 1, 1]}))


func _do_transfer(words: Array) -> void:
	var at: Array = [float(words[2]), float(words[3])]
	_ask(_connection.command({"do": "transfer", "actor": words[0], "world": words[1], "at": at}))


func _do_worlds(_words: Array) -> void:
	_ask(_connection.worlds(), "name")


func _do_create(words: Array) -> void:
	_ask(_connection.create_world(words[0], words[1]))


func _do_destroy(words: Array) -> void:
	_ask(_connection.destroy_world(words[0], true))


func _do_place(words: Array) -> void:
	var at: Vector3 = Vector3(float(words[1]), 0, float(words[2]))
	_ask(_connection.command({"do": "place", "actor": words[0], "at": at}))


func _do_report(words: Array) -> void:
	_connection.report(words[0], Vector3(float(words[1]), 0, float(words[2])))


func _do_renew(words: Array) -> void:
	_ask(_connection.renew(words[0]))


func _do_damage(words: Array) -> void:
	_ask(_connection.command({"do": "damage", "target": words[0], "amount": float(words[1])}))


func _do_health(words: Array) -> void:
	_ask(_connection.query("actor", {"actor": words[0]}), "health")


func _do_step(words: Array) -> void:
	_ask(_connection.request({"op": "step", "ticks": int(words[0])}))


func _do_save(words: Array) -> void:
	_ask(_connection.save_game(words[0]))


func _do_load(words: Array) -> void:
	_ask(_connection.load_game(words[0]))


func _answer(line: Dictionary) -> void:
	_awaited = ""
	_say(line)


func _on_finished(request) -> void:
	if request.error != "":
		_answer({"error": request.error, "message": request.reason})
	elif typeof(request.result) == TYPE_ARRAY:
		var items: Array = []
		for item in request.result:
			items.append(item[_result_key])
		_answer({"result": items})
	else:
		_answer({"result": request.result[_result_key] if _result_key != "" else true})


func _on_connected(_is_new_world: bool) -> void:
	if _awaited == "welcome":
		_answer({"result": _connection.welcome["rate"]})


func _on_failed(code: String, reason: String) -> void:
	if _awaited == "welcome":
		_answer({"error": code, "message": reason})
	else:
		_on_problem(code, reason)


func _on_problem(code: String, reason: String) -> void:
	_problems.append(code)
	_say({"problem": code, "message": reason})


func _on_moved(from_world: String, to_world: String, ids: Dictionary) -> void:
	var pairs: Array = []
	for old in ids:
		pairs.append([old, ids[old]])
	_moves += 1
	_say({"moved": [from_world, to_world], "ids": pairs})


func _on_stopped() -> void:
	if _awaited == "stop":
		_answer({"result": true})


func _on_due(item: Dictionary, kind: String) -> void:
	_say({kind: item if kind == "event" else item["id"]})
