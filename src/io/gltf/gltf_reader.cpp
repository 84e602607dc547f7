#include "io/models/model_readers.h"

#include "core/algebra.h"
#include "core/elementary.h"
#include "io/gltf/asset_json.h"
#include "io/gltf/gltf_materials.h"
#include "io/gltf/gltf_nodes.h"
#include "io/gltf/primitive_reader.h"
#include "player/surface_scaling.h"

namespace spall {
namespace {

class NodeReader {
public:
    explicit NodeReader(GltfFile& file) : file_(file), root_(file.root()), nodes_(root_["nodes"].elements()) {}

    Model read() {
        const NodeTree tree(nodes_);
        place_nodes(tree);
        check_size();
        Model model;
        for (std::size_t index = 0; index < nodes_.size(); ++index) {
            const Json name = nodes_[index]["name"];
            model.nodes.push_back({std::string(name.is(JsonKind::text) ? name.text() : ""), tree.parents[index]});
        }
        model.mesh.appearance = appearance_ = std::make_shared<Appearance>(read_appearance(file_));
        const bool fractured = holds_asset(root_);
        std::map<std::size_t, PieceNode> pieces;
        for (const std::size_t index : shown_) {
            const Json& node = nodes_[index];
            const bool is_piece = fractured && node["extras"].is(JsonKind::object) && node["extras"]["piece"];
            if (is_piece) {
                const auto [entry, added] = pieces.try_emplace(node["extras"]["piece"].whole());
                if (!added) node["extras"]["piece"].fail("another node is the same piece");
                entry->second = read_piece(index, model.mesh.appearance);
            }
            Model::Node& listed = model.nodes[index];
            listed.first_triangle = static_cast<std::uint32_t>(model.mesh.triangles.size());
            if (is_piece || !fractured) add_node(index, fractured, model.mesh);
            listed.triangle_count = static_cast<std::uint32_t>(model.mesh.triangles.size()) - listed.first_triangle;
        }
        if (fractured) {
            model.asset = std::make_shared<const Asset>(read_asset_json(root_, pieces));
        } else if (model.mesh.triangles.empty()) {
            root_.fail("the scene has no triangles to show");
        }
        return model;
    }

private:
    /// Finds each node's world transform, and the nodes of the default scene that show a mesh.
    void place_nodes(const NodeTree& tree) {
        std::vector<bool> in_scene(nodes_.size(), root_["scenes"].size() == 0), hidden(nodes_.size());
        if (root_["scenes"].size() > 0) {
            const Json scene = root_["scene"] ? root_["scenes"].at(root_["scene"]) : root_["scenes"].at(0);
            for (const Json& node : scene["nodes"].elements()) in_scene[node.index(nodes_.size())] = true;
        }
        transforms_.resize(nodes_.size());
        for (const std::uint32_t index : tree.order) {
            const auto parent = tree.parents[index];
            transforms_[index] = (parent ? transforms_[*parent] : Affine{}) * local_transform(nodes_[index]);
            hidden[index] = is_hidden(nodes_[index]) || (parent && hidden[*parent]);
            if (parent && in_scene[*parent]) in_scene[index] = true;
            if (in_scene[index] && !hidden[index] && nodes_[index]["mesh"]) shown_.push_back(index);
        }
    }

    /// The nodes of a fractured model are never hidden, since its bonds refer to every piece.
    bool is_hidden(const Json& node) const {
        return !node["extensions"]["KHR_node_visibility"]["visible"].boolean_or(true) && !holds_asset(root_);
    }

    std::vector<Json> primitives(const Json& node) const {
        return root_["meshes"].at(node["mesh"])["primitives"].elements();
    }

    static Json instancing(const Json& node) { return node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]; }

    /// Counts first, since a small file can show a large mesh many times.
    void check_size() const {
        const auto count = [&](const Json& accessor) -> std::uint64_t {
            return accessor ? root_["accessors"].at(accessor)["count"].whole(0, input_limits::vertices) : 0;
        };
        std::uint64_t vertices = 0, triangles = 0;
        for (const std::size_t index : shown_) {
            std::uint64_t copies = 1;
            for (const Json& accessor : instancing(nodes_[index]).members()) copies = std::max(copies, count(accessor));
            for (const Json& primitive : primitives(nodes_[index])) {
                const std::uint64_t positions = count(primitive["attributes"]["POSITION"]);
                const std::uint64_t corners = primitive["indices"] ? count(primitive["indices"]) : positions;
                // Primitives often share one large array of positions, of which each keeps only what it uses.
                vertices += copies * std::clamp<std::uint64_t>(positions, 1, corners + 1);
                triangles += copies * (corners / 3);
                if (vertices <= input_limits::vertices && triangles <= input_limits::triangles) continue;
                check_mesh_size(vertices, triangles, nodes_[index].place());
            }
        }
    }

    PrimitivePose pose_of(const Json& node) {
        PrimitivePose pose;
        const Json weights = node["weights"] ? node["weights"] : root_["meshes"].at(node["mesh"])["weights"];
        if (weights) pose.weights = weights.numbers(weights.size());
        if (!node["skin"]) return pose;
        const Json skin = root_["skins"].at(node["skin"]);
        for (const Json& joint : skin["joints"].elements())
            pose.joints.push_back(transforms_[joint.index(nodes_.size())]);
        if (const Json accessor = skin["inverseBindMatrices"]) {
            const Table binds = file_.accessor(accessor);
            if (binds.width != 16 || binds.rows() < pose.joints.size()) accessor.fail("needs a matrix for each joint");
            for (std::size_t i = 0; i < pose.joints.size(); ++i) {
                pose.joints[i] = pose.joints[i] * from_columns(&binds.values[16 * i]);
            }
        }
        return pose;
    }

    /// Where a node's mesh appears: once, unless it is instanced.
    std::vector<Affine> placements(std::size_t index) {
        // A skinned mesh follows its joints alone.
        if (nodes_[index]["skin"]) return {Affine{}};
        std::vector<Affine> all;
        const Json attributes = instancing(nodes_[index]);
        for (const std::string_view name : {"TRANSLATION", "ROTATION", "SCALE"}) {
            if (!attributes[name]) continue;
            const Table table = file_.accessor(attributes[name]);
            if (table.width != (name == "ROTATION" ? 4 : 3)) attributes[name].fail("has the wrong type");
            all.resize(table.rows(), transforms_[index]);
            for (std::size_t i = 0; i < all.size(); ++i) {
                const Vec3 v = table.vector(i);
                const Quat turn =
                    name == "ROTATION" ? normalized(Quat{v.x, v.y, v.z, table.values[4 * i + 3]}) : Quat{};
                all[i] =
                    all[i] * from_parts(name == "TRANSLATION" ? v : Vec3{}, turn, name == "SCALE" ? v : Vec3{1, 1, 1});
            }
        }
        if (all.empty()) all.push_back(transforms_[index]);
        return all;
    }

    /// A volume's thickness is in the mesh's own units, so a scale that is baked in needs a surface of its own.
    std::uint32_t baked_surface(std::uint32_t surface, const Affine& place) {
        const double scale = portable::cbrt(std::abs(determinant(place.linear)));
        if (!has_thickness(appearance_->surfaces[surface]) || !std::isfinite(scale) || std::abs(scale - 1) < 1e-5)
            return surface;
        const auto [entry, added] = scaled_surfaces_.try_emplace({surface, scale}, appearance_->surfaces.size());
        if (added) appearance_->surfaces.push_back(with_scaled_thickness(appearance_->surfaces[surface], scale));
        return entry->second;
    }

    void add_node(std::size_t index, bool outside_only, Mesh& mesh) {
        const PrimitivePose pose = pose_of(nodes_[index]);
        const std::vector<Affine> places = placements(index);
        for (const Json& primitive : primitives(nodes_[index])) {
            Mesh part = read_primitive(file_, primitive, pose);
            if (part.triangles.empty() || (outside_only && part.triangles[0].role == FaceRole::interior)) continue;
            for (Triangle& triangle : part.triangles) triangle.role = FaceRole::exterior;
            const std::uint32_t surface = part.triangles[0].surface;
            for (const Affine& place : places) {
                // Exporters hide a node by scaling it to nothing.
                if (place.linear == Mat3{}) continue;
                const std::uint32_t baked = baked_surface(surface, pose.joints.empty() ? place : pose.joints[0]);
                for (Triangle& triangle : part.triangles) triangle.surface = baked;
                append_part(mesh, part, place, primitive.place());
            }
        }
    }

    PieceNode read_piece(std::size_t index, const std::shared_ptr<const Appearance>& appearance) {
        const Json& node = nodes_[index];
        const Pose pose{node["translation"].vector_or({}), node["rotation"].rotation_or({})};
        const Affine& placed = transforms_[index];
        if (placed.linear != to_matrix(pose.rotation) || placed.offset != pose.position) {
            node.fail("a piece's node cannot be scaled, or moved by a parent or a matrix");
        }
        auto& shared = piece_meshes_[node["mesh"].whole()];
        if (!shared) {
            Mesh mesh{.appearance = appearance};
            for (const Json& primitive : primitives(node)) {
                append_part(mesh, read_primitive(file_, primitive), {}, primitive.place());
            }
            shared = std::make_shared<const Mesh>(std::move(mesh));
        }
        return {pose, shared};
    }

    GltfFile& file_;
    Json root_;
    std::vector<Json> nodes_;
    std::shared_ptr<Appearance> appearance_;
    std::map<std::pair<std::uint32_t, double>, std::uint32_t> scaled_surfaces_;
    std::vector<Affine> transforms_;
    std::vector<std::size_t> shown_;
    std::map<std::size_t, std::shared_ptr<const Mesh>> piece_meshes_;
};

} // namespace

Model read_gltf(std::span<const std::uint8_t> bytes, const std::string& source, const ModelFolder& folder) {
    GltfFile file(bytes, source, folder);
    return NodeReader(file).read();
}

Result<Model> decode_gltf(std::span<const std::uint8_t> bytes, const std::string& source) {
    return guarded<Result<Model>>([&] { return read_gltf(bytes, source, ModelFolder({}, {})); });
}

} // namespace spall
