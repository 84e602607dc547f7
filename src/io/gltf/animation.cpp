#include "io/gltf/animation.h"

#include "asset/asset_edits.h"
#include "core/algebra.h"
#include "io/gltf/animation_clip.h"
#include "io/gltf/animation_meshes.h"
#include "io/gltf/animation_points.h"
#include "io/gltf/asset_json.h"

namespace spall {
namespace {

/// A fractured GLB's reader takes a piece's place from its node, so that has all its digits unless `is_short`.
JsonObject track_node(const Track& track, bool is_short) {
    const auto& [position, rotation] = track.piece.pose;
    JsonObject node, extras;
    node.add("name", track.name);
    if (is_short) {
        node.add("translation", JsonArray(floats_of(position)));
        if (rotation != Quat{}) node.add("rotation", JsonArray(floats_of(rotation)));
    } else {
        node.add("translation", position).add_unless("rotation", rotation, {});
    }
    switch (track.role) {
    case TrackRole::piece: extras.add("piece", track.number); break;
    case TrackRole::projectile: extras.add("projectile", true); break;
    case TrackRole::vehicle: extras.add("vehicle", track.number); break;
    case TrackRole::whole: extras.add("whole", true); break;
    case TrackRole::holed: extras.add("holed", track.number); break;
    case TrackRole::rope: extras.add("rope", true); break;
    }
    return node.add("extras", extras);
}

/// The tracks must be the first nodes, in this order.
JsonArray add_parents(GlbBuilder& builder, const Take& take, std::span<const Track* const> tracks) {
    std::vector<JsonArray> children(take.objects.size());
    for (std::size_t node = 0; node < tracks.size(); ++node) children[tracks[node]->object].add(node);
    JsonArray parents;
    for (std::size_t i = 0; i < children.size(); ++i) {
        if (children[i].empty()) continue;
        parents.add(builder.add("nodes", JsonObject().add("name", take.objects[i].name).add("children", children[i])));
    }
    return parents;
}

JsonObject first_frame_json(const Take& take) {
    Asset asset = take.bonded;
    for (const Track& track : take.tracks) {
        if (track.role != TrackRole::piece) continue;
        asset.pieces.push_back(track.piece);
        asset.pieces.back().material = material_index(asset, track.material);
    }
    for (Bond& bond : asset.bonds) {
        bond.a = take.tracks[bond.a].number;
        bond.b = take.tracks[bond.b].number;
    }
    return asset.pieces.empty() ? JsonObject() : write_asset_json(asset);
}

std::size_t add_inverse_bind_matrices(GlbBuilder& builder, std::span<const Track* const> tracks) {
    std::vector<float> values;
    for (const Track* track : tracks) {
        const Pose back = inverse(track->piece.pose);
        const Mat3 axes = to_matrix(back.rotation);
        for (int column = 0; column < 4; ++column) {
            const auto [x, y, z] = floats_of(column < 3 ? axes[column] : back.position);
            values.insert(values.end(), {x, y, z, column < 3 ? 0.0F : 1.0F});
        }
    }
    return builder.add_floats(values, 16, gltf::other);
}

} // namespace

Bytes node_glb(const Shot& shot) {
    GlbBuilder builder(shot.def.compact ? GlbBuilder::Packing::byte_indices : GlbBuilder::Packing::shared_views);
    const std::vector<const Track*> tracks = pieces_first(shot.take.tracks);
    std::map<const Mesh*, std::size_t> meshes;
    for (const Track* track : tracks) {
        const auto [mesh, added] = meshes.try_emplace(track->shapes[0].get());
        if (added) mesh->second = add_track_mesh(builder, *track, shot.def.compact);
        JsonObject node = track_node(*track, shot.def.compact).add("mesh", mesh->second);
        // A program that ignores the clip shows the pieces, and must not show this in the same place.
        if (track->role == TrackRole::whole) node.add("scale", Vec3{});
        builder.add("nodes", node);
    }
    builder.add("scenes", JsonObject().add_any("nodes", add_parents(builder, shot.take, tracks)));
    add_clip(builder, shot, tracks);
    add_point_scene(builder, shot);
    return builder.finish(shot.def.compact ? JsonObject() : first_frame_json(shot.take));
}

Bytes skinned_glb(const Shot& shot) {
    constexpr std::size_t most_joints = 65'536;
    const std::vector<Track> rigid = shot.rigid_tracks();
    const std::vector<const Track*> tracks = pieces_first(rigid);
    if (tracks.empty()) refuse("the scene has nothing to skin");
    if (tracks.size() > most_joints)
        refuse("a skinned mesh would need ", tracks.size(), " joints, and glTF's limit is ", most_joints);
    GlbBuilder builder(GlbBuilder::Packing::shared_views);
    JsonArray joints;
    for (const Track* track : tracks) joints.add(builder.add("nodes", track_node(*track, true)));
    const JsonArray parents = add_parents(builder, shot.take, tracks);
    const std::size_t root = builder.add("nodes", JsonObject().add("name", "skeleton").add("children", parents));
    JsonObject skin;
    skin.add("name", "skeleton").add("skeleton", root).add("joints", joints);
    builder.add("skins", skin.add("inverseBindMatrices", add_inverse_bind_matrices(builder, tracks)));

    const auto bind = [&](JsonObject& attributes, std::span<const std::uint32_t> owners) {
        const auto add = [&](const auto& rows, const JsonObject& type) {
            return builder.add_bytes(type, rows.data(), rows.size(), sizeof rows[0], gltf::vertices);
        };
        std::vector<std::array<std::uint16_t, 4>> bound;
        for (const std::uint32_t owner : owners) bound.push_back({std::uint16_t(owner)});
        const std::vector<std::array<std::uint8_t, 4>> weights(owners.size(), {255});
        attributes.add("JOINTS_0", add(bound, GlbBuilder::accessor_type(gltf::uint16, 4)));
        attributes.add("WEIGHTS_0", add(weights, GlbBuilder::accessor_type(gltf::uint8, 4).add("normalized", true)));
    };
    const std::size_t mesh = add_merged_mesh(builder, tracks, shot.def.compact, false, bind);
    const std::size_t shown = builder.add("nodes", JsonObject().add("name", "pieces").add("mesh", mesh).add("skin", 0));
    builder.add("scenes", JsonObject().add("nodes", JsonArray(std::array{root, shown})));
    add_clip(builder, shot, tracks);
    add_point_scene(builder, shot);
    return builder.finish({});
}

} // namespace spall
