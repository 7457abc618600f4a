extends "playing.gd"
## A player that the game's own server sends from the world `cave` to `main`, and back.

const Connection = preload("addons/garrison/connection.gd")
const Player = preload("addons/garrison/player.gd")
const Spawner = preload("addons/garrison/spawner.gd")

var garrison: Node = Connection.new()
var in_cave: Node = Connection.new()
var in_main: Node = Connection.new()
var player: Node = Player.new()
var spawner: Node = Spawner.new()
var body: Node = Spatial.new()


func prepare() -> void:
	garrison.token = OS.get_environment("PLAYER_TOKEN")
	garrison.world = "cave"
	in_cave.world = "cave"
	for connection in [in_cave, in_main]:
		connection.token = OS.get_environment("GARRISON_TOKEN")
	for connection in [garrison, in_cave, in_main]:
		connection.port = int(OS.get_environment("PORT"))
		game.add_child(connection)
	player.actor_name = "hero"
	body.add_child(player)
	game.add_child(body)
	game.add_child(spawner)


func play():
	yield(player, "joined")
	check(spawner.has_node("C"), "it joins the cave")
	in_cave.command({"do": "transfer", "actor": "hero", "world": "main", "at": [30, 9]})
	var move: Array = yield(garrison, "moved")
	check(move[1] == "main" and spawner.get_child_count() == 0, "the old figures have gone")
	yield(player, "joined")
	check(move[2].values() == [player.actor.id], "it has its new id")
	check(body.translation == Vector3(30, 0, 9), "the body is where the actor arrived")
	body.translation.x = 30.25
	yield(until("player.actor.x == 30.25 and spawner.has_node('M')", "it moves"), "completed")

	garrison.set_process(false)
	garrison._client._drop("disconnected", "the test has cut it")
	var back: Dictionary = {"do": "transfer", "actor": "hero", "world": "cave", "at": [7, 9]}
	yield(in_main.command(back), "finished")
	garrison.set_process(true)
	yield(until("body.translation.x == 7", "it follows after a lost connection"), "completed")
	var left_behind = yield(in_main.query("actor", {"actor": "hero"}), "finished")
	check(left_behind.error == "not_found" and garrison.world == "cave", "and has one actor")
