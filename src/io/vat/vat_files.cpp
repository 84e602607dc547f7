#include "io/vat/vat_files.h"

#include "core/algebra.h"
#include "io/files/image_files.h"
#include "io/gltf/animation_meshes.h"
#include "io/gltf/animation_points.h"

namespace spall {
namespace {

/// WebGPU's default limit on a texture's side.
constexpr std::size_t longest_vat_side = 8192;

/// Frames follow each other in reading order. Where it fits, that gives a column for each piece and a row for each
/// frame.
std::size_t vat_width(std::size_t pieces, std::size_t frames) {
    return pieces <= longest_vat_side && frames <= longest_vat_side ? pieces : longest_vat_side;
}

Bytes vat_mesh(const Shot& shot, std::span<const Track* const> tracks) {
    GlbBuilder builder(GlbBuilder::Packing::shared_views);
    const auto number = [&](JsonObject& attributes, std::span<const std::uint32_t> owners) {
        std::vector<float> uvs;
        for (const std::uint32_t owner : owners) uvs.insert(uvs.end(), {float(owner), 0});
        attributes.add("TEXCOORD_2", builder.add_floats(uvs, 2, gltf::vertices));
    };
    const std::size_t mesh = add_merged_mesh(builder, tracks, shot.def.compact, true, number);
    const std::size_t node = builder.add("nodes", JsonObject().add("name", "pieces").add("mesh", mesh));
    builder.add("scenes", JsonObject().add("nodes", JsonArray(std::array{node})));
    add_point_scene(builder, shot);
    return builder.finish({});
}

} // namespace

void check_vat_size(std::size_t pieces, std::size_t frames) {
    if (pieces * frames <= longest_vat_side * longest_vat_side) return;
    refuse(pieces, " pieces in ", frames, " frames do not fit the limit of ", longest_vat_side, " x ", longest_vat_side,
           " texels for vertex animation textures; lower the frame rate or shorten the run");
}

std::vector<OutputFile> vat_files(const Shot& shot) {
    const std::vector<Track> rigid = shot.rigid_tracks();
    const std::vector<const Track*> tracks = pieces_first(rigid);
    if (tracks.empty()) refuse("the scene has nothing to put into vertex animation textures");
    const std::size_t pieces = tracks.size(), frames = shot.steps.size();
    check_vat_size(pieces, frames);
    const std::size_t width = vat_width(pieces, frames), height = (pieces * frames + width - 1) / width;

    std::vector<std::array<float, 4>> positions(width * height), rotations(width * height);
    Bounds bounds;
    JsonArray names;
    for (std::size_t piece = 0; piece < pieces; ++piece) {
        const Track& track = *tracks[piece];
        const Samples samples = shot.sample(track);
        const double reach = reach_of(track);
        for (std::uint32_t frame = 0; frame < frames; ++frame) {
            const auto& [position, rotation] = samples.poses[frame];
            const auto [x, y, z] = floats_of(position);
            positions[frame * pieces + piece] = {x, y, z, samples.scale.at(frame)};
            rotations[frame * pieces + piece] = floats_of(rotation * inverse(track.piece.pose.rotation));
            bounds = merged(bounds, grown({position, position}, reach));
        }
        names.add(track.name);
    }
    const auto& [mesh, position, rotation, description] = vat_file_names;
    JsonObject json;
    json.add("version", 1).add("mesh", mesh).add("position", position).add("rotation", rotation);
    json.add("piece_attribute", "TEXCOORD_2").add("piece_count", pieces).add("frame_count", frames);
    json.add("frame_rate", shot.clock.frame_rate()).add("width", width).add("height", height);
    json.add("bounds", JsonObject().add("min", bounds.low).add("max", bounds.high)).add("names", names);
    const std::string text = indented(to_json(json), 1);
    return {{mesh, vat_mesh(shot, tracks)},
            {position, rgba_exr(positions, std::uint32_t(width))},
            {rotation, rgba_exr(rotations, std::uint32_t(width))},
            {description, {text.begin(), text.end()}}};
}

} // namespace spall
