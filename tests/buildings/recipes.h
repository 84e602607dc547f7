// Seeded recipes and events for the property tests.
#pragma once

#include "core/elementary.h"
#include "core/random.h"

#include <spall/building_recipe.h>
#include <spall/town.h>

namespace spall::samples {

using Footprint = std::vector<std::array<double, 2>>;

/// Corners at even angles, every second one drawn in to `waist` of the radius.
inline Footprint star(int corners, double radius, double waist, double roughness, Random& random) {
    Footprint points;
    for (int i = 0; i < corners; ++i) {
        const double angle = 2 * pi * i / corners;
        const double reach = radius * (i % 2 ? waist : 1) * random.uniform(1 - roughness, 1);
        points.push_back({reach * portable::cos(angle), reach * portable::sin(angle)});
    }
    return points;
}

inline Footprint random_footprint(Random& random) {
    const double w = random.uniform(3.5, 6), d = random.uniform(3.5, 6), arm = random.uniform(1, 6);
    const double leg = random.uniform(1, 6), gap = random.uniform(1.5, 4);
    const int corners = 3 + static_cast<int>(random.below(10));
    switch (random.below(9)) {
    case 0: return {{0, 0}, {w + arm, 0}, {w + arm, d}, {w, d}, {w, d + leg}, {0, d + leg}};
    case 1: return {{-arm, 0}, {w + gap, 0}, {w + gap, d}, {w, d}, {w, d + leg}, {0, d + leg}, {0, d}, {-arm, d}};
    case 2:
        return {{0, 0},       {2 * w + gap, 0}, {2 * w + gap, d + arm}, {w + gap, d + arm},
                {w + gap, d}, {w, d},           {w, d + leg},           {0, d + leg}};
    case 3:
        return {{0, -leg},    {w, -leg},    {w, 0}, {w + arm, 0}, {w + arm, d}, {w, d},
                {w, d + gap}, {0, d + gap}, {0, d}, {-gap, d},    {-gap, 0},    {0, 0}};
    case 4: return star(corners, w + 2, 1, 0.3, random);
    case 5: return star(corners * 5, d, 1, 0, random);
    case 6: return star(8 + corners / 4 * 2, w + 4, 0.65, 0.15, random);
    default: return {};
    }
}

inline BuildingRecipe random_recipe(std::uint64_t seed) {
    Random random(seed + 1000);
    BuildingRecipe recipe{.seed = seed, .width = random.uniform(3.5, 15), .depth = random.uniform(3.5, 12)};
    recipe.footprint = random_footprint(random);
    if (random.below(2) == 0) {
        const Quat turn = rotation_about({0, 1, 0}, random.uniform(0, 6));
        for (auto& [x, z] : recipe.footprint) {
            const Vec3 turned = turn * Vec3{x, 0, z};
            x = turned.x;
            z = -turned.z; // Mirrored, so that both windings occur.
        }
    }
    recipe.storeys = 1 + static_cast<int>(random.below(4));
    recipe.storey_height = random.uniform(2.5, 3.6);
    recipe.roof = static_cast<RoofType>(random.below(3));
    recipe.walls = building_material(
        std::array{materials::brick, materials::stone, materials::concrete, materials::wood}[random.below(4)]);
    recipe.max_lateral_steps = random.below(4) == 0 ? 2 : 1;
    return recipe;
}

inline Building built(const BuildingRecipe& recipe) { return *Building::create(*generate_building(recipe)); }

/// Centred on a corner of some part.
inline DamageEvent random_event(const Building& building, Random& random) {
    const std::vector<BuildingPart>& parts = building.def().parts;
    return {parts[random.below(static_cast<std::uint32_t>(parts.size()))].envelope[0],
            100 + static_cast<std::int32_t>(random.below(600)), 200 + random.below(6000), random.bits(),
            random.below(1000)};
}

} // namespace spall::samples
