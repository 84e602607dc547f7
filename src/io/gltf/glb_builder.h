// Puts a GLB together. Equal materials, textures and meshes are written once.
#pragma once

#include "io/gltf/gltf_materials.h"

#include <spall/asset.h>

#include <map>
#include <set>
#include <span>

namespace spall {

class GlbBuilder {
public:
    using Morphs = std::span<const std::shared_ptr<const Mesh>>;
    /// Adds to the attributes of a primitive that has these of a mesh's vertices.
    using MoreAttributes = std::function<void(JsonObject& attributes, std::span<const std::uint32_t> vertices)>;

    /// Each is smaller than the last.
    enum class Packing : std::uint8_t {
        view_for_each_accessor,
        shared_views,
        byte_indices, ///< Where they suffice. A GPU may need them widened.
    };
    explicit GlbBuilder(Packing packing = {}) : packing_(packing) {}

    /// A node that shows `piece` where it lies: its mesh, or else its shape in the colour of `kind`.
    JsonObject piece_node(const Piece& piece, MaterialKind kind, const std::string& name);
    /// One for each surface and role. `morphs` share the mesh's triangles. The appearance must outlive the builder.
    void add_primitives(JsonArray& primitives, const Mesh& mesh, MaterialKind kind = {}, Morphs morphs = {},
                        const MoreAttributes& more = {});

    /// Adds to a table such as "nodes", and returns the entry's index.
    std::size_t add(const std::string& table, const JsonObject& entry) { return tables_[table].add(entry); }
    static JsonObject accessor_type(gltf::ComponentType type, std::size_t width);
    /// These two add an accessor, and return its index.
    std::size_t add_bytes(JsonObject accessor, const void* data, std::size_t rows, std::size_t row_bytes,
                          gltf::Target target);
    std::size_t add_floats(std::span<const float> values, std::size_t width, gltf::Target target,
                           bool with_bounds = false);

    Bytes finish(const JsonObject& extras);

private:
    struct Paint {
        std::size_t material;
        std::size_t uv_sets;
    };
    struct View {
        Bytes bytes;
        gltf::Target target = gltf::other;
        std::size_t stride = 0;
    };

    std::size_t share(const std::string& table, const JsonObject& entry);
    std::size_t add_indices(std::span<const std::uint32_t> indices, std::size_t vertex_count);
    Paint paint(const Surface& surface, std::span<const Image> images);
    JsonArray morph_targets(const Mesh& mesh, Morphs morphs, std::span<const std::uint32_t> vertices);
    JsonObject primitive(const Mesh& mesh, Morphs morphs, std::span<const Triangle> triangles, Paint paint,
                         const MoreAttributes& more);
    std::optional<std::size_t> add_mesh(const Mesh& mesh, MaterialKind kind);

    Packing packing_;
    std::vector<View> views_;
    std::map<std::string, JsonArray> tables_;
    std::map<std::string, std::size_t> shared_;
    std::map<const Bytes*, std::size_t> images_;
    std::map<std::pair<const Surface*, MaterialKind>, Paint> paints_;
    std::map<const Mesh*, std::optional<std::size_t>> meshes_;
    std::map<std::string, std::optional<std::size_t>> shape_meshes_;
    std::set<std::string> extensions_used_, extensions_required_, copyrights_;
};

} // namespace spall
