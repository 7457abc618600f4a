## Keeps the latest report of each actor, until they are sent together.

const Axes = preload("../axes.gd")

## Well within what a server takes in one message.
const MAX_ROWS: int = 1024
## The end of a row, after the velocity. A player's token may not give the last two.
const STATES: Array = ["gait", "stance", "pitch", "visibility", "teleport"]
const PLAYERS_STATES: int = 3

var rows: Dictionary = {}
## When they may next be sent, in seconds.
var next_at: float = 0.0


func add(actor, at: Vector3, fields: Dictionary, is_player: bool) -> void:
	var velocity: Vector3 = fields.get("velocity", Vector3.ZERO)
	var heading = Axes.heading(fields["yaw"] * 180.0 / PI) if fields.has("yaw") else null
	var row: Array = [actor, at.x, at.z, at.y, heading, velocity.x, velocity.z]
	for index in range(PLAYERS_STATES if is_player else STATES.size()):
		row.append(fields.get(STATES[index]))
	# The server is quickest with a short row.
	while typeof(row[row.size() - 1]) == TYPE_NIL:
		row.resize(row.size() - 1)
	# It goes last, since the actor may also be there by its name or its id.
	rows.erase(actor)
	rows[actor] = row


func take(now: float, rate: float) -> Dictionary:
	var message: Dictionary = {"op": "report", "places": rows.values()}
	rows.clear()
	# A message that was a little late does not delay the next.
	next_at = clamp(next_at, now - 0.5 / rate, now) + 1.0 / rate
	return message
