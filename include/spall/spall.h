// The whole simulation, which is spall::spall. <spall/scene.h>, <spall/io.h> and <spall/gpu.h> need further libraries.
#pragma once

#include <spall/builder.h>
#include <spall/building_recipe.h>
#include <spall/character.h>
#include <spall/debug_lines.h>
#include <spall/destructible.h>
#include <spall/fracture.h>
#include <spall/network.h>
#include <spall/quake.h>
#include <spall/region.h>
#include <spall/shot.h>
#include <spall/stress.h>
#include <spall/structures.h>
#include <spall/town_bodies.h>
#include <spall/vehicle.h>
#include <spall/version.h>
#include <spall/world.h>
