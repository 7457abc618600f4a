extends "playing.gd"
## A player with a player's token, whose actor the game's own server spawns.

const Connection = preload("addons/garrison/connection.gd")
const Player = preload("addons/garrison/player.gd")

var garrison: Node = Connection.new()
var trusted: Node = Connection.new()
var player: Node = Player.new()
var body: Node = Spatial.new()


func prepare() -> void:
	garrison.token = OS.get_environment("PLAYER_TOKEN")
	garrison.budget = 4000
	trusted.token = OS.get_environment("GARRISON_TOKEN")
	body.add_child(player)
	for connection in [garrison, trusted]:
		connection.port = int(OS.get_environment("PORT"))
		game.add_child(connection)
	game.add_child(body)


func spawn(x: float) -> void:
	trusted.command(
		{"do": "spawn", "type": "player", "side": "players", "name": "ann", "at": [x, 9]}
	)


func play():
	var token: String = garrison.token
	var renewal = yield(garrison.renew("not-a-token"), "finished")
	check(renewal.error == "unauthorized" and garrison.token == token, "a bad token is not kept")
	spawn(5)
	yield(player, "joined")
	check(player.actor_name == "ann" and body.translation == Vector3(5, 0, 9), "it takes over")
	body.translation.x = 5.25
	body.rotation.y = PI
	yield(until("player.actor.x == 5.25 and player.actor.heading == 90", "it moves"), "completed")
	body.translation.x = 35
	check(yield(player, "refused")[0] == "refused", "too fast a move is refused")
	check(body.translation == Vector3(5.25, 0, 9), "and the body is put back")
	trusted.command({"do": "remove", "actor": "ann"})
	spawn(20)
	yield(player, "joined")
	check(body.translation.x == 20, "it takes over an actor that is spawned anew")
	body.translation.x = 20.25
	yield(until("player.actor.get('x', 0) == 20.25", "and follows it"), "completed")
