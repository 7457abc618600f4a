## The latest state of what is in view, and the queue of what is due to be drawn. It has no clock.

enum { ENTERED, EVENT, LEFT }

const Compat = preload("../engine/compat.gd")
const GarrisonEvents = preload("event_unpacker.gd")
const History = preload("history.gd")
const Tables = preload("tables.gd")
const GarrisonTimeline = preload("timeline.gd")
const GarrisonUnpacker = preload("unpacker.gd")

## Beyond this, a float cannot hold a tick.
const MAX_TICK: int = 1 << 53

## Records by id. A record stays the same Dictionary for as long as it is in view.
var actors: Dictionary = {}
var things: Dictionary = {}
var timeline: GarrisonTimeline = GarrisonTimeline.new()
## The `seq` of the latest frame.
var seq: int = 0

var _unpacker: GarrisonUnpacker = null
var _events: GarrisonEvents = null
## Each is [tick, ENTERED or EVENT or LEFT, the record or the event].
var _waiting: Array = []
var _taken: int = 0
var _cuts_next: bool = false


## Gets ready for a new connection's frames. Returns what is wrong with the welcome, or "".
func greet(welcome: Dictionary) -> String:
	var rate = welcome.get("rate")
	if not (typeof(rate) in [TYPE_INT, Compat.FLOAT] and rate >= 0.001 and rate <= 1000000):
		return "the welcome's rate is not valid"
	var tables = Tables.read(welcome.get("packed"))
	if tables == null:
		return "the welcome's tables are not valid"
	if welcome.get("moved") != null:
		if not _is_valid_move(welcome):
			return "the welcome's move is not valid"
		clear()
		_cuts_next = true
	timeline.rate = float(rate)
	_unpacker = GarrisonUnpacker.new(tables, float(rate))
	_events = GarrisonEvents.new(welcome.get("shapes"))
	return ""


## Applies a frame that arrives at a time in seconds. Returns what is wrong with it, or "".
func apply(frame: Dictionary, now: float) -> String:
	var key: String = "compact" if frame.has("compact") else "packed"
	var fault: String = _check(frame, key)
	if fault == "":
		fault = _read_events(frame)
	if fault != "":
		return fault
	var tick: int = frame["tick"]
	var full: bool = frame["full"]
	var cut: bool = _cuts_next or timeline.is_cut(tick) or (full and frame.get("ref") == null)
	_unpacker.unpack(frame[key], key == "compact", tick, full, timeline.number_for(tick, cut))
	if _unpacker.fault != "":
		return "a frame " + _unpacker.fault
	for entry in _unpacker.entered + _unpacker.left:
		if typeof(entry[2].get("id")) != TYPE_INT:
			return "a frame has a record with no id"
	var entered_at: int = tick if cut else timeline.tick
	timeline.advance(tick, cut, now)
	seq = frame["seq"]
	_cuts_next = false
	if cut:
		for item in _waiting:
			item[0] = tick
	var gone: Array = _merge(actors, full, true, entered_at)
	_merge(things, full, false, entered_at)
	for event in frame["events"]:
		_waiting.append([event["tick"] if event["tick"] < tick else tick, EVENT, event])
	for actor in gone:
		_waiting.append([tick, LEFT, actor])
	return ""


## Has every actor leave, as when the world is another.
func clear() -> void:
	for item in _waiting:
		item[0] = 0
	for actor in actors.values():
		_waiting.append([0, LEFT, actor])
	actors.clear()
	things.clear()


## Takes the next [tick, kind, record or event] that is due at a drawn tick. Null if none is.
func next_due(drawn: float):
	if _taken < _waiting.size() and _waiting[_taken][0] <= drawn:
		_taken += 1
		return _waiting[_taken - 1]
	if _taken > 0:
		var rest: Array = []
		for index in range(_taken, _waiting.size()):
			rest.append(_waiting[index])
		_waiting = rest
		_taken = 0
	return null


func _is_valid_move(welcome: Dictionary) -> bool:
	var moved = welcome["moved"]
	if typeof(moved) != TYPE_DICTIONARY or typeof(moved.get("ids")) != TYPE_ARRAY:
		return false
	for pair in moved["ids"]:
		if typeof(pair) != TYPE_ARRAY or pair.size() != 2:
			return false
		if typeof(pair[0]) != TYPE_INT or typeof(pair[1]) != TYPE_INT:
			return false
	return (
		typeof(moved.get("from")) == TYPE_STRING
		and typeof(welcome.get("world_name")) == TYPE_STRING
	)


func _check(frame: Dictionary, encoding: String) -> String:
	if _unpacker == null:
		return "a frame came before the welcome"
	var types: Dictionary = {
		"tick": TYPE_INT,
		"seq": TYPE_INT,
		"full": TYPE_BOOL,
		"events": Compat.BYTES if encoding == "compact" else TYPE_ARRAY
	}
	types[encoding] = Compat.BYTES
	for key in types:
		if typeof(frame.get(key)) != types[key]:
			return "a frame's %s is missing, or of the wrong type" % key
	if frame["tick"] < 0 or frame["tick"] > MAX_TICK:
		return "a frame's tick is out of range"
	return ""


## Leaves a list of valid events in the frame, or returns what is wrong.
func _read_events(frame: Dictionary) -> String:
	if frame.has("compact"):
		frame["events"] = _events.unpack(frame["events"], frame["tick"])
		if _events.fault != "":
			return "a frame " + _events.fault
	for event in frame["events"]:
		if typeof(event) != TYPE_DICTIONARY or typeof(event.get("tick")) != TYPE_INT:
			return "a frame has an event with no tick"
		if typeof(event.get("kind")) != TYPE_STRING:
			return "a frame has an event with no kind"
	return ""


## Takes in the actors, or the things, that have entered and left. Returns those that have left.
func _merge(records: Dictionary, full: bool, of_actors: bool, entered_at: int) -> Array:
	var gone: Dictionary = records.duplicate() if full else {}
	for entry in _unpacker.left:
		if (entry[0] == 0) == of_actors and records.has(entry[2]["id"]):
			gone[entry[2]["id"]] = records[entry[2]["id"]]
	for entry in _unpacker.entered:
		if (entry[0] == 0) != of_actors:
			continue
		var record: Dictionary = entry[2]
		var old = records.get(record["id"])
		var key: String = "type" if of_actors else "kind"
		gone.erase(record["id"])
		if old != null and str(old.get(key)) == str(record.get(key)):
			_refill(old, record)
			_unpacker.rebind(entry[0], entry[1], old)
			continue
		records[record["id"]] = record
		if of_actors and old != null:
			_waiting.append([entered_at, LEFT, old])
		if of_actors:
			_waiting.append([entered_at, ENTERED, record])
	for id in gone:
		records.erase(id)
	return gone.values()


## The game may hold the old record, so that one stays and takes the new fields.
func _refill(old: Dictionary, record: Dictionary) -> void:
	History.remember(old, timeline.frame)
	var history: Array = old["_history"]
	old.clear()
	for key in record:
		old[key] = record[key]
	old["_history"] = history
