// The "models" that are only there to be hit: each node is one body that never breaks.
#include "core/algebra.h"
#include "geometry/mesh_edits.h"
#include "player/item_readers.h"
#include "player/physics_json.h"
#include "player/read_set_up.h"

namespace spall {
namespace {

TriangleMesh exact_shape(const Mesh& mesh) { return {mesh.positions, mapped(mesh.triangles, &Triangle::corners)}; }

/// Only a fixed body can be a triangle mesh.
Compound convex_parts(const Mesh& mesh, const std::string& place) {
    Compound all;
    for (const Piece& piece : value_of(fracture(mesh, {.pieces = 1, .max_hulls = 32}), place).pieces) {
        const auto* own = std::get_if<Compound>(&piece.shape);
        if (own == nullptr) all.parts.push_back({std::get<Hull>(piece.shape), piece.pose});
        for (std::size_t i = 0; own != nullptr && i < own->parts.size(); ++i)
            all.parts.push_back({own->parts[i].shape, piece.pose});
    }
    return all;
}

} // namespace

void add_collider(const Json& item, const Model& model, double scale, SceneReader& reader) {
    const Mesh whole = resized(model.mesh, scale);
    const PlacedModel placed{&model, scale, read_place(item, [&](Quat rotation) { return lowest_y(whole, rotation); })};
    const bool by_node = is_own_animation(item["animation"]);
    const auto tracks = by_node ? read_own_tracks(item, placed, reader)
                                : std::vector{read_track(item["animation"], placed.pose, reader)};
    const auto nodes =
        by_node ? model.nodes : std::vector<Model::Node>{{.triangle_count = std::uint32_t(whole.triangles.size())}};
    const auto shown = filtered(tabulated(nodes.size()), [&](std::size_t i) { return nodes[i].triangle_count > 0; });
    if (by_node && std::ranges::none_of(shown, [&](std::size_t i) { return tracks[i] != nullptr; }))
        item["animation"].fail("no node with a mesh is animated");

    const std::string name = reader.declare_name(item);
    for (const std::size_t index : shown) {
        const Model::Node& node = nodes[index];
        Mesh mesh = whole;
        mesh.triangles.assign(whole.triangles.begin() + node.first_triangle,
                              whole.triangles.begin() + node.first_triangle + node.triangle_count);
        drop_unused_vertices(mesh);
        Scene::Body body{.name = name, .origin = item.place(), .track = tracks[index]};
        if (!name.empty() && shown.size() > 1) {
            body.name = concat(name, "/", node.name.empty() ? concat("node", index) : node.name);
            while (!reader.names.insert(body.name).second) body.name += concat("_", index);
        }
        if (!name.empty()) reader.body_names.insert(body.name);
        body.def = {.shape = body.track ? Shape(convex_parts(mesh, item.place())) : exact_shape(mesh),
                    .position = placed.pose.position,
                    .rotation = placed.pose.rotation,
                    .material = reader.material(item["material"]),
                    .motion = body.track ? Motion::dynamic : Motion::fixed,
                    .filter = read_filter(item)};
        body.def.mesh = std::make_shared<const Mesh>(std::move(mesh));
        reader.scene.bodies.push_back(std::move(body));
    }
}

} // namespace spall
