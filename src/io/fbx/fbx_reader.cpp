// assimp does not tell which models are hidden or how far a shape is blended, and its releases differ on axes, units
// and skins. No other reader of FBX is packaged.
#include "io/fbx/fbx_geometry.h"
#include "io/fbx/fbx_materials.h"
#include "io/models/model_readers.h"
#include "text/bad_input.h"
#include "text/words.h"

namespace spall {
namespace fbx {
namespace {

struct ShownMesh {
    const Node* node;
    const Object* geometry;
};

/// Runs `work`, and puts `place` before the message of its fault.
template <class Work> auto at_place(const std::string& place, const Work& work) {
    return value_of(guarded<Result<decltype(work())>>(work), place);
}

std::string place_of(const Node& node, const std::string& source) {
    return concat(source, ": object ", in_quotes(node.model->name()));
}

/// Counts as it goes, since a small file can show a large mesh many times.
std::vector<ShownMesh> shown_meshes(const std::vector<Node>& nodes, const std::string& source) {
    std::vector<ShownMesh> shown;
    std::map<const Object*, MeshSize> sizes;
    MeshSize total;
    bool hides_some = false;
    for (const Node& node : nodes) {
        for (const Object* geometry : node.model->children("Geometry", "Mesh")) {
            // Exporters also hide a model by scaling it to nothing.
            if (!node.visible || node.world.linear == Mat3{}) {
                hides_some = true;
                continue;
            }
            const auto [entry, added] = sizes.try_emplace(geometry);
            if (added) entry->second = at_place(place_of(node, source), [&] { return size_of_mesh(*geometry); });
            total = {total.corners + entry->second.corners, total.triangles + entry->second.triangles};
            if (entry->second.triangles > 0) shown.push_back({&node, geometry});
        }
    }
    check_mesh_size(total.corners, total.triangles, concat(source, ": all of its objects"));
    if (shown.empty()) refuse(source, hides_some ? ": every mesh in the file is hidden" : ": the file has no faces");
    return shown;
}

Model read_scene(const Record& file, const std::string& source, const ModelFolder& folder) {
    if (!file["Objects"]) refuse(source, ": not an FBX file, or one that is cut short: it has no \"Objects\"");
    const Objects objects = connect_objects(file);
    const std::vector<Node> nodes = at_place(source, [&] { return place_models(objects); });
    std::map<const Object*, Affine> bones;
    for (const Node& node : nodes) bones.emplace(node.model, node.world);

    Model model;
    Mesh& mesh = model.mesh;
    Materials materials(objects, source, folder);
    std::map<const Object*, Mesh> meshes; // Read once, unless a skin makes each copy its own.
    for (const ShownMesh& shown : shown_meshes(nodes, source)) {
        const Node& node = *shown.node;
        const Object& geometry = *shown.geometry;
        const std::string place = place_of(node, source);
        Mesh& kept = meshes[&geometry];
        if (kept.triangles.empty() || !geometry.children("Deformer", "Skin").empty())
            kept = at_place(place, [&] { return read_geometry(geometry, node, bones); });

        Mesh part = kept;
        const std::vector<const Object*> own = node.model->children("Material");
        const std::string_view second_uvs = name_of_second_uvs(geometry);
        for (Triangle& triangle : part.triangles) {
            const Object* material = triangle.surface < own.size() ? own[triangle.surface] : nullptr;
            triangle.surface = materials.surface(material, second_uvs, !part.colours.empty());
        }
        model.nodes.push_back({std::string(node.model->name()),
                               {},
                               std::uint32_t(mesh.triangles.size()),
                               std::uint32_t(part.triangles.size())});
        append_part(mesh, std::move(part), node.world * node.geometry, place);
    }
    mesh.appearance = materials.finish();
    return model;
}

} // namespace
} // namespace fbx

Model read_fbx(std::string_view bytes, const std::string& source, const ModelFolder& folder) {
    const bool is_binary = bytes.starts_with(fbx::binary_mark);
    const std::string text = is_binary ? "" : to_plain_lines(bytes);
    return fbx::read_scene(fbx::read_records(is_binary ? bytes : text, source), source, folder);
}

} // namespace spall
