// Meshes, and the assets that are cut from them.
#include "pictures.h"

#include "core/algebra.h"
#include "geometry/shape_checks.h"
#include "geometry/shape_mesh.h"
#include "io/files/load_scene.h"
#include "io/files/mesh_assembly.h"
#include "player/binding_readers.h"
#include "player/item_readers.h"
#include "player/physics_json.h"

#include <cstring>

namespace spall::python {
namespace {

template <class Array, class Value> void copy_rows(const Array& rows, std::vector<Value>& values) {
    values.resize(rows.shape(0));
    if (!values.empty()) std::memcpy(static_cast<void*>(values.data()), rows.data(), rows.nbytes());
}

Geometry from_arrays(const Vectors& positions, const Rows<std::int64_t, 3>& triangles, const Rows<float, 3>& normals,
                     const Rows<float, 2>& uvs, const Rows<float, 4>& colours, const Integers& surfaces,
                     const std::vector<std::string>& names) {
    check_mesh_size(positions.shape(0), triangles.shape(0), "the mesh");
    Mesh mesh;
    copy_rows(positions, mesh.positions);
    copy_rows(normals, mesh.normals);
    copy_rows(uvs, mesh.uvs);
    copy_rows(colours, mesh.colours);
    mesh.triangles.resize(triangles.shape(0));
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
        for (std::size_t k = 0; k < 3; ++k)
            mesh.triangles[i].corners[k] = checked_index(triangles(i, k), mesh.positions.size(), "positions");
        if (!names.empty()) mesh.triangles[i].surface = checked_index(surfaces(i), names.size(), "surface names");
    }
    Appearance appearance;
    for (const std::string& name : names) appearance.surfaces.push_back({.name = name});
    if (!names.empty()) mesh.appearance = std::make_shared<const Appearance>(std::move(appearance));
    require(check_vertices(mesh));
    return {{std::move(mesh)}};
}

Table mesh_arrays(const Geometry& geometry) {
    const Mesh& mesh = geometry.model.mesh;
    Table table;
    table.add("positions", mesh.positions).add("normals", mesh.normals).add("uvs", mesh.uvs);
    table.add("colours", mesh.colours).add("parts", geometry.parts).add("surfaces", mesh.triangles, &Triangle::surface);
    table.add("triangles", mesh.triangles, [](const Triangle& triangle) {
        return std::array<std::int64_t, 3>{triangle.corners[0], triangle.corners[1], triangle.corners[2]};
    });
    table.add("interior", mesh.triangles, [](const Triangle& triangle) { return triangle.role == FaceRole::interior; });
    return table;
}

std::vector<std::string> surface_names(const Geometry& geometry) {
    const auto& appearance = geometry.model.mesh.appearance;
    return appearance ? mapped(appearance->surfaces, &Surface::name) : std::vector<std::string>{};
}

/// A scene sizes and places an asset by its model's mesh, for which the points of its shapes will do.
Geometry holding(std::shared_ptr<const Asset> asset, std::string repairs = {}) {
    Bounds bounds;
    for (const Piece& piece : asset->pieces) {
        const auto placed = [&](Vec3 point) { return piece.pose * point; };
        bounds = merged(bounds, piece.mesh ? bounds_around(piece.mesh->positions, placed)
                                           : bounds_around(shape_mesh(piece.shape).positions, placed));
    }
    return {{.mesh = {.positions = {bounds.low, bounds.high}}, .asset = std::move(asset)}, {}, std::move(repairs)};
}

Geometry load(const std::filesystem::path& path, const Reading& reading) {
    Geometry loaded;
    reading.run([&](const LoadOptions& options) { loaded.model = value_of(load_model(path, options)); });
    loaded.model.asset = nullptr;
    return loaded;
}

Geometry cut(const Geometry& source, const std::string& text, const Reading& reading) {
    const JsonDocument document(text, "options");
    const Json item = document.root();
    item.allow_keys(joined_keys(cutting_keys, {"fixed"}));
    std::shared_ptr<const Asset> asset;
    Repairs repairs;
    reading.run([&](const LoadOptions& options) {
        const SceneOptions files = files_in({}, options);
        SceneReader reader(files);
        asset = read_asset(item, source.model, reader, "", &repairs);
        warn_of_idle_keys(item, source.model, *asset, reader);
        std::ranges::for_each(reader.scene.warnings, warn);
    });
    return holding(item["fixed"].boolean_or(false) ? fixed_at_base(*asset, {}) : asset, describe(repairs));
}

Geometry build_structure(const std::string& text) {
    return holding(std::make_shared<const Asset>(read_structure(JsonDocument(text, "options").root())));
}

Geometry unpack(const List<std::uint8_t>& packed, const std::string& repairs) {
    return holding(std::make_shared<const Asset>(unpack_asset(values_of(packed))), repairs);
}

Table piece_arrays(const Geometry& geometry) {
    const Asset& asset = *geometry.model.asset;
    Table table;
    table.add("positions", asset.pieces, [](const Piece& piece) { return piece.pose.position; });
    table.add("rotations", asset.pieces, [](const Piece& piece) { return piece.pose.rotation; });
    table.add("masses", asset.pieces, [&](const Piece& piece) { return value_of(piece_mass(asset, piece)).mass; });
    table.add("densities", asset.pieces, [&](const Piece& piece) { return asset.materials[piece.material].density; });
    table.add("fixed", asset.pieces, &Piece::fixed);
    return table;
}

Table patch_arrays(const Geometry& geometry) {
    const std::vector<Bond>& bonds = geometry.model.asset->bonds;
    Table table;
    table.add("pieces", bonds, [](const Bond& bond) { return std::array<std::int64_t, 2>{bond.a, bond.b}; });
    table.add("areas", bonds, [](const Bond& bond) { return bond.patch.area; });
    table.add("centroids", bonds, [](const Bond& bond) { return bond.patch.centroid; });
    table.add("normals", bonds, [](const Bond& bond) { return bond.patch.normal; });
    return table;
}

Geometry merge_pieces(const Geometry& geometry, const Integers& chosen) {
    const std::vector<Piece>& pieces = geometry.model.asset->pieces;
    MeshMerger merger;
    for (const std::int64_t index : values_of(chosen)) {
        const Piece& piece = pieces[checked_index(index, pieces.size(), "pieces")];
        merger.add(piece.mesh, piece.shape, piece.pose);
    }
    return merger.finish();
}

} // namespace

void MeshMerger::add(const std::shared_ptr<const Mesh>& mesh, const Shape& shape, const Pose& pose) {
    Mesh part = mesh ? *mesh : shape_mesh(shape);
    Mesh& all = merged_.model.mesh;
    if (count_ == 0) all.appearance = part.appearance;
    shares_appearance_ = shares_appearance_ && part.appearance == all.appearance;
    append_part(all, std::move(part), {to_matrix(pose.rotation), pose.position}, "the merged mesh");
    merged_.parts.resize(all.triangles.size(), count_++);
}

Geometry MeshMerger::finish() {
    if (!shares_appearance_) {
        merged_.model.mesh.appearance = nullptr;
        for (Triangle& triangle : merged_.model.mesh.triangles) triangle.surface = 0;
    }
    return std::move(merged_);
}

void define_geometry(nb::module_& module) {
    define_pictures(module);
    nb::class_<Geometry>(module, "Geometry")
        .def_static("from_arrays", from_arrays, Unlocked())
        .def_static("load_model", load, Unlocked())
        .def_static(
            "load_asset",
            [](const std::filesystem::path& path) {
                return holding(std::make_shared<const Asset>(value_of(load_asset(path))));
            },
            Unlocked())
        .def_static("structure", build_structure, Unlocked())
        .def_static("unpack", unpack, Unlocked())
        .def("pack", [](const Geometry& it) { return Blob{pack_asset(*it.model.asset)}; })
        .def("mesh_arrays", mesh_arrays, Unlocked())
        .def("surface_names", surface_names)
        .def("cut", cut, Unlocked())
        .def_ro("repairs", &Geometry::repairs)
        .def("pieces", piece_arrays, Unlocked())
        .def("piece_names", [](const Geometry& it) { return mapped(it.model.asset->pieces, &Piece::name); })
        .def("patches", patch_arrays, Unlocked())
        .def("merge", merge_pieces, Unlocked())
        .def(
            "encode", [](const Geometry& it) { return Blob{value_of(encode_asset(*it.model.asset))}; }, Unlocked())
        .def(
            "draw", [](const Geometry& it, const Framing& framing) { return draw(*it.model.asset, framing); },
            Unlocked());
}

} // namespace spall::python
