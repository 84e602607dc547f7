#include "io/fbx/fbx_geometry.h"

#include "core/algebra.h"
#include "io/models/polygons.h"
#include "text/bad_input.h"
#include "text/limits.h"

namespace spall::fbx {
namespace {

bool is_index(double index, std::size_t count) { return index >= 0 && index < static_cast<double>(count); }

std::vector<Vec3> vectors_of(const Record& record) {
    const std::vector<double> numbers = record.value().array();
    const auto vector_at = [&](std::size_t i) { return Vec3{numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]}; };
    return tabulated(numbers.size() / 3, vector_at);
}

const Record& layer_record(const Object& geometry, std::string_view name, int skipped = 0) {
    for (const Record& record : geometry.record->children) {
        if (record.name == name && skipped-- == 0) return record;
    }
    return geometry[""];
}

struct CornerPlace {
    std::size_t corner = 0, point = 0, face = 0;
};

/// Normals, UVs, colours or materials, by corner, point or face, and either direct or through indices.
class LayerElement {
public:
    LayerElement(const Record& record, std::string_view values, std::string_view indices, std::size_t width)
        : values_(record[values].value().array()), mapping_(record["MappingInformationType"].text()), width_(width) {
        if (record["ReferenceInformationType"].text() != "Direct") indices_ = record[indices].value().array();
    }

    explicit operator bool() const { return !values_.empty(); }

    /// NaN where the file gives none.
    std::array<double, 4> at(const CornerPlace& place) const {
        std::size_t entry = place.point;
        if (mapping_ == "ByPolygonVertex") entry = place.corner;
        if (mapping_ == "ByPolygon") entry = place.face;
        if (mapping_ == "AllSame") entry = 0;
        const double row =
            indices_.empty() ? static_cast<double>(entry) : (entry < indices_.size() ? indices_[entry] : -1);
        std::array<double, 4> found{NAN, NAN, NAN, NAN};
        if (is_index(row, values_.size() / width_))
            std::copy_n(&values_[static_cast<std::size_t>(row) * width_], width_, found.begin());
        return found;
    }

private:
    std::vector<double> values_, indices_;
    std::string_view mapping_;
    std::size_t width_;
};

/// A mesh's control points as its deformers leave them.
struct Points {
    std::vector<Vec3> positions;
    std::vector<Vec3> normal_shifts;
    std::vector<Mat3> normal_turns;
};

/// `percentages` scale each of its points, if there is one for each.
void apply_shape(const Record& shape, double share, std::span<const double> percentages, Points& points) {
    if (share == 0) return;
    const std::vector<double> indices = shape["Indexes"].value().array();
    const std::vector<Vec3> shifts = vectors_of(shape["Vertices"]), normal_shifts = vectors_of(shape["Normals"]);
    points.normal_shifts.resize(points.positions.size());
    for (std::size_t i = 0; i < std::min(indices.size(), shifts.size()); ++i) {
        if (!is_index(indices[i], points.positions.size())) continue;
        const auto point = static_cast<std::size_t>(indices[i]);
        const double own = percentages.size() == indices.size() ? share * percentages[i] / 100 : share;
        points.positions[point] += shifts[i] * own;
        if (i < normal_shifts.size()) points.normal_shifts[point] += normal_shifts[i] * own;
    }
}

/// A channel's shapes are keys along its weight, beside the mesh itself at 0. Between two keys it blends linearly.
void apply_channel(const Object& channel, Points& points) {
    const double weight = channel.number("DeformPercent", channel["DeformPercent"].value().number());
    if (weight == 0) return;
    const std::vector<double> full_weights = channel["FullWeights"].value().array();
    const std::vector<const Object*> shapes = channel.children("Geometry", "Shape");
    // Blender writes a weight for each point there, in place of a key for each shape.
    if (shapes.size() == 1 && full_weights.size() > 1)
        return apply_shape(*shapes[0]->record, weight / 100, full_weights, points);
    std::map<double, const Object*> keys;
    for (const Object* shape : shapes) {
        const double key = keys.size() < full_weights.size() ? full_weights[keys.size()] : 100;
        if (std::isfinite(key)) keys.emplace(key, shape);
    }
    keys.emplace(0, nullptr);
    if (keys.size() < 2) return;
    auto upper = keys.lower_bound(weight);
    if (upper == keys.end()) --upper;
    if (upper == keys.begin()) ++upper;
    const auto lower = std::prev(upper);
    const double blend = (weight - lower->first) / (upper->first - lower->first);
    if (lower->second != nullptr) apply_shape(*lower->second->record, 1 - blend, {}, points);
    if (upper->second != nullptr) apply_shape(*upper->second->record, blend, {}, points);
}

Affine inverse_of(const Affine& transform) {
    const Mat3 linear = inverse(transform.linear);
    return {linear, -(linear * transform.offset)};
}

/// Linear blend skinning. A cluster's "Transform" takes the mesh's node into its bone's frame, as they were bound.
void apply_skin(const Object& skin, const Node& node, const std::map<const Object*, Affine>& bones, Points& points) {
    std::vector<Affine> blends(points.positions.size(), Affine{Mat3{}, {}});
    std::vector<double> totals(blends.size());
    const Affine into_mesh = inverse_of(node.world * node.geometry);
    for (const Object* cluster : skin.children("Deformer", "Cluster")) {
        const std::vector<const Object*> bone = cluster->children("Model");
        const std::vector<double> bind = (*cluster)["Transform"].value().array();
        if (bone.empty() || !bones.contains(bone[0]) || bind.size() != 16) continue;
        const Affine move = into_mesh * bones.at(bone[0]) * from_columns(bind.data()) * node.geometry;
        const std::vector<double> indices = (*cluster)["Indexes"].value().array(),
                                  weights = (*cluster)["Weights"].value().array();
        for (std::size_t i = 0; i < std::min(indices.size(), weights.size()); ++i) {
            if (!is_index(indices[i], blends.size())) continue;
            const auto point = static_cast<std::size_t>(indices[i]);
            blends[point].linear += move.linear * weights[i];
            blends[point].offset += move.offset * weights[i];
            totals[point] += weights[i];
        }
    }
    points.normal_turns.assign(blends.size(), Mat3::identity());
    for (std::size_t point = 0; point < blends.size(); ++point) {
        if (!(totals[point] > 0)) continue;
        points.positions[point] =
            (blends[point].linear * points.positions[point] + blends[point].offset) / totals[point];
        points.normal_turns[point] = transposed(inverse(blends[point].linear));
    }
}

Points posed_points(const Object& geometry, const Node& node, const std::map<const Object*, Affine>& bones) {
    Points points{vectors_of(geometry["Vertices"])};
    // FBX 7.1 keeps shapes within their mesh, each with a property of its name for a weight.
    for (const Record& record : geometry.record->children) {
        if (record.name == "Shape") apply_shape(record, geometry.number(record.text(), 0) / 100, {}, points);
    }
    for (const Object* blend_shape : geometry.children("Deformer", "BlendShape")) {
        for (const Object* channel : blend_shape->children("Deformer", "BlendShapeChannel"))
            apply_channel(*channel, points);
    }
    const std::vector<const Object*> skins = geometry.children("Deformer", "Skin");
    if (!skins.empty()) apply_skin(*skins[0], node, bones, points);
    return points;
}

/// Calls `visit(first, count)` for each face. The last corner of one is stored as -1 - index.
template <class Visit> void for_each_face(std::span<const double> corners, const Visit& visit) {
    for (std::size_t first = 0, i = 0; i < corners.size(); ++i) {
        if (corners[i] >= 0 && i + 1 < corners.size()) continue;
        visit(first, i + 1 - first);
        first = i + 1;
    }
}

} // namespace

MeshSize size_of_mesh(const Object& geometry) {
    MeshSize size;
    for_each_face(geometry["PolygonVertexIndex"].value().array(), [&](std::size_t /*first*/, std::size_t count) {
        if (count > input_limits::face_corners)
            refuse("a face has ", count, " corners, more than the limit of ", input_limits::face_corners);
        size = {size.corners + count, size.triangles + std::max<std::size_t>(count, 2) - 2};
    });
    // Each copy of a skinned mesh poses all its points, used or not.
    size.corners = std::max<std::uint64_t>(size.corners, geometry["Vertices"].value().count / 3);
    return size;
}

std::string_view name_of_second_uvs(const Object& geometry) {
    return layer_record(geometry, "LayerElementUV", 1)["Name"].text();
}

Mesh read_geometry(const Object& geometry, const Node& node, const std::map<const Object*, Affine>& bones) {
    const Points points = posed_points(geometry, node, bones);
    const LayerElement normals(geometry["LayerElementNormal"], "Normals", "NormalsIndex", 3);
    const LayerElement uvs(geometry["LayerElementUV"], "UV", "UVIndex", 2);
    const LayerElement second_uvs(layer_record(geometry, "LayerElementUV", 1), "UV", "UVIndex", 2);
    const LayerElement colours(geometry["LayerElementColor"], "Colors", "ColorIndex", 4);
    const LayerElement materials(geometry["LayerElementMaterial"], "Materials", "", 1);

    Mesh mesh;
    const auto add_corner = [&](const CornerPlace& place) {
        mesh.positions.push_back(points.positions[place.point]);
        if (normals) {
            const auto [x, y, z, unused] = normals.at(place);
            Vec3 normal = Vec3{x, y, z} + (points.normal_shifts.empty() ? Vec3{} : points.normal_shifts[place.point]);
            if (!points.normal_turns.empty()) normal = points.normal_turns[place.point] * normal;
            mesh.normals.push_back(normalized(normal).as<float>());
        }
        if (uvs) mesh.uvs.push_back(flipped_uv(uvs.at(place)[0], uvs.at(place)[1]));
        if (second_uvs) mesh.second_uvs.push_back(flipped_uv(second_uvs.at(place)[0], second_uvs.at(place)[1]));
        if (colours) {
            const auto [red, green, blue, alpha] = colours.at(place);
            mesh.colours.push_back({float(red), float(green), float(blue), float(alpha)});
        }
    };
    PolygonSplitter splitter;
    CornerPlace place;
    const std::vector<double> corners = geometry["PolygonVertexIndex"].value().array();
    for_each_face(corners, [&](std::size_t first, std::size_t count) {
        for (std::size_t corner = first; corner < first + count; ++corner) {
            const double point = corners[corner] < 0 ? -1 - corners[corner] : corners[corner];
            if (!is_index(point, points.positions.size()))
                refuse("a face refers to vertex ", point, ", but the mesh has ", points.positions.size());
            add_corner(place = {corner, static_cast<std::size_t>(point), place.face});
        }
        const double material = materials.at(place)[0];
        splitter.add_last(mesh, count, is_index(material, UINT32_MAX) ? static_cast<std::uint32_t>(material) : 0);
        ++place.face;
    });
    make_linear(mesh.colours);
    return mesh;
}

} // namespace spall::fbx
