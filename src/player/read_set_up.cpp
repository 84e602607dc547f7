#include "player/read_set_up.h"

#include "asset/convex_region.h"
#include "core/algebra.h"
#include "player/model_setup.h"
#include "player/physics_json.h"
#include "player/player_state.h"

namespace spall {
namespace {

double lowest_of_pieces(const Asset& asset, Quat rotation) {
    const auto lowest_of = [&](const Piece& piece) {
        const Pose pose = Pose{{}, rotation} * piece.pose;
        return pose.position.y +
               (piece.mesh ? lowest_y(*piece.mesh, pose.rotation) : lowest_y(piece.shape, pose.rotation));
    };
    return range_of(asset.pieces, lowest_of).first;
}

std::vector<std::uint32_t> read_pieces(const Json& zones, const Asset& asset, const PlacedModel& placed,
                                       SceneReader& reader) {
    std::vector<std::uint32_t> all;
    for (const Json& zone : one_or_more(zones)) {
        const std::vector<std::uint32_t> pieces = pieces_in(asset, read_zone(zone, placed));
        if (pieces.empty()) reader.scene.warnings.push_back(no_effect(zone.place(), "it holds the centre of no piece"));
        all.insert(all.end(), pieces.begin(), pieces.end());
    }
    sort_unique(all);
    return all;
}

/// In the world and not in the asset, so that it multiplies whatever grain, flaws or standing loads have given.
void read_strength(const Json& zone, const PlacedModel& placed, SceneReader& reader) {
    const std::size_t instance = reader.scene.instances.size() - 1;
    auto bonds = bonds_in(*reader.scene.instances.back().asset, read_zone(zone, placed, {"factor"}));
    const double factor = zone["factor"].number(1e-9, 1e9);
    if (bonds.empty()) reader.scene.warnings.push_back(no_effect(zone.place(), "it holds the centre of no bond"));
    reader.at_set_up(zone, [instance, bonds = std::move(bonds), factor](ScenePlayer& player) {
        PlayerState::of(player).describers.emplace_back([digest = digest_text(bonds), factor](SceneTraits& traits) {
            traits.begin("zone of strength", "");
            traits.add(JsonObject().add("bonds", digest).add("factor", factor));
        });
        const std::vector<BondId> all = value_of(player.world().bonds(player.instances()[instance]));
        return player.world().scale_strength(mapped(bonds, [&](std::uint32_t bond) { return all[bond]; }), factor);
    });
}

/// One that is cut moves as one thing.
std::shared_ptr<const PoseTrack> read_model_track(const Json& item, const PlacedModel& placed,
                                                  const SceneReader& reader) {
    const Json animation = item["animation"];
    if (!is_own_animation(animation)) return read_track(animation, placed.pose, reader);
    if (placed.model == nullptr) animation.fail("give it \"keys\", or a \"file\"");
    const auto tracks = read_own_tracks(item, placed, reader);
    const auto alike = [](const PoseTrack::Key& a, const PoseTrack::Key& b) {
        return length(a.pose.position - b.pose.position) +
                   length(to_rotation_vector(a.pose.rotation * inverse(b.pose.rotation))) <
               1e-3;
    };
    std::optional<std::shared_ptr<const PoseTrack>> shared;
    for (std::size_t node = 0; node < tracks.size(); ++node) {
        if (placed.model->nodes[node].triangle_count == 0) continue;
        if (!shared) shared = tracks[node];
        if (*shared == tracks[node] ||
            (*shared && tracks[node] && std::ranges::equal((*shared)->keys, tracks[node]->keys, alike)))
            continue;
        animation.fail("the file's nodes do not all move together; give each a model of its own, with \"node\"");
    }
    if (!shared || !*shared) animation.fail("no node with a mesh is animated");
    return *shared;
}

} // namespace

Pose read_place(const Json& item, const std::function<double(Quat)>& lowest) {
    Pose pose = read_pose(item);
    if (item["on_ground"].boolean_or(false)) pose.position.y = -lowest(pose.rotation);
    return pose;
}

double lowest_y(const Mesh& mesh, Quat rotation) {
    double lowest = unlimited;
    for (const Triangle& triangle : mesh.triangles) {
        for (const std::uint32_t corner : triangle.corners)
            lowest = std::min(lowest, (rotation * mesh.positions.at(corner)).y);
    }
    return lowest;
}

std::vector<Json> one_or_more(const Json& given) {
    return given.is(JsonKind::object) ? std::vector{given} : given.elements();
}

Zone read_zone(const Json& given, const PlacedModel& placed, std::initializer_list<std::string_view> other) {
    if (!given["colour"]) {
        Region region = read_region(given, joined_keys(other, {"colour"}));
        region.pose = inverse(placed.pose) * region.pose;
        return value_of(zone_of(region), given.place());
    }
    given.allow_keys(joined_keys(other, {"colour", "tolerance"}));
    if (placed.model == nullptr) given["colour"].fail("only a model has vertex colours");
    return value_of(painted_zone(resized(placed.model->mesh, placed.scale), read_colour(given["colour"]),
                                 given["tolerance"].positive_or(0.5)),
                    given.place());
}

bool uses_paint(const Json& item) {
    for (const std::string_view key : {"pin", "protect", "strength", "hold", "detail"}) {
        if (item[key].is(JsonKind::boolean)) continue;
        for (const Json& zone : one_or_more(item[key])) {
            if (zone["colour"]) return true;
        }
    }
    return false;
}

void set_up_instance(const Json& item, PlacedModel placed, SceneReader& reader) {
    Scene::Instance& instance = reader.scene.instances.back();
    placed.pose = read_place(item, [&](Quat rotation) { return lowest_of_pieces(*instance.asset, rotation); });
    instance.def.position = placed.pose.position;
    instance.track = read_model_track(item, placed, reader);
    instance.protected_pieces = read_pieces(item["protect"], *instance.asset, placed, reader);
    const std::vector<std::uint32_t> pinned = read_pieces(item["pin"], *instance.asset, placed, reader);
    if (!pinned.empty() || !instance.protected_pieces.empty()) {
        Asset asset = *instance.asset;
        for (const std::uint32_t piece : pinned) asset.pieces[piece].fixed = true;
        require(protect(asset, instance.protected_pieces), item.place());
        instance.asset = std::make_shared<const Asset>(std::move(asset));
    }
    for (const Json& zone : one_or_more(item["strength"])) read_strength(zone, placed, reader);
    if (instance.def.integrity || !instance.def.breaks_under_load)
        reader.warn_no_effect(item, {"strength"}, "its bonds do not break under load");

    const Json hold = item["hold"];
    if (!hold.is(JsonKind::boolean)) {
        instance.held_pieces = read_pieces(hold, *instance.asset, placed, reader);
    } else if (hold.boolean()) {
        instance.held_pieces = tabulated(static_cast<std::uint32_t>(instance.asset->pieces.size()));
    }
    if (instance.track || instance.held_pieces.size() == instance.asset->pieces.size())
        reader.warn_no_effect(item, {"velocity", "angular_velocity"}, "it is held");
}

} // namespace spall
