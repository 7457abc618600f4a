extends "packed_reader.gd"
## Decodes the events of `compact` frames.

const Compat = preload("../engine/compat.gd")
const GarrisonReader = preload("msgpack_reader.gd")

## More than these would hold the game's thread for seconds.
const MAX_BYTES: int = 4 << 20
const MAX_EVENTS: int = 100000

## Each is [kind, fields], and each field is [name, kind, scale]. One that is not valid is null.
var _shapes: Array = []
var _maps: GarrisonReader = GarrisonReader.new()


func _init(shapes) -> void:
	if typeof(shapes) == TYPE_ARRAY:
		for shape in shapes:
			_shapes.append(_checked(shape))


func unpack(bytes, tick: int) -> Array:
	_begin(bytes, MAX_BYTES)
	var events: Array = []
	var seq: int = 0
	while _at < _end:
		var head: int = _varint()
		if head & 1:
			tick += _signed()
		seq += _varint()
		var event: Dictionary = _shaped((head >> 1) - 1) if head > 1 else _map()
		event["seq"] = seq
		event["tick"] = tick
		events.append(event)
		if events.size() > MAX_EVENTS:
			_fail("has more than %d events" % MAX_EVENTS)
	_bytes = null
	return events


func _checked(shape):
	if typeof(shape) != TYPE_DICTIONARY or typeof(shape.get("fields")) != TYPE_ARRAY:
		return null
	var fields: Array = []
	for field in shape["fields"]:
		if typeof(field) != TYPE_DICTIONARY or typeof(field.get("name")) != TYPE_STRING:
			return null
		var kind: String = str(field.get("kind"))
		var units = field.get("scale") if kind in ["number", "point"] else 1
		if not (typeof(units) in [TYPE_INT, Compat.FLOAT] and units > 0):
			return null
		fields.append([field["name"], kind, float(units)])
	return [shape.get("kind"), fields]


func _map() -> Dictionary:
	var length: int = _varint()
	var map = _maps.decode(_bytes, _at, _at + length) if length <= _end - _at else null
	if typeof(map) != TYPE_DICTIONARY:
		_fail("has an event that is not a whole map")
		return {}
	_at += length
	return map


func _shaped(index: int) -> Dictionary:
	if index >= _shapes.size() or _shapes[index] == null:
		_fail("has an event with a shape that the welcome lacks")
		return {}
	var event: Dictionary = {"kind": _shapes[index][0]}
	for field in _shapes[index][1]:
		event[field[0]] = _value(field[1], field[2])
	return event


func _value(kind: String, units: float):
	if kind == "number":
		return _signed() / units
	if kind == "text":
		return _text()
	var whole: int = _varint()
	if kind == "point" and whole > 0:
		var point: Array = []
		while point.size() < whole and fault == "":
			point.append(_signed() / units)
		return point
	if kind == "flag":
		return whole != 0
	return null if whole == 0 and (kind == "optional" or kind == "point") else whole
