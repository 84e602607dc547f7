#include "io/gltf/primitive_reader.h"

#include "core/algebra.h"

namespace spall {
namespace {

enum Mode : std::uint8_t { triangles = 4, strip, fan };

class PrimitiveReader {
public:
    PrimitiveReader(GltfFile& file, const Json& primitive, const PrimitivePose& pose)
        : file_(file), primitive_(primitive), pose_(pose) {}

    Mesh read() {
        auto mode = primitive_["mode"].whole_or(triangles, 0, fan);
        if (mode < triangles || !primitive_["attributes"]["POSITION"]) return {};
        if (primitive_["extensions"]["KHR_draco_mesh_compression"]) {
            unpacked_ = decode_draco(file_, primitive_);
            mode = triangles;
        }
        const Table positions = attribute("POSITION", 3), normals = attribute("NORMAL", 3);
        for (std::size_t i = 0; i < positions.rows(); ++i) mesh_.positions.push_back(positions.vector(i));
        for (std::size_t i = 0; i < normals.rows(); ++i) mesh_.normals.push_back(normals.vector(i).as<float>());
        copy(attribute("TEXCOORD_0", 2), mesh_.uvs);
        copy(attribute("TEXCOORD_1", 2), mesh_.second_uvs);
        copy(attribute("TANGENT", 4), mesh_.tangents);
        copy(attribute("COLOR_0", 3), mesh_.colours);
        if (!pose_.joints.empty()) skin();
        read_triangles(static_cast<Mode>(mode));
        return std::move(mesh_);
    }

private:
    template <std::size_t size> static void copy(const Table& table, std::vector<std::array<float, size>>& values) {
        values.resize(table.rows());
        for (std::size_t row = 0; row < values.size(); ++row) {
            for (std::size_t i = 0; i < size; ++i) {
                values[row][i] = i < table.width ? static_cast<float>(table.values[row * table.width + i]) : 1;
            }
        }
    }

    Table table(std::string_view name, const Json& accessor) {
        const auto found = unpacked_.find(name);
        return found != unpacked_.end() ? std::move(found->second) : file_.accessor(accessor);
    }

    /// Empty if the primitive does not have it.
    Table attribute(std::string_view name, std::size_t width) {
        const Json accessor = primitive_["attributes"][name];
        if (!accessor) return {width, {}};
        Table values = table(name, accessor);
        if (values.width < width) accessor.fail("needs ", width, " components, not ", values.width);
        if (!vertex_count_) vertex_count_ = values.rows();
        if (values.rows() != *vertex_count_)
            accessor.fail("has ", values.rows(), " elements for ", *vertex_count_, " positions");

        const auto targets = primitive_["targets"].elements();
        for (std::size_t target = 0; target < std::min(targets.size(), pose_.weights.size()); ++target) {
            if (pose_.weights[target] == 0 || !targets[target][name]) continue;
            const Table shifts = file_.accessor(targets[target][name]);
            if (shifts.rows() != values.rows() || shifts.width > values.width)
                targets[target].fail("does not fit its mesh");
            for (std::size_t i = 0; i < shifts.values.size(); ++i) {
                values.values[i / shifts.width * values.width + i % shifts.width] +=
                    pose_.weights[target] * shifts.values[i];
            }
        }
        return values;
    }

    void skin() {
        std::vector<Affine> blends(mesh_.positions.size(), Affine{Mat3{}, {}});
        for (int set = 0;; ++set) {
            const Table joints = attribute(concat("JOINTS_", set), 4), weights = attribute(concat("WEIGHTS_", set), 4);
            if (joints.values.empty() || joints.values.size() != weights.values.size()) break;
            for (std::size_t i = 0; i < joints.values.size(); ++i) {
                if (weights.values[i] == 0) continue;
                if (!in_range(joints.values[i], pose_.joints.size())) primitive_.fail("a joint index is out of range");
                const Affine& joint = pose_.joints[static_cast<std::size_t>(joints.values[i])];
                blends[i / joints.width].linear += joint.linear * weights.values[i];
                blends[i / joints.width].offset += joint.offset * weights.values[i];
            }
        }
        for (std::size_t i = 0; i < blends.size(); ++i) {
            if (blends[i].linear == Mat3{}) continue;
            mesh_.positions[i] = blends[i].linear * mesh_.positions[i] + blends[i].offset;
            if (mesh_.normals.empty()) continue;
            mesh_.normals[i] =
                normalized(transposed(inverse(blends[i].linear)) * mesh_.normals[i].as<double>()).as<float>();
        }
        // Tangents of the unposed mesh would be wrong, and a renderer can make its own.
        mesh_.tangents.clear();
    }

    static bool in_range(double index, std::size_t count) { return index >= 0 && index < static_cast<double>(count); }

    void read_triangles(Mode mode) {
        std::vector<std::uint32_t> corners;
        if (const Json indices = primitive_["indices"]; indices || unpacked_.contains("indices")) {
            for (const double index : table("indices", indices).values) {
                if (!in_range(index, mesh_.positions.size())) {
                    indices.fail("the index ", index, " is out of range: there are ", mesh_.positions.size(),
                                 " vertices");
                }
                corners.push_back(static_cast<std::uint32_t>(index));
            }
        } else {
            for (std::uint32_t i = 0; i < mesh_.positions.size(); ++i) corners.push_back(i);
        }
        if (mode == triangles && corners.size() % 3 != 0) {
            primitive_.fail(corners.size(), " corners do not make a whole number of triangles");
        }

        const std::size_t materials = file_.root()["materials"].size();
        const Json material = primitive_["material"], extras = primitive_["extras"];
        const auto marked = [&](std::string_view key) {
            return extras.is(JsonKind::object) && extras[key].is(JsonKind::boolean) && extras[key].boolean();
        };
        Triangle triangle{.surface = static_cast<std::uint32_t>(material ? material.index(materials) : materials)};
        if (marked("interior")) triangle.role = FaceRole::interior;
        if (marked("detail")) triangle.role = FaceRole::detail;
        for (std::size_t i = 0; i + 2 < corners.size(); i += mode == triangles ? 3 : 1) {
            triangle.corners = {corners[mode == fan ? 0 : i], corners[i + 1], corners[i + 2]};
            if (mode == strip && i % 2 == 1) std::swap(triangle.corners[1], triangle.corners[2]);
            const auto& [a, b, c] = triangle.corners;
            if (a != b && b != c && c != a) mesh_.triangles.push_back(triangle);
        }
    }

    GltfFile& file_;
    const Json& primitive_;
    const PrimitivePose& pose_;
    PrimitiveTables unpacked_;
    std::optional<std::size_t> vertex_count_;
    Mesh mesh_;
};

} // namespace

Mesh read_primitive(GltfFile& file, const Json& primitive, const PrimitivePose& pose) {
    return PrimitiveReader(file, primitive, pose).read();
}

} // namespace spall
