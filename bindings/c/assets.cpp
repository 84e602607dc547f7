// Making assets, and looking into them.
#include "values.h"

#include "asset/checks.h"
#include "player/binding_readers.h"
#include "player/item_readers.h"
#include "player/physics_json.h"
#include "player/read_set_up.h"

#include <spall/builder.h>

using namespace spall;
using namespace spall::c;

namespace {

auto& piece_at(auto& asset, std::uint32_t index) {
    if (index >= asset.pieces.size()) refuse("there is no piece ", index, ": the asset has ", asset.pieces.size());
    return asset.pieces[index];
}

std::uint32_t hull_count(const Shape& shape) {
    const auto* compound = std::get_if<Compound>(&shape);
    return compound != nullptr ? std::uint32_t(compound->parts.size()) : 1;
}

} // namespace

spall_status spall_fracture(spall_mesh mesh, const char* options, spall_asset* asset) {
    return give(asset, [&] {
        Options given(options);
        const Json item = given.root();
        item.allow_keys(joined_keys(cutting_keys, {"threads"}));
        const auto tasks = given.thread_pool();
        given.access.tasks = tasks.get();
        const Model model{*mesh_of(mesh)};
        const auto cut = read_asset(item, model, given.reader, "");
        warn_of_idle_keys(item, model, *cut, given.reader);
        given.finish();
        return keep(cut);
    });
}

spall_status spall_asset_structure(const char* options, spall_asset* asset) {
    return give(asset, [&] {
        Options given(options);
        for (const std::string_view key : instance_keys) {
            if (given.root()[key]) given.root()[key].fail("this places an asset, so give it to spall_world_add");
        }
        for (const std::string_view key : set_up_keys) {
            if (given.root()[key]) given.root()[key].fail("only a structure in a scene takes this");
        }
        return keep(std::make_shared<const Asset>(read_structure(given.root())));
    });
}

spall_status spall_asset_build(const char* steps, spall_asset* asset) {
    return give(asset, [&] {
        const Options given(needed(steps, "steps"));
        return keep(std::make_shared<const Asset>(read_built_asset(given.root(), given.reader)));
    });
}

spall_status spall_asset_fix(spall_asset asset, const uint32_t* pieces, size_t count, spall_asset* copy) {
    return give(copy, [&] {
        Asset held = *shared<Asset>(asset);
        for (const std::uint32_t piece : given(pieces, count, "pieces")) piece_at(held, piece).fixed = true;
        return keep(std::make_shared<const Asset>(std::move(held)));
    });
}

spall_status spall_asset_fix_base(spall_asset asset, spall_quat rotation, spall_asset* copy) {
    return give(copy, [&] {
        const Pose turned = from_c(spall_pose{{}, rotation});
        require(check_pose(turned));
        return keep(fixed_at_base(*shared<Asset>(asset), normalized(turned.rotation)));
    });
}

spall_status spall_asset_pack(spall_asset asset, uint8_t** bytes, size_t* size) {
    return give_list(bytes, size, [&] { return pack_asset(*shared<Asset>(asset)); });
}

spall_status spall_asset_unpack(const uint8_t* bytes, size_t size, spall_asset* asset) {
    return give(asset, [&] { return keep(std::make_shared<const Asset>(unpack_asset(given(bytes, size, "bytes")))); });
}

spall_status spall_asset_pieces(spall_asset asset, spall_piece** pieces, size_t* count) {
    return give_list(pieces, count, [&] {
        const auto whole = shared<Asset>(asset);
        return mapped(whole->pieces, [&](const Piece& piece) {
            const auto mass = piece_mass(*whole, piece);
            return spall_piece{to_c(piece.pose), mass ? mass->mass : 0, to_c(whole->materials[piece.material].kind),
                               piece.fixed, hull_count(piece.shape)};
        });
    });
}

spall_status spall_asset_bonds(spall_asset asset, spall_bond** bonds, size_t* count) {
    return give_list(bonds, count, [&] {
        return mapped(shared<Asset>(asset)->bonds, [](const Bond& bond) {
            return spall_bond{bond.a, bond.b, bond.patch.area, to_c(bond.patch.centroid), to_c(bond.patch.normal)};
        });
    });
}

spall_status spall_asset_named(spall_asset asset, const char* name, uint32_t** pieces, size_t* count) {
    return give_list(pieces, count, [&] { return pieces_named(*shared<Asset>(asset), needed(name, "name")); });
}

spall_status spall_piece_mesh(spall_asset asset, uint32_t piece, spall_mesh* mesh) {
    return give(mesh, [&] {
        const auto whole = shared<Asset>(asset);
        const Piece& found = piece_at(*whole, piece);
        return keep_mesh(found.mesh, found.shape);
    });
}

spall_status spall_piece_hull(spall_asset asset, uint32_t piece, uint32_t hull, spall_mesh* mesh) {
    return give(mesh, [&] {
        const auto whole = shared<Asset>(asset);
        const Shape& shape = piece_at(*whole, piece).shape;
        if (hull >= hull_count(shape)) refuse("there is no hull ", hull, ": the piece has ", hull_count(shape));
        const auto* compound = std::get_if<Compound>(&shape);
        return keep_mesh(nullptr, compound != nullptr ? Shape(Compound{{compound->parts[hull]}}) : shape);
    });
}
