// Cutting, reading and inspecting assets.
#include "meshes.h"

#include "player/binding_readers.h"
#include "player/item_readers.h"
#include "player/physics_json.h"

#include <spall/io.h>

namespace spall::web {
namespace {

void cut(Call& call) {
    const Json options = call.options();
    options.allow_keys(cutting_keys);
    const Model model = read_model(call, "the model");
    Repairs repairs;
    SceneReader reader = plain_reader();
    const auto asset = read_asset(options, model, reader, "", &repairs);
    call.put_handle(asset);
    call.put_text(describe(repairs));
    warn_of_idle_keys(options, model, *asset, reader);
    warn(reader.scene.warnings);
}

/// A copy in another material, or with the pieces fixed that are lowest once it is turned.
void adapt(Call& call) {
    auto asset = call.shared<const Asset>();
    const Json options = call.options();
    if (options["material"])
        asset = value_of(make_asset({.asset = asset}, {.material = plain_reader().material(options["material"])}));
    call.put_handle(options["fixed"].boolean_or(false) ? fixed_at_base(*asset, read_pose(options).rotation) : asset);
}

void put_pieces(Call& call) {
    const Asset& asset = call.object<const Asset>();
    JsonArray names, materials;
    for (const Piece& piece : asset.pieces) {
        names.add(piece.name);
        const auto mass = piece_mass(asset, piece);
        call.put(piece.pose, mass ? mass->mass : 0, piece.fixed, piece.material);
    }
    for (const Material& material : asset.materials) materials.add(write_material(material));
    call.put_text(to_json(JsonObject().add("names", names).add("materials", materials)));
}

const Piece& piece_of(Call& call) {
    const Asset& asset = call.object<const Asset>();
    return asset.pieces.at(call.whole("a piece"));
}

} // namespace

void define_assets() {
    define("asset.fracture", cut);
    define("asset.adapt", adapt);
    define("asset.structure", [](Call& call) {
        SceneReader reader = plain_reader();
        read_structures(call.options(), reader);
        call.put_handle(reader.scene.instances.at(0).asset);
    });
    define("asset.build", [](Call& call) {
        call.put_handle(std::make_shared<const Asset>(read_built_asset(call.options(), plain_reader())));
    });
    define("asset.pack", [](Call& call) { call.put_array(pack_asset(call.object<const Asset>())); });
    define("asset.unpack",
           [](Call& call) { call.put_handle(std::make_shared<const Asset>(unpack_asset(call.bytes()))); });
    define("asset.encode", [](Call& call) { call.put_array(value_of(encode_asset(call.object<const Asset>()))); });
    define("asset.decode", [](Call& call) {
        const Model model = value_of(decode_gltf(call.bytes(), "the GLB"));
        if (!model.asset) refuse("the GLB is a whole model, with no pieces: cut it with fracture()");
        call.put_handle(model.asset);
    });
    define("model.decode", [](Call& call) {
        const Model model = value_of(decode_gltf(call.bytes(), "the glTF file"));
        call.put(model.asset ? keep(model.asset) : 0);
        put_mesh(call, model.mesh);
    });
    define("asset.pieces", put_pieces);
    define("asset.shape", [](Call& call) { put_shape(call, piece_of(call).shape); });
    define("asset.mesh", [](Call& call) {
        const Piece& piece = piece_of(call);
        put_mesh(call, piece.mesh, piece.shape);
    });
    define("asset.bonds", [](Call& call) {
        const Asset& asset = call.object<const Asset>();
        call.put(asset.bonds.size());
        for (const Bond& bond : asset.bonds)
            call.put(bond.a, bond.b, bond.patch.area, bond.patch.centroid, bond.patch.normal);
    });
}

} // namespace spall::web
