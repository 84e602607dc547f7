// The benchmark scenes, as plain data. docs/benchmarks.md describes them.
#pragma once

#include <spall/world.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spall::scenes {

inline constexpr Vec3 brick_size{0.44, 0.14, 0.2};
inline constexpr Material unbreakable_brick{.kind = MaterialKind::brick, .density = 1900, .youngs_modulus = 3e9};

struct Shot {
    int step = 1; ///< It is fired before this step. The first step is 1.
    ProjectileDef ball;
};

struct RigidScene {
    std::string name;
    /// Every piece is a box. Fixed footings come last, and the last loose piece is one of the highest.
    Asset asset;
    std::vector<Shot> shots;
    bool sleep = false;
    double sway = 0; ///< Gravity swings along x by this many g, once a second.
    int steps = 300;
};

/// Courses of 8 bonded bricks in a square ring, on a footing.
RigidScene chimney(int courses = 70);
/// Bonded bricks in running bond, along x, on a footing.
RigidScene wall(int length = 100, int courses = 50);
/// The same wall in real brick and mortar, under cannon fire.
RigidScene breakable_wall(int length = 100, int courses = 50);
/// Loose bricks, turned at random, that fall into a heap.
RigidScene pile(int across = 20, int layers = 25);
/// A flat pyramid of loose 1 m cubes.
RigidScene pyramid(int base = 100);
/// Concentric dry walls of 40 courses, struck by a heavy ball. Clear `shots` to leave them standing.
RigidScene ring(int bricks = 110000);
/// Mortared houses, at least `pieces` in all, under steady cannon fire.
RigidScene town(int pieces = 250000);

std::vector<std::string> rigid_scene_names();
/// With about `pieces` pieces, or at its usual size for 0.
std::optional<RigidScene> rigid_scene(std::string_view name, int pieces = 0);

/// `def` with the scene's own settings.
WorldDef world_def(const RigidScene& scene, WorldDef def = {});
/// During the step that follows `steps_done` others.
Vec3 gravity(const RigidScene& scene, std::uint64_t steps_done, double dt);
/// Sways gravity, fires the shots that are due, and steps.
Status step(const RigidScene& scene, World& world);

} // namespace spall::scenes
