#include "scenes/rigid_scenes.h"

#include "core/random.h"

#include <spall/builder.h>
#include <spall/structures.h>

#include <algorithm>

namespace spall::scenes {
namespace {

constexpr double g = 9.81;
constexpr Vec3 up{0, 1, 0};
constexpr double brick_length = brick_size.x, brick_height = brick_size.y, brick_depth = brick_size.z;
/// Bonded scenes stand on a footing whose top is this high, clear of the ground.
constexpr double footing_height = 0.2;

double course_centre(int course) { return footing_height + (course + 0.5) * brick_height; }

void add_footing(Builder& builder, double length, double depth) {
    builder.add_piece(Box{{length, footing_height, depth}}, {up * (footing_height / 2), {}},
                      {.material = unbreakable_brick, .fixed = true, .name = "footing"});
}

Asset bonded_wall(int length, int courses, const Material& brick, const PieceBondDef& joint) {
    Builder builder;
    for (int course = 0; course < courses; ++course) {
        for (int i = 0; i < length; ++i) {
            const double x = (i + 0.25 + 0.5 * (course % 2) - length / 2.0) * brick_length;
            builder.add_piece(Box{brick_size}, {{x, course_centre(course), 0}, {}}, {.material = brick});
        }
    }
    add_footing(builder, (length + 2) * brick_length, 3 * brick_depth);
    builder.auto_bond(joint);
    return *builder.build();
}

void add_loose(Asset& asset, Vec3 size, const Pose& pose) {
    asset.pieces.push_back({.shape = Box{size}, .pose = pose});
}

/// Four walls with a window in each, on a footing, which is the last piece.
Asset house(int across, int courses) {
    Builder builder;
    const Asset shell = *spall::chimney({.courses = courses, .bricks_per_side = across});
    for (const Piece& piece : shell.pieces) {
        const Vec3 at = piece.pose.position;
        if (at.y > 1.2 && at.y < 2.2 && std::min(std::abs(at.x), std::abs(at.z)) < brick_length) continue;
        builder.add_piece(piece.shape, piece.pose, {.material = shell.materials[piece.material], .fixed = piece.fixed});
    }
    builder.auto_bond({.material = materials::mortar});
    return *builder.build();
}

Vec3 house_place(int index, int row_length) {
    constexpr double spacing = 9;
    const int row = index / row_length;
    return {index % row_length * spacing, 0, -row * spacing};
}

/// Copies of `model`, with all the footings at the end.
Asset estate(const Asset& model, int houses, int row_length) {
    const auto bricks = static_cast<std::uint32_t>(model.pieces.size() - 1);
    Asset asset{.materials = model.materials};
    asset.pieces.resize(model.pieces.size() * houses);
    asset.bonds.reserve(model.bonds.size() * houses);
    for (int index = 0; index < houses; ++index) {
        const Vec3 place = house_place(index, row_length);
        const auto renumbered = [&](std::uint32_t piece) {
            return piece < bricks ? index * bricks + piece : houses * bricks + index;
        };
        for (std::uint32_t piece = 0; piece <= bricks; ++piece) {
            asset.pieces[renumbered(piece)] = model.pieces[piece];
            asset.pieces[renumbered(piece)].pose.position += place;
        }
        for (Bond bond : model.bonds) {
            bond.a = renumbered(bond.a);
            bond.b = renumbered(bond.b);
            bond.patch.centroid += place;
            asset.bonds.push_back(bond);
        }
    }
    return asset;
}

int rounded(double value) { return std::max(1, static_cast<int>(std::lround(value))); }

} // namespace

RigidScene chimney(int courses) {
    RigidScene scene{
        .name = "chimney", .asset = *spall::chimney({.courses = std::clamp(courses, 1, 2000)}), .sway = 0.05};
    std::ranges::fill(scene.asset.materials, unbreakable_brick);
    return scene;
}

RigidScene wall(int length, int courses) {
    return {.name = "wall", .asset = bonded_wall(length, courses, unbreakable_brick, {}), .sway = 0.05};
}

RigidScene breakable_wall(int length, int courses) {
    RigidScene scene{.name = "breakable-wall",
                     .asset = bonded_wall(length, courses, materials::brick, {.material = materials::mortar}),
                     .sleep = true};
    Random random(1);
    const double half = 0.45 * length * brick_length, height = courses * brick_height;
    for (int step = 10; step < scene.steps; step += 30) {
        scene.shots.push_back(
            {step, {.from = random.in_box({-half, 0.2 * height, 5}, {half, 0.9 * height, 5}) + up * footing_height}});
    }
    return scene;
}

RigidScene pile(int across, int layers) {
    RigidScene scene{.name = "pile", .asset = {.materials = {unbreakable_brick}}};
    Random random(1);
    const double middle = (across - 1) / 2.0;
    for (int layer = 0; layer < layers; ++layer) {
        for (int x = 0; x < across; ++x) {
            for (int z = 0; z < across; ++z) {
                add_loose(scene.asset, brick_size,
                          {{(x - middle) * 0.6, (layer + 1) * 0.5, (z - middle) * 0.6}, random.rotation()});
            }
        }
    }
    return scene;
}

RigidScene pyramid(int base) {
    RigidScene scene{.name = "pyramid", .asset = {.materials = {unbreakable_brick}}};
    for (int row = 0; row < base; ++row) {
        for (int i = 0; i < base - row; ++i)
            add_loose(scene.asset, {1, 1, 1}, {{i - (base - row - 1) / 2.0, row + 0.5, 0}, {}});
    }
    return scene;
}

RigidScene ring(int bricks) {
    constexpr int courses = 40, least_around = 24;
    constexpr double spacing = 0.6, joint = 0.005;
    RigidScene scene{.name = "ring", .asset = {.materials = {unbreakable_brick}}};
    double radius = 0;
    int left = std::max((bricks + courses - 1) / courses, least_around);
    for (int index = 0; left > 0; ++index) {
        const int fits = least_around + static_cast<int>(index * spacing * 2 * pi / (brick_length + joint));
        // The outermost ring takes up the remainder, so that it is a whole one.
        const int around = left < 2 * fits + 10 ? left : fits;
        const Quat half_pitch = rotation_about(up, pi / (2 * around));
        const Vec3 half_chord = half_pitch * half_pitch * Vec3{0, 0, 1};
        radius = (brick_length + joint) / 2 * half_chord.z / half_chord.x + brick_depth / 2;
        for (int course = 0; course < courses; ++course) {
            for (int i = 0; i < around; ++i) {
                const Quat turn = rotation_about(up, 2 * pi * (i + 0.5 * (course % 2)) / around);
                add_loose(scene.asset, brick_size, {turn * Vec3{0, (course + 0.5) * brick_height, radius}, turn});
            }
        }
        left -= around;
    }
    const double ball = std::clamp(radius / 6, 0.5, 2.5);
    scene.shots.push_back({1, {.from = {0, ball + 0.3, radius + ball + 2}, .velocity = {0, 0, -30}, .radius = ball}});
    return scene;
}

RigidScene town(int pieces) {
    constexpr int across = 10, courses = 24;
    const Asset model = house(across, courses);
    const auto per_house = static_cast<int>(model.pieces.size() - 1);
    const int houses = std::max(1, (pieces + per_house - 1) / per_house);
    const int row_length = rounded(std::sqrt(double(houses)));
    RigidScene scene{.name = "town", .asset = estate(model, houses, row_length), .sleep = true};
    Random random(1);
    for (int step = 10; step < scene.steps; step += 15) {
        const Vec3 place = house_place(static_cast<int>(random.below(houses)), row_length);
        scene.shots.push_back({step, {.from = place + random.in_box({-2, 0.6, 5}, {2, 3, 5})}});
    }
    return scene;
}

std::vector<std::string> rigid_scene_names() {
    return {"chimney", "wall", "pile", "pyramid", "breakable-wall", "ring", "town"};
}

std::optional<RigidScene> rigid_scene(std::string_view name, int pieces) {
    const bool usual = pieces <= 0;
    const int courses = rounded(std::sqrt(std::max(pieces, 0) / 2.0));
    if (name == "chimney") return usual ? chimney() : chimney(rounded(pieces / 8.0));
    if (name == "wall") return usual ? wall() : wall(2 * courses, courses);
    if (name == "breakable-wall") return usual ? breakable_wall() : breakable_wall(2 * courses, courses);
    if (name == "pile") return usual ? pile() : pile(rounded(std::sqrt(pieces / 25.0)), std::min(pieces, 25));
    if (name == "pyramid") return usual ? pyramid() : pyramid(rounded(std::sqrt(2.0 * pieces) - 0.5));
    if (name == "ring") return usual ? ring() : ring(pieces);
    if (name == "town") return usual ? town() : town(pieces);
    return std::nullopt;
}

WorldDef world_def(const RigidScene& scene, WorldDef def) {
    def.sleep = scene.sleep;
    def.ground_material = unbreakable_brick;
    return def;
}

Vec3 gravity(const RigidScene& scene, std::uint64_t steps_done, double dt) {
    const Vec3 swing = rotation_about(up, 2 * pi * double(steps_done) * dt) * Vec3{0, 0, 1};
    return {scene.sway * g * swing.x, -g, 0};
}

Status step(const RigidScene& scene, World& world) {
    const std::uint64_t done = world.stats().steps;
    if (scene.sway != 0) {
        if (Status status = world.set_gravity(gravity(scene, done, world.dt())); !status) return status;
    }
    for (const Shot& shot : scene.shots) {
        if (std::uint64_t(shot.step) != done + 1) continue;
        if (const auto ball = world.fire(shot.ball); !ball) return ball.error();
    }
    return world.step();
}

} // namespace spall::scenes
