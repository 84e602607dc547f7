// Hills, four houses and fifty props. The server and each client load it alike.
#pragma once

#include <spall/world.h>

#include <array>

struct Level {
    static constexpr double half_width = 120;
    static constexpr std::array<spall::Vec3, 4> sites{{{-16, 0, -14}, {17, 1, -15}, {15, 2, 16}, {-17, 0.5, 15}}};

    /// Cuts the houses.
    Level();
    /// Fills an empty world that has no ground, and returns the houses.
    std::vector<spall::InstanceId> load(spall::World& world) const;

    std::vector<spall::Asset> houses;
};

/// The place on the terrain's own triangles, if it reaches there.
std::optional<spall::Vec3> terrain_at(const spall::World& world, double x, double z);
