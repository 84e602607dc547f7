#include "io/gltf/glb_builder.h"

#include "core/algebra.h"
#include "geometry/shape_checks.h"
#include "geometry/shape_mesh.h"
#include "io/files/packing.h"
#include "io/gltf/asset_json.h"
#include "player/physics_json.h"
#include "text/words.h"

#include <tuple>

namespace spall {
namespace {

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

} // namespace

std::size_t GlbBuilder::share(const std::string& table, const JsonObject& entry) {
    const auto [found, added] = shared_.try_emplace(table + to_json(entry), tables_[table].size());
    if (added) tables_[table].add(entry);
    return found->second;
}

std::size_t GlbBuilder::add_bytes(JsonObject accessor, const void* data, std::size_t rows, std::size_t row_bytes,
                                  gltf::Target target) {
    const bool shares = packing_ >= Packing::shared_views;
    const std::size_t stride = shares && target == gltf::vertices ? row_bytes : 0;
    const std::size_t index =
        shares ? shared_.try_emplace(concat("view ", int{target}, " ", row_bytes), views_.size()).first->second
               : views_.size();
    if (index == views_.size()) views_.push_back({{}, target, stride});
    Bytes& bytes = views_[index].bytes;
    bytes.resize((bytes.size() + 3) / 4 * 4);
    accessor.add("bufferView", index).add_unless("byteOffset", bytes.size(), std::size_t{0});
    const auto* first = static_cast<const std::uint8_t*>(data);
    bytes.insert(bytes.end(), first, first + rows * row_bytes);
    return add("accessors", accessor.add("count", rows));
}

JsonObject GlbBuilder::accessor_type(gltf::ComponentType type, std::size_t width) {
    return JsonObject()
        .add("componentType", int{type})
        .add("type", width == 1 ? "SCALAR" : (width == 16 ? "MAT4" : concat("VEC", width)));
}

std::size_t GlbBuilder::add_floats(std::span<const float> values, std::size_t width, gltf::Target target,
                                   bool with_bounds) {
    JsonObject accessor = accessor_type(gltf::float32, width);
    if (with_bounds) {
        std::vector<float> low(values.begin(), values.begin() + std::ptrdiff_t(width)), high = low;
        for (std::size_t i = 0; i < values.size(); ++i) {
            low[i % width] = std::min(low[i % width], values[i]);
            high[i % width] = std::max(high[i % width], values[i]);
        }
        accessor.add("min", JsonArray(low)).add("max", JsonArray(high));
    }
    return add_bytes(accessor, values.data(), values.size() / width, width * sizeof(float), target);
}

std::size_t GlbBuilder::add_indices(std::span<const std::uint32_t> indices, std::size_t vertex_count) {
    if (vertex_count >= UINT16_MAX)
        return add_bytes(accessor_type(gltf::uint32, 1), indices.data(), indices.size(), 4, gltf::indices);
    if (packing_ == Packing::byte_indices && vertex_count < UINT8_MAX) {
        const Bytes bytes(indices.begin(), indices.end());
        return add_bytes(accessor_type(gltf::uint8, 1), bytes.data(), bytes.size(), 1, gltf::indices);
    }
    const std::vector<std::uint16_t> narrow(indices.begin(), indices.end());
    return add_bytes(accessor_type(gltf::uint16, 1), narrow.data(), narrow.size(), 2, gltf::indices);
}

GlbBuilder::Paint GlbBuilder::paint(const Surface& surface, std::span<const Image> images) {
    const auto add_image = [&](const Image& image) {
        const auto [found, added] = images_.try_emplace(image.bytes.get(), tables_["images"].size());
        if (added) {
            const std::size_t view = views_.size();
            views_.push_back({*image.bytes});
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
        target.add("POSITION", add_floats(shifts, 3, gltf::vertices, true));
        targets.add(target.add("NORMAL", add_floats(turns, 3, gltf::vertices)));
    }
    return targets;
}

JsonObject GlbBuilder::primitive(const Mesh& mesh, Morphs morphs, std::span<const Triangle> triangles, Paint paint,
                                 const MoreAttributes& more) {
    std::vector<std::uint32_t> indices;
    for (const Triangle& triangle : triangles)
        indices.insert(indices.end(), triangle.corners.begin(), triangle.corners.end());
    std::vector<std::uint32_t> vertices = indices;
    sort_unique(vertices);
    for (std::uint32_t& index : indices)
        index = static_cast<std::uint32_t>(std::ranges::lower_bound(vertices, index) - vertices.begin());

    JsonObject attributes;
    const auto add = [&](std::string_view name, const std::vector<float>& values) {
        attributes.add(name, add_floats(values, values.size() / vertices.size(), gltf::vertices, name == "POSITION"));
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
    if (more) more(attributes, vertices);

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

void GlbBuilder::add_primitives(JsonArray& primitives, const Mesh& mesh, MaterialKind kind, Morphs morphs,
                                const MoreAttributes& more) {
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
    for (auto first = triangles.begin(); first != triangles.end();) {
        const auto last = std::upper_bound(first, triangles.end(), *first, before);
        primitives.add(primitive(mesh, morphs, {first, last}, paint_of(first->surface), more));
        first = last;
    }
}

std::optional<std::size_t> GlbBuilder::add_mesh(const Mesh& mesh, MaterialKind kind) {
    if (mesh.triangles.empty()) return {};
    JsonArray primitives;
    add_primitives(primitives, mesh, kind);
    return add("meshes", JsonObject().add("primitives", primitives));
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
    if (!mesh) refuse(in_quotes(name), " has no triangles to draw");
    JsonObject node;
    node.add("name", name).add("mesh", *mesh).add("translation", piece.pose.position);
    return node.add_unless("rotation", piece.pose.rotation, {});
}

Bytes GlbBuilder::finish(const JsonObject& extras) {
    std::uint64_t size = 0;
    for (const auto& [bytes, target, stride] : views_) {
        JsonObject view;
        view.add("buffer", 0).add("byteOffset", size).add("byteLength", bytes.size());
        add("bufferViews", view.add_unless("byteStride", stride, std::size_t{0}).add_unless("target", int{target}, 0));
        size += (bytes.size() + 3) / 4 * 4;
    }
    std::string copyright;
    for (const std::string& notice : copyrights_) copyright += concat(copyright.empty() ? "" : "\n", notice);
    JsonObject root;
    root.add("asset", JsonObject().add("version", "2.0").add("generator", "Spall").add_any("copyright", copyright));
    root.add_any("extensionsUsed", JsonArray(extensions_used_))
        .add_any("extensionsRequired", JsonArray(extensions_required_));
    if (size > 0) add("buffers", JsonObject().add("byteLength", size));
    root.add("scene", 0);
    for (const auto& [name, table] : tables_) root.add_any(name, table);
    std::string json = to_json(root.add_any("extras", extras));
    json.resize((json.size() + 3) / 4 * 4, ' ');

    const std::uint64_t total = std::uint64_t{20} + json.size() + (size == 0 ? 0 : 8 + size);
    if (total > UINT32_MAX) throw Error{"the GLB would be larger than the format's limit of 4 GiB", ErrorKind::failed};
    Bytes file;
    file.reserve(total);
    append_words(file, 4, {gltf::magic, 2, total, json.size(), gltf::json_chunk});
    file.insert(file.end(), json.begin(), json.end());
    if (size > 0) append_words(file, 4, {size, gltf::binary_chunk});
    for (const View& view : views_) {
        append_bytes(file, view.bytes);
        file.resize((file.size() + 3) / 4 * 4);
    }
    return file;
}

Result<Bytes> encode_asset(const Asset& asset) {
    return guarded<Result<Bytes>>([&] {
        if (asset.pieces.empty()) refuse("the asset has no pieces");
        GlbBuilder builder;
        JsonArray roots;
        for (const Piece& piece : asset.pieces) {
            const std::size_t index = roots.size();
            if (piece.material >= asset.materials.size())
                refuse("piece ", index, " has a material that the asset lacks");
            const std::string name = piece.name.empty() ? concat("piece_", index) : piece.name;
            JsonObject node = builder.piece_node(piece, asset.materials[piece.material].kind, name);
            roots.add(builder.add("nodes", node.add("extras", JsonObject().add("piece", index))));
        }
        builder.add("scenes", JsonObject().add("nodes", roots));
        return builder.finish(write_asset_json(asset));
    });
}

} // namespace spall
