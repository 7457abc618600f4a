extends Node
## What the inspector shows of a GarrisonConnection.

## Whether to start as soon as the node is ready. Otherwise, call start().
export var autostart: bool = true
## Whether to stream the whole world, if nothing else has subscribed by the end of `connected`.
export var auto_subscribe: bool = true
## Frames a second to ask the server for.
export var rate: float = 30.0
## The most bytes for the server to send in a second. With 0, there is no limit.
export var budget: float = 0.0
## Seconds to keep trying after the connection is lost.
export var reconnect_seconds: float = 30.0
## A file such as res://level.toml, or a shipped name. If it is given, a local server is started.
export var scenario: String = ""
## The local server's program: a path, or a name on PATH.
export var program: String = "garrison"
## Where the local server keeps its world and its saved games, such as user://world.
export var data_folder: String = ""
## More arguments for the local server, such as --plugin and a file.
export var arguments: PoolStringArray = PoolStringArray()
## With no scenario: the address of a running server.
export var host: String = "127.0.0.1"
## With no scenario: its TCP port.
export var port: int = 7700
## The access token, if the server asks for one.
export var token: String = ""
## The name of the world to join, or nothing for the server's first. A move changes it.
export var world: String = ""
## Whether to stay in that world when the players are transferred to another.
export var stay: bool = false
