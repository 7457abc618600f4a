## Reads the basic values of `packed` and `compact` bytes. Damage gives a `fault`.

const Text = preload("text.gd")

## Why the last bytes could not be decoded, or "".
var fault: String = ""

var _bytes = null
var _at: int = 0
var _end: int = 0


func _begin(bytes, most: int) -> void:
	fault = ""
	_bytes = bytes
	_at = 0
	_end = bytes.size()
	if _end > most:
		_fail("has more than %d bytes" % most)


func _fail(why: String) -> void:
	if fault == "":
		fault = why
	_at = _end


## Bits past the 63rd are dropped, since Godot cannot shift a negative number.
func _varint() -> int:
	var value: int = 0
	var shift: int = 0
	while _at < _end and shift < 70:
		var byte: int = _bytes[_at]
		_at += 1
		if shift < 63:
			value |= (byte & 127) << shift
		if byte < 128:
			return value
		shift += 7
	_fail("has a number with no end")
	return 0


func _signed() -> int:
	var value: int = _varint()
	return (value >> 1) ^ -(value & 1)


func _text():
	var length: int = _varint()
	if length > _end - _at:
		_fail("has text that is cut short")
		return null
	_at += length
	var text = Text.from_utf8(_bytes, _at - length, _at)
	if text == null:
		_fail("has text that is not UTF-8")
	return text if length > 0 else null
