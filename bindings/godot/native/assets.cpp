// Meshes and assets, for the scripts in addons/spall.
#include "values.h"

#include "core/lists.h"

namespace spall::godot {
namespace {

Variant pieces_of(Arguments given) {
    const spall_asset asset = whole_of(given.at(0));
    std::uint32_t next = 0;
    return array_of(listed<spall_piece>(spall_asset_pieces, asset), [&](const spall_piece& piece) {
        const std::uint32_t number = next++;
        const Variant hulls = array_of(tabulated(piece.hull_count), [&](std::uint32_t hull) {
            return take_points(asked<spall_mesh>(spall_piece_hull, asset, number, hull));
        });
        return Variant::dictionary({{"transform", to_godot(piece.pose)},
                                    {"material", whole(piece.material)},
                                    {"surfaces", take_surfaces(asked<spall_mesh>(spall_piece_mesh, asset, number))},
                                    {"hulls", hulls}});
    });
}

} // namespace

void define_assets() {
    define("release", [](Arguments given) { return check(spall_release(whole_of(given.at(0)))), Variant(); });
    define("mesh_create", [](Arguments given) { return whole(make_mesh(given.at(0), vector_of(given.at(1)))); });
    define("fracture", [](Arguments given) {
        return whole(asked<spall_asset>(spall_fracture, whole_of(given.at(0)), given.at(1).text().c_str()));
    });
    define("asset_pack",
           [](Arguments given) -> Variant { return listed<std::uint8_t>(spall_asset_pack, whole_of(given.at(0))); });
    define("asset_unpack", [](Arguments given) {
        const auto bytes = given.at(0).list<std::uint8_t>();
        return whole(asked<spall_asset>(spall_asset_unpack, bytes.data(), bytes.size()));
    });
    define("asset_fix", [](Arguments given) {
        const auto pieces = given.at(1).list<std::uint32_t>();
        return whole(asked<spall_asset>(spall_asset_fix, whole_of(given.at(0)), pieces.data(), pieces.size()));
    });
    define("asset_fix_base", [](Arguments given) {
        return whole(asked<spall_asset>(spall_asset_fix_base, whole_of(given.at(0)), pose_of(given.at(1)).rotation));
    });
    define("asset_centres", [](Arguments given) -> Variant {
        return mapped(listed<spall_piece>(spall_asset_pieces, whole_of(given.at(0))),
                      [](const spall_piece& piece) { return to_godot(piece.pose.position); });
    });
    define("asset_pieces", pieces_of);
}

} // namespace spall::godot
