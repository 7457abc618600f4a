extends Node3D
## What the inspector shows of a GarrisonPlayer.

## By default, the first GarrisonConnection in the tree.
@export var connection_path: NodePath = NodePath()
## If the world has an actor of this name, the player becomes it. Otherwise one is spawned.
## A player's token sets it.
@export var actor_name: String = "player"
## The character type to spawn.
@export var type: String = "player"
## The side (faction) to spawn on.
@export var side: String = "players"
## Metres around the player in which actors are streamed. With 0, the whole world is.
@export var view_radius: float = 60.0
## Seconds that the actor stays in the world after the connection is lost.
@export var grace: float = 10.0
## How the player holds itself. Set it from your own code.
@export_enum("stand", "crouch", "prone") var stance: String = "stand"
## How loudly the player moves. Set it from your own code.
@export_enum("creep", "walk", "run") var gait: String = "walk"
