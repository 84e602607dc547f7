#include "player/binding_readers.h"

#include "asset/saved_types.h"
#include "player/item_readers.h"
#include "player/physics_json.h"

namespace spall {
namespace {

constexpr Format packed_asset{"SPALLCUT", "cut model", 1};

} // namespace

CharacterDef read_character_def(const Json& options) {
    options.allow_keys(
        {"position", "radius", "height", "mass", "step_height", "max_slope", "strength", "group", "mask"});
    CharacterDef def{.position = options["position"].vector_or({}), .filter = read_filter(options)};
    for (const auto& [key, value] : {std::pair{"radius", &def.radius},
                                     {"height", &def.height},
                                     {"mass", &def.mass},
                                     {"step_height", &def.step_height},
                                     {"max_slope", &def.max_slope},
                                     {"strength", &def.strength}})
        *value = options[key].number_or(*value);
    return def;
}

StressDef read_stress_def(const Json& options) {
    options.allow_keys({"position", "rotation", "gravity", "standing_strength", "budget", "effort"});
    const Pose pose = read_pose(options);
    return {pose.position,
            pose.rotation,
            options["gravity"].vector_or(StressDef{}.gravity),
            read_standing_strength(options["standing_strength"]),
            static_cast<std::size_t>(options["budget"].whole_or(SIZE_MAX, 1, SIZE_MAX)),
            options["effort"].number_or(1)};
}

Bytes pack_asset(Asset asset) { return encode(packed_asset, asset); }

Asset unpack_asset(std::span<const std::uint8_t> bytes) {
    Asset asset;
    require(decode(packed_asset, bytes, asset));
    for (const Piece& piece : asset.pieces) {
        if (piece.material >= asset.materials.size()) refuse("the cut model has no material ", piece.material);
        require(check_shape(piece.shape), "the cut model");
    }
    for (const Bond& bond : asset.bonds) {
        if (bond.a >= asset.pieces.size() || bond.b >= asset.pieces.size())
            refuse("a bond of the cut model joins a piece that is not there");
    }
    return asset;
}

} // namespace spall
