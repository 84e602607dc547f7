#include "level.h"

#include "must.h"

#include <spall/building_recipe.h>
#include <spall/destructible.h>

#include <algorithm>

using namespace spall;

namespace {

/// Through a rotation, whose sine has the same bits on every platform.
double wave(double radians) { return (rotation_about({0, 0, 1}, radians) * Vec3{1, 0, 0}).y; }

double height_at(double x, double z) {
    double height = 1 + 2 * wave(x / 9) * wave(z / 11 + 1) + 0.4 * wave(x / 3 + z / 4);
    for (const Vec3 site : Level::sites) {
        const double levelled = std::clamp((15 - length(Vec3{x - site.x, 0, z - site.z})) / 6, 0.0, 1.0);
        height += (site.y - 0.02 - height) * levelled;
    }
    return height;
}

TriangleMesh terrain() {
    constexpr std::uint32_t cells = 96;
    constexpr double spacing = 2 * Level::half_width / cells;
    TriangleMesh mesh;
    for (std::uint32_t row = 0; row <= cells; ++row) {
        for (std::uint32_t column = 0; column <= cells; ++column) {
            const double x = column * spacing - Level::half_width, z = row * spacing - Level::half_width;
            const auto corner = static_cast<std::uint32_t>(mesh.positions.size());
            mesh.positions.push_back({x, height_at(x, z), z});
            if (row == cells || column == cells) continue;
            mesh.triangles.push_back({corner, corner + cells + 1, corner + 1});
            mesh.triangles.push_back({corner + 1, corner + cells + 1, corner + cells + 2});
        }
    }
    return mesh;
}

/// Crates, planks and concrete blocks, in a ring around each house.
void add_props(World& world) {
    constexpr int count = 50;
    for (int i = 0; i < count; ++i) {
        const Quat turn = rotation_about({0, 1, 0}, 2 * pi * i / count);
        const Vec3 place = Level::sites[i % 4] + turn * Vec3{8.0 + i % 3, 0, 0};
        const Vec3 size = std::array<Vec3, 3>{{{0.5, 0.5, 0.5}, {1.6, 0.06, 0.25}, {1.2, 0.7, 0.5}}}[i % 3];
        must(world.add_body({.shape = Box{size},
                             .position = *terrain_at(world, place.x, place.z) + Vec3{0, size.y / 2 + 0.2, 0},
                             .rotation = turn,
                             .material = i % 3 == 2 ? materials::concrete : materials::wood}));
    }
}

} // namespace

Level::Level() {
    for (std::uint64_t seed = 1; seed <= sites.size(); ++seed) {
        const BuildingRecipe recipe{.seed = seed, .roof = seed % 2 == 1 ? RoofType::pitched : RoofType::flat};
        houses.push_back(must(building_asset(must(Building::create(must(generate_building(recipe)))))));
    }
}

std::vector<InstanceId> Level::load(World& world) const {
    must(world.add_body({.shape = terrain(), .motion = Motion::fixed, .filter = {.group = CollisionFilter::ground}}));
    std::vector<InstanceId> instances;
    for (std::size_t i = 0; i < houses.size(); ++i) {
        instances.push_back(must(world.add(houses[i], {.position = sites[i]})));
        for (const BodyId piece : must(world.bodies(instances.back()))) {
            if (world.info(piece)->material->kind == MaterialKind::glass)
                must(world.make_destructible(piece, {.max_pieces = 8}));
        }
    }
    add_props(world);
    return instances;
}

std::optional<Vec3> terrain_at(const World& world, double x, double z) {
    const auto hit = world.raycast({{x, 100, z}, {0, -1, 0}, unlimited, CollisionFilter::ground});
    return hit ? std::optional(hit->point) : std::nullopt;
}
