## The session with a server: the handshake, requests, and coming back after a lost connection.

signal welcomed(is_new_world)
signal lost
signal problem(code, reason)
signal report_refused(error)

enum { CLOSED, STARTING, WAITING, GREETING, OPEN }

const Compat = preload("../engine/compat.gd")
const GarrisonMirror = preload("mirror.gd")
const GarrisonReports = preload("reports.gd")
const GarrisonRequest = preload("../request.gd")
const GarrisonSocket = preload("socket.gd")
const GarrisonStream = preload("stream.gd")
const GarrisonWriter = preload("msgpack_writer.gd")

const VERSION: int = 1
## Seconds between two tries to connect: the first delay, and the longest.
const FIRST_RETRY: float = 0.1
const LAST_RETRY: float = 3.0
const WELCOME_SECONDS: float = 10.0
## The longest that one poll works through a backlog, such as a breakpoint leaves.
const READ_SECONDS: float = 0.05
const KEYED: Array = ["command", "batch", "load", "create_world"]
## What the server says, with no ref, of a request that it could not read.
const UNREADABLE: Array = ["bad_frame", "too_large", "too_deep"]
## Refusals of a hello that another try would only repeat.
const FINAL: Array = ["unauthorized", "unsupported_version", "forbidden", "invalid", "not_found"]

var state: int = CLOSED
var mirror: GarrisonMirror = GarrisonMirror.new()
var welcome: Dictionary = {}
## For the next hello.
var token: String = ""
var world: String = ""
var stay: bool = false

var _patience: float = 0.0
var _host: String = ""
var _port: int = 0
var _socket: GarrisonSocket = null
var _stream: GarrisonStream = null
var _writer: GarrisonWriter = GarrisonWriter.new()
var _reports: GarrisonReports = GarrisonReports.new()
var _random: RandomNumberGenerator = RandomNumberGenerator.new()
var _key_prefix: String = ""
var _last_ref: int = 0
## Requests up to this ref were meant for a world that we have left.
var _last_before_move: int = 0
## A move that the game has not heard of: [from, to, ids]. Reading stops until it is taken.
var _move: Array = []
## By ref, in order: [the request, its message, its bytes], and for a `renew` the token before.
var _unanswered: Dictionary = {}
var _finished: Array = []
var _subscription = null
## Whether the server has refused to take up the subscription again, so that no frames come.
var _is_view_lost: bool = false
## The terms on which each actor is owned, by id.
var _owned: Dictionary = {}
var _give_up_at: float = 0.0
var _next_step_at: float = 0.0
var _delay: float = FIRST_RETRY
var _has_backlog: bool = false


func _init() -> void:
	_random.randomize()
	_key_prefix = "%x.%x.%x." % [_random.randi(), _random.randi(), _random.randi()]


## A copy of a message, with some keys added or replaced.
static func merged(message: Dictionary, changes: Dictionary) -> Dictionary:
	var changed: Dictionary = message.duplicate()
	for key in changes:
		changed[key] = changes[key]
	return changed


## From now on, requests wait for a connection. `patience` is the seconds to keep trying for one.
func prepare(first_token: String, patience: float) -> void:
	token = first_token
	_patience = patience
	state = STARTING


func open(host: String, port: int) -> void:
	_host = host
	_port = port
	_give_up_at = Compat.seconds() + _patience
	_delay = FIRST_RETRY
	_dial()


## Ends the session. What has no answer fails with this code and reason.
func close(code: String, reason: String) -> void:
	_send_reports()
	if _socket != null:
		_socket.close()
	state = CLOSED
	welcome = {}
	_move = []
	_forget_world(code, reason)


func send(message: Dictionary) -> GarrisonRequest:
	var request: GarrisonRequest = GarrisonRequest.new()
	var sent: Dictionary = message.duplicate()
	_last_ref += 1
	sent["ref"] = _last_ref
	sent["op"] = str(sent.get("op"))
	if sent["op"] in KEYED and not sent.has("key"):
		sent["key"] = _key_prefix + str(_last_ref)
	var bytes = _writer.encode(sent)
	if _writer.fault != "":
		_finish(request, null, "invalid", _writer.fault)
	elif state == CLOSED:
		_finish(request, null, "disconnected", "there is no connection")
	else:
		_unanswered[_last_ref] = [request, sent, bytes]
		if state == OPEN:
			_send_reports()
			_transmit(_unanswered[_last_ref])
	return request


func report(actor, at: Vector3, fields: Dictionary) -> void:
	if state == OPEN and _move.size() == 0:
		_reports.add(actor, at, fields, welcome.has("actor"))
	if _reports.rows.size() >= GarrisonReports.MAX_ROWS:
		_send_reports()


func renew(new_token: String) -> GarrisonRequest:
	var request: GarrisonRequest = send({"op": "renew", "token": new_token})
	if _unanswered.has(_last_ref):
		_unanswered[_last_ref].append(token)
	token = new_token
	return request


func is_waiting_for(op: String) -> bool:
	for entry in _unanswered.values():
		if entry[1]["op"] == op:
			return true
	return false


func has_subscription() -> bool:
	return _subscription != null or is_waiting_for("subscribe")


## Reads what has arrived, and keeps the connection up.
func poll(now: float) -> void:
	if state == WAITING and now >= _next_step_at:
		_dial()
	if state == GREETING or state == OPEN:
		_read(now)
	if now >= _reports.next_at:
		_send_reports()


## The requests that have finished since the last call.
func take_finished() -> Array:
	var finished: Array = _finished
	_finished = []
	return finished


## The move since the last call, as [from, to, ids], or nothing.
func take_move() -> Array:
	var move: Array = _move
	_move = []
	return move


func _dial() -> void:
	state = GREETING
	_next_step_at = Compat.seconds() + min(WELCOME_SECONDS, _patience if _patience > 0 else INF)
	_stream = GarrisonStream.new(mirror)
	_socket = GarrisonSocket.new()
	_socket.dial(_host, _port)
	var hello: Dictionary = {"op": "hello", "version": VERSION}
	hello["token"] = token if token != "" else null
	hello["world"] = world if world != "" else null
	hello["carry"] = "never" if stay else "confirm"
	_tell(hello)


func _tell(message: Dictionary) -> void:
	_socket.send(_writer.encode(message))


func _transmit(entry: Array) -> void:
	if entry[1]["op"] == "subscribe":
		_tell(merged(entry[1], {"encoding": _encoding()}))
	else:
		_socket.send(entry[2])


func _encoding() -> String:
	return "compact" if welcome.has("shapes") else "packed"


func _send_reports() -> void:
	if _reports.rows.size() == 0:
		return
	var bytes = _writer.encode(_reports.take(Compat.seconds(), float(welcome["rate"])))
	if _writer.fault == "":
		_socket.send(bytes)
	else:
		call_deferred("emit_signal", "problem", "invalid", "report: " + _writer.fault)


func _read(now: float) -> void:
	var socket: GarrisonSocket = _socket
	if not _has_backlog:
		_stream.feed(socket.receive())
	_has_backlog = false
	# A listener may close or open the client at any signal.
	while socket == _socket and (state == GREETING or state == OPEN):
		var message = _stream.next(now)
		if message == null:
			_check_connection(now)
			return
		_handle(message)
		if _move.size() > 0 or Compat.seconds() > now + READ_SECONDS:
			_has_backlog = true
			return


func _check_connection(now: float) -> void:
	if _stream.error != "":
		_drop(_stream.error, _stream.reason)
	elif _socket.is_closed:
		var what: String = "closed the connection" if state == OPEN else "cannot be reached"
		_drop("disconnected", "the server at %s:%d %s" % [_host, _port, what])
	elif state == GREETING and now >= _next_step_at:
		_drop("disconnected", "the server at %s:%d sent no welcome" % [_host, _port])


func _handle(message: Dictionary) -> void:
	var op: String = message["op"]
	var ref = message.get("ref")
	if state == GREETING and op == "welcome":
		_resume(message)
	elif op == "welcome" and message.get("moved") != null:
		_carry(message)
	elif state == GREETING and op == "error":
		_drop(str(message.get("code")), str(message.get("message")))
	elif typeof(ref) == TYPE_INT and _unanswered.has(ref) and op in ["result", "error", "frame"]:
		_answer(ref, message)
	elif op == "error" and ref == null and _is_about_oldest_request(message):
		_answer(_unanswered.keys()[0], message)
	elif op == "error" and ref == null and str(message.get("code")) == "unauthorized":
		if not is_waiting_for("renew"):  # a token that came too late is for the next connection
			_drop("unauthorized", str(message.get("message")))
	elif op == "error" and str(ref) == "report":
		emit_signal("report_refused", message)
	elif op == "error" and typeof(ref) == TYPE_STRING and ref.begins_with("own "):
		_owned.erase(ref.trim_prefix("own ").to_int())
	elif op == "error" and typeof(ref) != TYPE_INT:
		if str(ref) == "again" and str(message.get("code")) == "not_found":
			_follow_nobody()
		emit_signal("problem", str(message.get("code")), str(message.get("message")))
	if op == "frame":
		_delay = FIRST_RETRY
		_is_view_lost = false
	# A newer subscription that is on its way must not be replaced.
	if _is_view_lost and state == OPEN and not is_waiting_for("subscribe"):
		_subscribe_again()


## A followed actor has gone while we were away.
func _follow_nobody() -> void:
	var followed = _subscription.get("follow") if _subscription != null else null
	if followed != null and not (typeof(followed) == TYPE_ARRAY and followed.size() == 0):
		_subscription["follow"] = []
		_is_view_lost = true


func _subscribe_again() -> void:
	_is_view_lost = false
	_tell(merged(_subscription, {"since": mirror.seq, "ref": "again", "encoding": _encoding()}))


## The server answers in order. Sent again, the request would only break the next connection.
func _is_about_oldest_request(error: Dictionary) -> bool:
	return _unanswered.size() > 0 and str(error.get("code")) in UNREADABLE


func _answer(ref: int, answer: Dictionary) -> void:
	var request: GarrisonRequest = _unanswered[ref][0]
	var sent: Dictionary = _unanswered[ref][1]
	var result = answer.get("result")
	if answer["op"] == "error" and _unanswered[ref].size() > 3 and token == sent["token"]:
		token = _unanswered[ref][3]
	_unanswered.erase(ref)
	if answer["op"] == "error":
		_finish(request, null, str(answer.get("code")), str(answer.get("message")))
		return
	var terms = sent if sent["op"] == "own" else sent.get("own")
	if sent["op"] == "subscribe":
		_subscription = sent
	elif typeof(terms) == TYPE_DICTIONARY and typeof(result) == TYPE_DICTIONARY:
		if typeof(result.get("id")) == TYPE_INT:
			_owned[result["id"]] = terms.duplicate()
	_finish(request, result, "", "")


func _finish(request: GarrisonRequest, result, code: String, reason: String) -> void:
	request.result = result
	request.error = code
	request.reason = reason
	_finished.append(request)


func _resume(greeting: Dictionary) -> void:
	var is_first: bool = welcome.size() == 0
	var is_new_world: bool = is_first or str(greeting.get("world")) != str(welcome.get("world"))
	if is_new_world and not is_first:
		_forget_world("disconnected", "the server now has another world")
	welcome = greeting
	world = str(greeting.get("world_name", world))
	state = OPEN
	for id in _owned:
		_tell(merged(_owned[id], {"op": "own", "actor": id, "again": true, "ref": "own %d" % id}))
	if _subscription != null:
		_subscribe_again()
	for entry in _unanswered.values():
		_transmit(entry)
	emit_signal("welcomed", is_new_world)


## The server has carried this connection after its actors. The mirror is empty by now.
func _carry(greeting: Dictionary) -> void:
	var ids: Dictionary = {}
	var owned: Dictionary = {}
	for pair in greeting["moved"]["ids"]:
		ids[pair[0]] = pair[1]
		if _owned.has(pair[0]):
			owned[pair[1]] = _owned[pair[0]]
	_owned = owned
	welcome = greeting
	world = greeting["world_name"]
	if typeof(greeting.get("token")) == TYPE_STRING:
		token = greeting["token"]
	mirror.seq = greeting["seq"] if typeof(greeting.get("seq")) == TYPE_INT else 0
	if _subscription != null:
		_carry_subscription(_subscription, ids)
	for entry in _unanswered.values():
		if entry[1]["op"] == "subscribe":
			_carry_subscription(entry[1], ids)
	_last_before_move = _last_ref
	_reports.rows.clear()
	_tell({"op": "confirm"})
	_move = [greeting["moved"]["from"], world, ids]


## Makes a subscription that of the new world.
func _carry_subscription(subscription: Dictionary, ids: Dictionary) -> void:
	subscription.erase("area")
	subscription.erase("since")
	var follow = subscription.get("follow")
	if follow == null:
		return
	var followed: Array = []
	for who in follow if typeof(follow) >= TYPE_ARRAY else [follow]:  # packed arrays too
		if not typeof(who) in [TYPE_INT, Compat.FLOAT]:
			followed.append(who)
		elif ids.has(int(who)):
			followed.append(ids[int(who)])
	subscription["follow"] = followed


func _forget_world(code: String, reason: String) -> void:
	for entry in _unanswered.values():
		_finish(entry[0], null, code, reason)
	_unanswered.clear()
	_owned.clear()
	_subscription = null
	_is_view_lost = false
	mirror.clear()


## Drops the connection, and tries again later if that may help.
func _drop(code: String, reason: String) -> void:
	var now: float = Compat.seconds()
	var was_open: bool = state == OPEN
	_socket.close()
	_reports.rows.clear()
	if was_open:
		_give_up_at = now + _patience
		_fail_unrepeatable()
	state = WAITING
	# Jitter, so that clients do not all come back at once after a restart.
	_next_step_at = now + _delay * _random.randf_range(0.75, 1.25)
	_delay = min(2.0 * _delay, LAST_RETRY)
	if was_open:
		emit_signal("lost")
	if state != WAITING:
		return
	if code in FINAL or now >= _give_up_at:
		close(code, reason)
	else:
		_next_step_at = min(_next_step_at, _give_up_at)
	if state == CLOSED or code != "disconnected":
		emit_signal("problem", code, reason)


## Some of a step's ticks may have run, and a request from before a move was for another world.
func _fail_unrepeatable() -> void:
	for ref in _unanswered.keys():
		var is_step: bool = _unanswered[ref][1]["op"] == "step"
		if is_step or ref <= _last_before_move:
			var reason: String = "the connection was lost "
			reason += "during a step" if is_step else "after a move to another world"
			_finish(_unanswered[ref][0], null, "disconnected", reason)
			_unanswered.erase(ref)
