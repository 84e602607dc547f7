#include "io/gltf/glb_builder.h"

#include "core/algebra.h"
#include "geometry/shape_checks.h"
#include "geometry/shape_mesh.h"
#include "io/gltf/asset_json.h"
#include "player/physics_json.h"
#include "text/words.h"

#include <tuple>

namespace spall {
namespace {

constexpr int vertex_target = 34962, index_target = 34963;

Surface plain_surface(MaterialKind kind) {
    switch (kind) {
    case MaterialKind::concrete: return {"concrete", {0.42F, 0.41F, 0.39F, 1}};
    case MaterialKind::brick: return {"brick", {0.36F, 0.11F, 0.06F, 1}};
    case MaterialKind::mortar: return {"mortar", {0.55F, 0.52F, 0.46F, 1}};
    case MaterialKind::wood: return {"wood", {0.33F, 0.18F, 0.08F, 1}, 0, 0.7F};
    case MaterialKind::metal: return {"metal", {0.32F, 0.33F, 0.35F, 1}, 1, 0.45F};
    case MaterialKind::glass: return {"glass", {0.6F, 0.8F, 0.85F, 0.35F}, 0, 0.05F};
    case MaterialKind::ceramic: return {"ceramic", {0.85F, 0.83F, 0.78F, 1}, 0, 0.3F};
    case MaterialKind::tile: return {"tile", {0.42F, 0.14F, 0.07F, 1}, 0, 0.6F};
    case MaterialKind::ice: return {"ice", {0.7F, 0.85F, 0.95F, 0.7F}, 0, 0.15F};
    default: return {"stone", {0.46F, 0.44F, 0.41F, 1}};
    }
}

/// The chosen vertices' values, in one row of floats.
template <class Value, class Convert>
std::vector<float> gather(const std::vector<Value>& values, std::span<const std::uint32_t> vertices,
                          const Convert& convert) {
    std::vector<float> floats;
    for (const std::uint32_t vertex : vertices) {
        const auto row = convert(values.empty() ? Value{} : values[vertex]);
        floats.insert(floats.end(), row.begin(), row.end());
    }
    return floats;
}

std::array<float, 3> as_floats(Vec3 v) { return {float(v.x), float(v.y), float(v.z)}; }

/// glTF allows no other length than 1, even on a triangle too thin to have a direction.
std::array<float, 3> unit_normal(Vec3f normal) {
    const double size = length(normal.as<double>());
    if (std::abs(size - 1) < 1e-6) return {normal.x, normal.y, normal.z};
    return size > 0 && std::isfinite(size) ? as_floats(normal.as<double>() / size) : std::array<float, 3>{0, 1, 0};
}

std::array<float, 4> unit_tangent(std::array<float, 4> tangent) {
    const auto [x, y, z] = unit_normal({tangent[0], tangent[1], tangent[2]});
    return {x, y, z, tangent[3] < 0 ? -1.0F : 1.0F};
}

std::array<float, 4> clamped_colour(std::array<float, 4> colour) {
    for (float& channel : colour) channel = channel > 0 ? std::min(channel, 1.0F) : 0;
    return colour;
}

JsonObject mesh_node(std::optional<std::size_t> mesh, const Pose& pose, const std::string& name) {
    if (!mesh) refuse(in_quotes(name), " has no triangles to draw");
    JsonObject node;
    node.add("name", name).add("mesh", *mesh).add("translation", pose.position);
    return node.add_unless("rotation", pose.rotation, {});
}

} // namespace

std::size_t GlbBuilder::share(const std::string& table, const JsonObject& entry) {
    const auto [found, added] = shared_.try_emplace(table + to_json(entry), tables_[table].size());
    if (added) tables_[table].add(entry);
    return found->second;
}

std::size_t GlbBuilder::add_view(const void* data, std::size_t size, int target) {
    JsonObject view;
    view.add("buffer", 0).add("byteOffset", binary_.size()).add("byteLength", size).add_unless("target", target, 0);
    const auto* bytes = static_cast<const std::uint8_t*>(data);
    binary_.insert(binary_.end(), bytes, bytes + size);
    binary_.resize((binary_.size() + 3) / 4 * 4);
    return tables_["bufferViews"].add(view);
}

std::size_t GlbBuilder::add_floats(std::span<const float> values, std::size_t width, bool with_bounds, int target) {
    JsonObject accessor;
    accessor.add("bufferView", add_view(values.data(), values.size_bytes(), target));
    accessor.add("componentType", int{gltf::float32}).add("count", values.size() / width);
    accessor.add("type", width == 1 ? "SCALAR" : concat("VEC", width));
    if (with_bounds) {
        std::vector<double> low(width, unlimited), high(width, -unlimited);
        for (std::size_t i = 0; i < values.size(); ++i) {
            low[i % width] = std::min<double>(low[i % width], values[i]);
            high[i % width] = std::max<double>(high[i % width], values[i]);
        }
        accessor.add("min", JsonArray(low)).add("max", JsonArray(high));
    }
    return tables_["accessors"].add(accessor);
}

std::size_t GlbBuilder::add_indices(std::span<const std::uint32_t> indices, std::size_t vertex_count) {
    JsonObject accessor;
    if (vertex_count < UINT16_MAX) {
        const std::vector<std::uint16_t> narrow(indices.begin(), indices.end());
        accessor.add("bufferView", add_view(narrow.data(), 2 * narrow.size(), index_target));
        accessor.add("componentType", int{gltf::uint16});
    } else {
        accessor.add("bufferView", add_view(indices.data(), indices.size_bytes(), index_target));
        accessor.add("componentType", int{gltf::uint32});
    }
    return tables_["accessors"].add(accessor.add("count", indices.size()).add("type", "SCALAR"));
}

GlbBuilder::Paint GlbBuilder::paint(const Surface& surface, std::span<const Image> images) {
    const auto add_image = [&](const Image& image) {
        const auto [found, added] = images_.try_emplace(image.bytes.get(), tables_["images"].size());
        if (added) {
            const std::size_t view = add_view(image.bytes->data(), image.bytes->size(), 0);
            tables_["images"].add(
                JsonObject().add_any("name", image.name).add("mimeType", image.mime_type).add("bufferView", view));
        }
        return found->second;
    };
    const auto share_entry = [&](const std::string& table, const JsonObject& entry) { return share(table, entry); };
    const auto written =
        write_surface(surface, images, {share_entry, add_image, extensions_used_, extensions_required_});
    const auto [found, added] = shared_.try_emplace(written.json.text, tables_["materials"].size());
    if (added) tables_["materials"].add(written.json);
    return {found->second, written.uv_sets};
}

JsonArray GlbBuilder::morph_targets(const Mesh& mesh, Morphs morphs, std::span<const std::uint32_t> vertices) {
    JsonArray targets;
    for (const std::shared_ptr<const Mesh>& morph : morphs) {
        std::vector<float> shifts, turns;
        for (const std::uint32_t vertex : vertices) {
            for (int axis = 0; axis < 3; ++axis) {
                shifts.push_back(float(morph->positions[vertex][axis] - mesh.positions[vertex][axis]));
                turns.push_back(morph->normals[vertex][axis] - mesh.normals[vertex][axis]);
            }
        }
        JsonObject target;
        target.add("POSITION", add_floats(shifts, 3, true, vertex_target));
        targets.add(target.add("NORMAL", add_floats(turns, 3, false, vertex_target)));
    }
    return targets;
}

JsonObject GlbBuilder::primitive(const Mesh& mesh, Morphs morphs, std::span<const Triangle> triangles, Paint paint) {
    std::vector<std::uint32_t> indices;
    for (const Triangle& triangle : triangles)
        indices.insert(indices.end(), triangle.corners.begin(), triangle.corners.end());
    std::vector<std::uint32_t> vertices = indices;
    sort_unique(vertices);
    for (std::uint32_t& index : indices)
        index = static_cast<std::uint32_t>(std::ranges::lower_bound(vertices, index) - vertices.begin());

    JsonObject attributes;
    const auto add = [&](std::string_view name, const std::vector<float>& values) {
        attributes.add(name, add_floats(values, values.size() / vertices.size(), name == "POSITION", vertex_target));
    };
    const auto none_is = [&](const auto& values, const auto& filler) {
        return !values.empty() && std::ranges::none_of(vertices, [&](auto v) { return values[v] == filler; });
    };
    add("POSITION", gather(mesh.positions, vertices, as_floats));
    if (!mesh.normals.empty()) add("NORMAL", gather(mesh.normals, vertices, unit_normal));
    if (!mesh.normals.empty() && none_is(mesh.tangents, std::array<float, 4>{})) {
        add("TANGENT", gather(mesh.tangents, vertices, unit_tangent));
    }
    const bool second_uvs = !mesh.second_uvs.empty() || paint.uv_sets > 1;
    if (!mesh.uvs.empty() || paint.uv_sets > 0 || second_uvs)
        add("TEXCOORD_0", gather(mesh.uvs, vertices, std::identity{}));
    if (second_uvs) add("TEXCOORD_1", gather(mesh.second_uvs, vertices, std::identity{}));
    if (!mesh.colours.empty()) add("COLOR_0", gather(mesh.colours, vertices, clamped_colour));

    JsonObject written;
    written.add("attributes", attributes)
        .add("indices", add_indices(indices, vertices.size()))
        .add("material", paint.material);
    written.add_any("targets", morph_targets(mesh, morphs, vertices));
    if (triangles[0].role != FaceRole::exterior) {
        written.add("extras", JsonObject().add(triangles[0].role == FaceRole::interior ? "interior" : "detail", true));
    }
    return written;
}

std::optional<std::size_t> GlbBuilder::add_mesh(const Mesh& mesh, MaterialKind kind, Morphs morphs) {
    if (mesh.triangles.empty()) return {};
    require(check_vertices(mesh));
    if (mesh.appearance && !mesh.appearance->copyright.empty()) copyrights_.insert(mesh.appearance->copyright);
    const auto before = [](const Triangle& a, const Triangle& b) {
        return std::tie(a.role, a.surface) < std::tie(b.role, b.surface);
    };
    std::vector<Triangle> triangles = mesh.triangles;
    std::stable_sort(triangles.begin(), triangles.end(), before);

    const auto paint_of = [&](std::uint32_t index) {
        if (!mesh.appearance || index >= mesh.appearance->surfaces.size()) return paint(plain_surface(kind), {});
        const Surface* surface = &mesh.appearance->surfaces[index];
        // A surface with a pattern says itself what it is made of, as a window's frame does.
        const bool is_clear = (kind == MaterialKind::glass || kind == MaterialKind::ice) && !surface->pattern;
        const auto [entry, added] = paints_.try_emplace({surface, is_clear ? kind : MaterialKind::stone});
        if (added) entry->second = paint(is_clear ? as_transparent(*surface, kind) : *surface, mesh.appearance->images);
        return entry->second;
    };
    JsonArray primitives;
    for (auto first = triangles.begin(); first != triangles.end();) {
        const auto last = std::upper_bound(first, triangles.end(), *first, before);
        primitives.add(primitive(mesh, morphs, {first, last}, paint_of(first->surface)));
        first = last;
    }
    return tables_["meshes"].add(JsonObject().add("primitives", primitives));
}

JsonObject GlbBuilder::piece_node(const Piece& piece, MaterialKind kind, const std::string& name) {
    std::optional<std::size_t> mesh;
    if (piece.mesh) {
        if (!meshes_.contains(piece.mesh.get())) meshes_[piece.mesh.get()] = add_mesh(*piece.mesh, kind);
        mesh = meshes_[piece.mesh.get()];
    }
    if (!mesh) {
        JsonObject described;
        write_shape(described.add("kind", static_cast<int>(kind)), piece.shape);
        const auto [found, added] = shape_meshes_.try_emplace(to_json(described));
        if (added) found->second = add_mesh(shape_mesh(piece.shape), kind);
        mesh = found->second;
    }
    return mesh_node(mesh, piece.pose, name);
}

JsonObject GlbBuilder::morphing_node(Morphs shapes, const Pose& pose, const std::string& name) {
    return mesh_node(add_mesh(*shapes.front(), MaterialKind::metal, shapes.subspan(1)), pose, name);
}

Bytes GlbBuilder::finish(const JsonObject& extras) {
    JsonArray roots;
    while (roots.size() < tables_["nodes"].size()) roots.add(roots.size());
    std::string copyright;
    for (const std::string& notice : copyrights_) copyright += concat(copyright.empty() ? "" : "\n", notice);
    JsonObject root;
    root.add("asset", JsonObject().add("version", "2.0").add("generator", "Spall").add_any("copyright", copyright));
    root.add_any("extensionsUsed", JsonArray(extensions_used_))
        .add_any("extensionsRequired", JsonArray(extensions_required_));
    tables_["scenes"].add(JsonObject().add_any("nodes", roots));
    if (!binary_.empty()) tables_["buffers"].add(JsonObject().add("byteLength", binary_.size()));
    root.add("scene", 0);
    for (const auto& [name, table] : tables_) root.add_any(name, table);
    std::string json = to_json(root.add_any("extras", extras));
    json.resize((json.size() + 3) / 4 * 4, ' ');

    const std::uint64_t total = std::uint64_t{20} + json.size() + (binary_.empty() ? 0 : 8 + binary_.size());
    if (total > UINT32_MAX) throw Error{"the GLB would be larger than the format's limit of 4 GiB", ErrorKind::failed};
    Bytes file;
    file.reserve(total);
    const auto add_words = [&](std::initializer_list<std::uint64_t> words) {
        for (const std::uint64_t word : words) {
            for (unsigned shift = 0; shift < 32; shift += 8) file.push_back(static_cast<std::uint8_t>(word >> shift));
        }
    };
    add_words({gltf::magic, 2, total, json.size(), gltf::json_chunk});
    file.insert(file.end(), json.begin(), json.end());
    if (!binary_.empty()) add_words({binary_.size(), gltf::binary_chunk});
    file.insert(file.end(), binary_.begin(), binary_.end());
    return file;
}

void add_piece_nodes(GlbBuilder& builder, const Asset& asset) {
    for (std::size_t index = 0; index < asset.pieces.size(); ++index) {
        const Piece& piece = asset.pieces[index];
        if (piece.material >= asset.materials.size()) refuse("piece ", index, " has a material that the asset lacks");
        const std::string name = piece.name.empty() ? concat("piece_", index) : piece.name;
        JsonObject node = builder.piece_node(piece, asset.materials[piece.material].kind, name);
        builder.add_node(node.add("extras", JsonObject().add("piece", index)));
    }
}

Result<Bytes> encode_asset(const Asset& asset) {
    return guarded<Result<Bytes>>([&] {
        if (asset.pieces.empty()) refuse("the asset has no pieces");
        GlbBuilder builder;
        add_piece_nodes(builder, asset);
        return builder.finish(write_asset_json(asset));
    });
}

} // namespace spall
