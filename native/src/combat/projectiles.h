// Shots in flight. Each hits the first body or wall in its way, however fast it flies.
#pragma once

#include "core/world_rows.h"

// Gives it a handle and a time to live. It is lost if the table is full.
void projectile_launch(World *w, Projectile shot);
// Moves each one on, and queues the hits.
void projectiles_fly(World *w);

// A shot passes the shooter's own pack, or its back row could never shoot.
bool projectile_ignores(const World *w, u32 slot, u32 other);
