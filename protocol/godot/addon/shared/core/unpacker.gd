extends "packed_reader.gd"
## Decodes the `packed` or `compact` bytes of one connection's frames, and changes records in place.

const Compat = preload("../engine/compat.gd")
const History = preload("history.gd")
const Tables = preload("tables.gd")

const LEFT: int = 0
const ENTERED: int = 1
## A larger frame would hold the game's thread for many seconds. It has room for 100,000 actors.
const MAX_BYTES: int = 8 << 20
## The bits of the first byte of an actor's change, in `compact`.
const MOVE: int = 3
const SMALL_MOVE: int = 1
const LARGE_MOVE: int = 2
const HEADING: int = 4
const LOOKS_AHEAD: int = 8
const LOOK: int = 16
const MASK: int = 32
const SKIP_SHIFT: int = 6
const LONG_SKIP: int = 3
## x, y, heading and look are in that byte, so the mask starts after them.
const HEAD_FIELDS: int = 4
## In hundredths. A longer move is not used to predict the next.
const LONGEST_KEPT_MOVE: int = 127

## What came into view in the last frame, and what went out of it, each as [table, row, record].
var entered: Array = []
var left: Array = []

var _tables: Array = []
var _rate: float = 1.0
var _words: Dictionary = {}
## For each group of seven bits in a mask, the fields that each value of it names.
var _fields_of: Array = []
## The last move of each row of the actors, as [x, y] in hundredths.
var _moves: Dictionary = {}
var _is_compact: bool = false
var _tick: int = 0


func _init(tables: Array, rate: float) -> void:
	_tables = tables
	_rate = rate
	for bits in range(128):
		var fields: Array = []
		for bit in range(7):
			if bits & (1 << bit):
				fields.append(bit)
		_fields_of.append(fields)


## `frame` is the number that the timeline will give this frame.
func unpack(bytes, is_compact: bool, tick: int, full: bool, frame: int) -> void:
	_begin(bytes, MAX_BYTES)
	entered = []
	left = []
	if full:
		_words.clear()
		_moves.clear()
		for table in _tables:
			table["rows"].clear()
	_is_compact = is_compact
	_tick = tick
	_read_words()
	while _at < bytes.size() and fault == "":
		_read_section(frame)
	_bytes = null


## Has later changes of a row go to another record.
func rebind(table: int, row: int, record: Dictionary) -> void:
	_tables[table]["rows"][row] = record


func _read_words() -> void:
	var count: int = _varint()
	while count > 0:
		var list: int = _varint()
		if not _words.has(list):
			_words[list] = []
		while count > 0 and fault == "":
			_words[list].append(_text())
			count -= 1
		count = _varint()


func _read_section(frame: int) -> void:
	var code: int = _varint()
	var count: int = _varint()
	var length: int = _varint()
	if length > _end - _at:
		_fail("has a section that is cut short")
		return
	_end = _at + length
	var part: int = code % 3
	if code < 3 * _tables.size():
		var table: int = int(code / 3.0)
		if part == LEFT:
			_read_left(table, count)
		elif _is_compact and table == 0 and part != ENTERED:
			_read_moves(count, frame)
		else:
			_read_records(table, count, part == ENTERED, frame)
	_at = _end
	_end = _bytes.size()


func _read_left(table: int, count: int) -> void:
	var rows: Dictionary = _tables[table]["rows"]
	var row: int = 0
	for _record in range(min(count, _end - _at + 1)):
		row = _varint() + (0 if _is_compact else row)
		if fault != "" or not rows.has(row):
			_fail("has a row that leaves and never entered")
			return
		left.append([table, row, rows[row]])
		rows.erase(row)


## Most of a `packed` frame's time is spent here. A call costs as much as a field does, so the usual
## cases are written out: a varint of one byte, a step and an angle.
func _read_records(table: int, count: int, is_new: bool, frame: int) -> void:
	var names: Array = _tables[table]["names"]
	var kinds: Array = _tables[table]["kinds"]
	var rows: Dictionary = _tables[table]["rows"]
	var field_count: int = names.size()
	var bytes = _bytes
	var end: int = _end
	var row: int = 0
	var blank: Dictionary = _blank_record(table) if is_new and count > 0 else {}
	for _record in range(min(count, end - _at + 1)):
		row = _varint() + (0 if _is_compact else row)
		var record = blank.duplicate(true) if is_new else rows.get(row)
		if record == null or _at >= end:
			_fail("has a record that is cut short, or that changes a row that never entered")
			return
		if is_new:
			_begin_record(table, row, record, frame)
		else:
			History.remember(record, frame)
		var fields = _fields_of[bytes[_at]] if bytes[_at] < 128 else _long_mask()
		var at = _at + 1
		for field in fields:
			if at >= end or field >= field_count:
				_fail("has a record that is cut short, or that has a field which its table lacks")
				return
			var byte = bytes[at]
			var kind = kinds[field]
			if kind == Tables.ANGLE:
				record[names[field]] = byte * 1.40625
				at += 1
			elif kind == Tables.STEP and byte < 128:
				var key = names[field]
				record[key] = round(record[key] * 100.0 + ((byte >> 1) ^ -(byte & 1))) / 100.0
				at += 1
			else:
				_at = at
				_read_field(table, field, record)
				at = _at
		_at = at
		if fault != "":
			return


## The changes of actors in a `compact` frame. As above, the usual cases make no call.
func _read_moves(count: int, frame: int) -> void:
	var rows: Dictionary = _tables[0]["rows"]
	var bytes = _bytes
	var end: int = _end
	var row: int = -1
	for _record in range(min(count, end - _at + 1)):
		var head: int = bytes[_at] if _at < end else 0
		_at += 1
		row += 1 + (head >> SKIP_SHIFT) + (_varint() if head >> SKIP_SHIFT == LONG_SKIP else 0)
		var record = rows.get(row)
		if record == null or _at > end or fault != "":
			_fail("has a record that is cut short, or that changes a row that never entered")
			return
		History.remember(record, frame)
		if head & MOVE:
			var last: Array = _moves[row]
			var x: int = last[0]
			var y: int = last[1]
			if head & MOVE == SMALL_MOVE:
				var both: int = bytes[_at] if _at < end else 0
				_at += 1
				x += (both >> 4) - 8
				y += (both & 15) - 8
			elif head & MOVE == LARGE_MOVE:
				x += _signed()
				y += _signed()
			var is_kept: bool = abs(x) <= LONGEST_KEPT_MOVE and abs(y) <= LONGEST_KEPT_MOVE
			last[0] = x if is_kept else 0
			last[1] = y if is_kept else 0
			record["x"] = round(record.get("x", 0.0) * 100.0 + x) / 100.0
			record["y"] = round(record.get("y", 0.0) * 100.0 + y) / 100.0
		if head & HEADING:
			record["heading"] = bytes[_at] * 1.40625 if _at < end else 0.0
			_at += 1
		if head & LOOKS_AHEAD:
			record["look"] = record.get("heading", 0.0)
		if head & LOOK:
			record["look"] = bytes[_at] * 1.40625 if _at < end else 0.0
			_at += 1
		if head & MASK:
			var fields: Array = _long_mask()
			_at += 1
			_read_fields(0, fields, HEAD_FIELDS, record)
	if _at > end:
		_fail("has a record that is cut short")


func _read_fields(table: int, fields: Array, first: int, record: Dictionary) -> void:
	for field in fields:
		if first + field >= _tables[table]["names"].size():
			_fail("has a record with a field which its table lacks")
			return
		_read_field(table, first + field, record)


## What each record of a section enters with. In `compact`, the section begins with a mask of the
## fields that are as if read from a byte of 0.
func _blank_record(table: int) -> Dictionary:
	var record: Dictionary = {}
	var names: Array = _tables[table]["names"]
	for field in range(names.size()):
		if _tables[table]["kinds"][field] == Tables.STEP:
			record[names[field]] = 0.0
	if _is_compact:
		var implied: Array = _long_mask()
		var section: Array = [_bytes, _at + 1, _end]
		_bytes = Compat.no_bytes()
		for _field in implied:
			_bytes.append(0)
		_at = 0
		_end = implied.size()
		_read_fields(table, implied, 0, record)
		record.erase("id")
		_bytes = section[0]
		_end = section[2]
		_at = section[1] if fault == "" else _end
	return record


func _begin_record(table: int, row: int, record: Dictionary, frame: int) -> void:
	if table == 0:
		_moves[row] = [0, 0]
	History.begin(record, frame)
	rebind(table, row, record)
	entered.append([table, row, record])


## The fields of a mask of several bytes. It stops on the last of them.
func _long_mask() -> Array:
	var fields: Array = []
	var first: int = 0
	while _at < _end and first < Tables.MAX_FIELDS:
		for bit in _fields_of[_bytes[_at] & 127]:
			fields.append(first + bit)
		if _bytes[_at] < 128:
			return fields
		first += 7
		_at += 1
	_fail("has a mask with no end")
	return []


func _read_field(table: int, field: int, record: Dictionary) -> void:
	var key: String = _tables[table]["names"][field]
	var kind: int = _tables[table]["kinds"][field]
	var value = null
	if kind >= Tables.WORD:
		value = _read_words_or_text(kind, _tables[table]["lists"][field])
	elif kind == Tables.ANGLE and _at < _end:
		value = _bytes[_at] * 1.40625
		_at += 1
	else:
		value = _varint()
		if kind == Tables.STEP:
			value = round(record[key] * 100.0 + ((value >> 1) ^ -(value & 1))) / 100.0
		elif kind == Tables.NUMBER:
			value = ((value >> 1) ^ -(value & 1)) / 100.0
		elif kind == Tables.TICK:
			value = _tick - ((value >> 1) ^ -(value & 1))
		elif kind == Tables.SECONDS:
			value = round(value * 1000.0 / _rate) / 1000.0
		elif kind == Tables.FLAG:
			value = value != 0
		elif kind == Tables.OPTIONAL and value == 0:
			value = null
	if key == "id" and record.has(key):
		_fail("changes an id")
	elif fault == "":
		record[key] = value


func _read_words_or_text(kind: int, list):
	if kind == Tables.TEXT:
		return _text()
	if kind == Tables.MAP:
		var text = _text()
		var map = {} if text == null else Text.json_map(text)
		if map == null:
			_fail("has a field that should be the JSON of a map")
		return map
	var words: Array = _words.get(list, [])
	if kind == Tables.WORDS:
		var chosen: Array = []
		for index in _long_mask():
			if index < words.size():
				chosen.append(words[index])
		_at += 1
		return chosen
	var word: int = _varint()
	if word >= words.size():
		_fail("has a word that was never sent")
		return null
	return words[word]
