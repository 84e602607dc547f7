#include "io/gltf/asset_json.h"

#include "player/physics_json.h"

namespace spall {
namespace {

constexpr std::uint64_t format_version = 1;

JsonArray write_matrix(const Mat3& m) {
    return JsonArray(std::array{m.x.x, m.x.y, m.x.z, m.y.x, m.y.y, m.y.z, m.z.x, m.z.y, m.z.z});
}

Mat3 read_matrix(const Json& array) {
    const auto m = array.numbers(9);
    return {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}};
}

std::uint32_t read_index(const Json& index, std::size_t count) {
    return static_cast<std::uint32_t>(index.index(count));
}

JsonObject write_piece(const Piece& piece) {
    const CollisionFilter usual;
    JsonObject object;
    object.add_any("name", piece.name).add("material", piece.material).add_unless("fixed", piece.fixed, false);
    object.add_unless("draw_shape", !piece.mesh, false).add_unless("grain", piece.grain, {});
    object.add_unless("group", piece.filter.group, usual.group).add_unless("mask", piece.filter.mask, usual.mask);
    if (piece.mass) {
        object.add("mass", piece.mass->mass).add("centre", piece.mass->centre);
        object.add("inertia", write_matrix(piece.mass->inertia));
    }
    write_shape(object, piece.shape);
    return object;
}

Piece read_stored_piece(const Json& object, const PieceNode& node, const Asset& asset) {
    Piece piece;
    piece.shape = read_shape(object);
    piece.pose = node.pose;
    piece.material = read_index(object["material"], asset.materials.size());
    piece.fixed = object["fixed"].boolean_or(false);
    if (object["mass"])
        piece.mass = {object["mass"].positive(), object["centre"].vector(), read_matrix(object["inertia"])};
    if (!object["draw_shape"].boolean_or(false)) piece.mesh = node.mesh;
    piece.grain = object["grain"].vector_or({});
    piece.filter = read_filter(object);
    piece.name = object["name"].text_or("");
    return piece;
}

JsonObject write_bond(const Bond& bond) {
    JsonObject object;
    object.add("a", bond.a).add("b", bond.b).add("area", bond.patch.area).add("centroid", bond.patch.centroid);
    object.add("normal", bond.patch.normal).add("second_moment", write_matrix(bond.patch.second_moment));
    if (bond.material) object.add("material", *bond.material);
    if (bond.weld) object.add("weld", write_weld(*bond.weld));
    return object;
}

Bond read_bond(const Json& object, const Asset& asset) {
    Bond bond;
    bond.a = read_index(object["a"], asset.pieces.size());
    bond.b = read_index(object["b"], asset.pieces.size());
    bond.patch = {object["area"].positive(), object["centroid"].vector(), object["normal"].vector(),
                  read_matrix(object["second_moment"])};
    if (object["material"]) bond.material = read_index(object["material"], asset.materials.size());
    if (object["weld"]) bond.weld = read_weld(object["weld"]);
    return bond;
}

} // namespace

JsonObject write_asset_json(const Asset& asset) {
    JsonArray materials, pieces, bonds;
    for (const Material& material : asset.materials) materials.add(write_material(material));
    for (const Piece& piece : asset.pieces) pieces.add(write_piece(piece));
    for (const Bond& bond : asset.bonds) bonds.add(write_bond(bond));
    JsonObject data;
    data.add("version", format_version).add("materials", materials).add("pieces", pieces).add("bonds", bonds);
    return JsonObject().add("spall", data);
}

bool holds_asset(const Json& root) { return root["extras"].is(JsonKind::object) && root["extras"]["spall"]; }

Asset read_asset_json(const Json& root, const std::map<std::size_t, PieceNode>& nodes) {
    const Json data = root["extras"]["spall"], version = data["version"];
    if (version.whole(1) > format_version) {
        version.fail("version ", version.whole(), " needs a newer Spall; this one reads up to ", format_version);
    }
    Asset asset;
    for (const Json& material : data["materials"].elements()) asset.materials.push_back(read_material(material, {}));
    for (const Json& piece : data["pieces"].elements()) {
        const auto node = nodes.find(asset.pieces.size());
        if (node == nodes.end()) piece.fail("no node in the scene is this piece");
        asset.pieces.push_back(read_stored_piece(piece, node->second, asset));
    }
    if (asset.pieces.empty()) data.fail("there are no pieces");
    for (const Json& bond : data["bonds"].elements()) asset.bonds.push_back(read_bond(bond, asset));
    return asset;
}

} // namespace spall
