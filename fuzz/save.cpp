// Saves of worlds and of scenes, and break logs. Their checksums are mended first, or no change would get past them.
#include "targets.h"

#include "core/archive.h"
#include "geometry/shape_mesh.h"

#include <spall/scene.h>

namespace spall::fuzz {
namespace {

constexpr auto scenes = std::to_array<std::string_view>(
    {R"({"debris": {"lifetime": 9}, "buildings": [{"parts": [
  {"key": "wall", "box": [2, 2, 0.2], "position": [0, 1, 0], "anchor": true},
  {"key": "roof", "box": [2, 0.2, 1], "position": [0, 2.1, 0], "rests_on": ["wall"]}]}],
"events": [{"step": 1, "damage": {"position": [0, 1, 0], "radius": 2, "energy": 600, "seed": 7}}]})",
     R"({"cutting_per_step": 100, "debris": {"lifetime": 9},
"models": [{"name": "m", "file": "m", "pieces": 3, "position": [0, 0.5, 0], "integrity": true}],
"bodies": [{"name": "pane", "box": [1, 1, 0.01], "position": [3, 0.5, 0], "material": "glass", "destructible": {"max_pieces": 2}}],
"events": [{"step": 2, "break": "m/1", "impact": {"body": "pane", "impulse": [0, 0, 90], "point": [3, 0.5, 0]}}]})",
     R"({"auto_bond": true, "bodies": [{"box": [1, 1, 1], "position": [0, 0.5, 0], "fixed": true},
  {"name": "arm", "box": [2, 0.5, 0.5], "position": [1.5, 0.7, 0]}, {"name": "bob", "sphere": 0.2, "position": [2, 1.15, 0]}],
"joints": [{"kind": "hinge", "a": "bob", "anchor": [2, 2, 0], "axis": [0, 0, 1]}],
"events": [{"step": 2, "fire": {"from": [1, 1.2, 0], "velocity": [0, -2, 0]}}]})"});

ScenePlayer player_of(std::string_view text) {
    const auto any_model = [](const std::string& /*file*/) { return Model{shape_mesh(Box{{1, 1, 0.2}}), nullptr}; };
    return *ScenePlayer::create(*parse_scene(text, "scene", {.read_model = any_model}));
}

/// A player that is as new each time, and costs no cutting.
template <std::size_t scene_index> ScenePlayer& fresh_player() {
    static ScenePlayer player = player_of(scenes[scene_index]);
    static const SceneSnapshot start = *player.snapshot();
    insist(bool(player.restore(start)), "a snapshot is refused");
    return player;
}

void seal(std::span<std::uint8_t> bytes) {
    for (unsigned i = 0; i < 8; ++i) bytes[12 + i] = std::uint8_t(std::uint64_t{bytes.size()} >> (8 * i));
    const std::uint64_t checksum = checksum_of(bytes);
    for (unsigned i = 0; i < 8; ++i) bytes[20 + i] = std::uint8_t(checksum >> (8 * i));
}

/// Inner ones first, since the outer checksum covers them.
std::vector<std::uint8_t> resealed(Input input) {
    std::vector<std::uint8_t> bytes(input.begin(), input.end());
    for (std::size_t at = bytes.size(); at-- > 0;) {
        const std::span rest = std::span(bytes).subspan(at);
        if (rest.size() < header_bytes || !text_of(rest).starts_with("SPALL")) continue;
        const std::size_t length = at == 0 ? rest.size() : rest[12] + 256U * (rest[13] + 256U * rest[14]);
        if (length >= header_bytes && length <= rest.size()) seal(rest.first(length));
    }
    return bytes;
}

Status go_on(World& world) {
    for (int step = 0; step < 2; ++step) {
        if (const Status status = world.step(); !status) return refusal(status.error());
    }
    insist_on_a_sound_world(world);
    const Status emptied = world.remove(world.bodies());
    insist(emptied && world.step(), "the world cannot be emptied");
    return {};
}

Status run(Input input) {
    const std::vector<std::uint8_t> bytes = resealed(input);
    if (text_of(bytes).starts_with("SPALLSCN")) {
        ScenePlayer& player = fresh_player<0>();
        if (const auto resumed = player.resume(bytes); !resumed) return refusal(resumed.error());
        const Status status = player.step();
        insist(!player.report().empty(), "there is no report");
        return status ? go_on(player.world()) : refusal(status.error());
    }
    if (text_of(bytes).starts_with("SPALLBRK")) {
        World& world = fresh_player<1>().world();
        const Status status = world.apply_break_log(bytes);
        return status ? go_on(world) : refusal(status.error());
    }
    World world;
    const auto resumed = world.resume(bytes);
    return resumed ? go_on(world) : refusal(resumed.error());
}

Inputs seeds() {
    Inputs inputs;
    for (const std::string_view text : scenes) {
        ScenePlayer player = player_of(text);
        for (int step = 1; step <= 8; ++step) {
            insist(bool(player.step()), "a seed's scene fails");
            if (const auto log = player.world().break_log(); !log.empty() && text == scenes[1]) inputs.push_back(log);
            if (step % 6 == 2) inputs.push_back(*(text == scenes[0] ? player.save() : player.world().save()));
        }
    }
    return inputs;
}

} // namespace

const Target save{run, seeds};

} // namespace spall::fuzz
