// The vertices, faces and triangle strips of a PLY file.
#include "core/algebra.h"
#include "io/files/mesh_assembly.h"
#include "io/models/classic_materials.h"
#include "io/models/model_readers.h"
#include "io/models/ply_file.h"
#include "io/models/polygons.h"

namespace spall {
namespace {

using PlyProperty = PlyFile::Property;

double value_or_nan(const PlyProperty* property) {
    return property != nullptr && !property->values.empty() ? property->values[0] : NAN;
}

class PlyColour {
public:
    explicit PlyColour(const PlyFile::Element& element)
        : channels_{element.find({"red", "r", "diffuse_red"}), element.find({"green", "g", "diffuse_green"}),
                    element.find({"blue", "b", "diffuse_blue"}), element.find({"alpha", "a", "diffuse_alpha"})} {}

    explicit operator bool() const { return channels_[0] != nullptr; }
    std::array<float, 4> value() const {
        std::array<float, 4> colour{};
        for (std::size_t i = 0; i < 4; ++i) {
            const double full = channels_[i] != nullptr ? channels_[i]->type->full_colour : 1;
            colour[i] = static_cast<float>(value_or_nan(channels_[i]) / full);
        }
        return colour;
    }

private:
    std::array<const PlyProperty*, 4> channels_;
};

class PlyReader {
public:
    PlyReader(std::string_view bytes, const std::string& source) : file_(bytes, source), source_(source) {}

    Mesh read(const ModelFolder& folder) {
        const auto vertices = std::ranges::find(file_.elements, "vertex", &PlyFile::Element::name);
        if (vertices == file_.elements.end()) refuse(source_, ": header: the file has no vertices");
        vertex_count_ = vertices->count;
        for (PlyFile::Element& element : file_.elements) {
            const PlyProperty* corners = element.find({"vertex_indices", "vertex_index"});
            if (&element == &*vertices) {
                read_vertices(element);
            } else if (corners != nullptr && (element.name == "face" || element.name == "tristrips")) {
                read_faces(element, *corners);
            } else {
                for (std::uint64_t row = 0; row < element.count && !element.properties.empty(); ++row)
                    file_.read_row(element, row);
            }
        }
        if (faces_.empty()) refuse(source_, ": header: the file has no faces; a cloud of points cannot be fractured");

        Mesh mesh;
        append_part(mesh, assemble(), {}, source_);
        AppearanceBuilder appearance(source_, folder);
        for (std::size_t i = 0; i < std::max<std::size_t>(file_.textures.size(), 1); ++i) {
            ClassicMaterial material{.name = "default"};
            if (i < file_.textures.size())
                material.maps[MapKind::colour] = {file_.textures[i], [&] { return folder.read(file_.textures[i]); }};
            appearance.add(material, !mesh.colours.empty());
        }
        mesh.appearance = appearance.finish();
        return mesh;
    }

private:
    struct Face {
        std::uint32_t corners, surface;
    };

    void read_vertices(PlyFile::Element& element) {
        const PlyProperty *x = element.find({"x"}), *y = element.find({"y"}), *z = element.find({"z"});
        if (x == nullptr || y == nullptr) refuse(source_, ": header: the vertices have no x and y");
        const PlyProperty *nx = element.find({"nx", "normal_x"}), *ny = element.find({"ny", "normal_y"}),
                          *nz = element.find({"nz", "normal_z"});
        const PlyProperty* u = element.find({"u", "s", "tx", "texture_u", "texture_s"});
        const PlyProperty* v = element.find({"v", "t", "ty", "texture_v", "texture_t"});
        const PlyColour colour(element);
        for (std::uint64_t row = 0; row < element.count; ++row) {
            file_.read_row(element, row);
            const Vec3 position{value_or_nan(x), value_or_nan(y), z != nullptr ? value_or_nan(z) : 0};
            if (!is_finite(position)) file_.fail("a coordinate is not a finite number");
            vertices_.positions.push_back(position);
            if (nx != nullptr)
                vertices_.normals.push_back(
                    normalized(Vec3{value_or_nan(nx), value_or_nan(ny), value_or_nan(nz)}).as<float>());
            if (u != nullptr && v != nullptr) vertices_.uvs.push_back(flipped_uv(value_or_nan(u), value_or_nan(v)));
            if (colour) vertices_.colours.push_back(colour.value());
        }
    }

    void read_faces(PlyFile::Element& element, const PlyProperty& corners) {
        const PlyProperty *uvs = element.find({"texcoord", "texcoords"}), *texture = element.find({"texnumber"});
        const PlyColour colour(element);
        for (std::uint64_t row = 0; row < element.count; ++row) {
            file_.read_row(element, row);
            const std::size_t first = corners_.size();
            const double number = value_or_nan(texture);
            const auto surface =
                number >= 0 && number < double(file_.textures.size()) ? static_cast<std::uint32_t>(number) : 0;
            if (element.name == "face") {
                add_face(corners.values, surface);
            } else {
                add_strips(corners.values, surface);
            }
            const std::size_t added = corners_.size() - first;
            if (uvs != nullptr && added > 0 && uvs->values.size() == 2 * added) {
                corner_uvs_.resize(first, {NAN, NAN});
                for (std::size_t i = 0; i < added; ++i)
                    corner_uvs_.push_back(flipped_uv(uvs->values[2 * i], uvs->values[2 * i + 1]));
            }
            if (colour) corner_colours_.resize(corners_.size(), colour.value());
        }
    }

    void add_face(std::span<const double> corners, std::uint32_t surface) {
        if (corners.size() < 3) return;
        if (corners.size() > input_limits::face_corners)
            file_.fail("it has more than the limit of ", input_limits::face_corners, " corners");
        for (const double corner : corners) {
            if (!(corner >= 0 && corner < static_cast<double>(vertex_count_)))
                file_.fail("it refers to vertex ", corner, ", but the file has ", vertex_count_);
            corners_.push_back(static_cast<std::uint32_t>(corner));
        }
        faces_.push_back({static_cast<std::uint32_t>(corners.size()), surface});
        triangles_ += corners.size() - 2;
        if (triangles_ > input_limits::triangles) check_mesh_size(0, triangles_, file_.place());
    }

    /// -1 starts a new strip, and every second triangle of a strip runs the other way round.
    void add_strips(std::span<const double> list, std::uint32_t surface) {
        for (std::size_t start = 0, i = 0; i < list.size(); ++i) {
            if (list[i] == -1 || list[i] == UINT32_MAX) start = i + 1;
            if (i < start + 2) continue;
            std::array corners{list[i - 2], list[i - 1], list[i]};
            if ((i - start) % 2 == 1) std::swap(corners[0], corners[1]);
            if (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0])
                add_face(corners, surface);
        }
    }

    /// Where faces have values of their own, each corner becomes a vertex.
    Mesh assemble() {
        Mesh mesh = std::move(vertices_);
        // MeshLab writes both kinds of colour if it has had them, and the one that was never painted is all alike.
        const auto is_uniform = [](const auto& colours) {
            return std::ranges::all_of(
                colours, [&](const auto& c) { return std::equal(c.begin(), c.begin() + 3, colours[0].begin()); });
        };
        const bool faces_are_painted =
            !corner_colours_.empty() &&
            (mesh.colours.empty() || (is_uniform(mesh.colours) && !is_uniform(corner_colours_)));
        if (faces_are_painted || !corner_uvs_.empty()) {
            select_vertices(mesh, corners_);
            for (std::uint32_t i = 0; i < corners_.size(); ++i) corners_[i] = i;
            if (!corner_uvs_.empty()) mesh.uvs.resize(corners_.size());
            for (std::size_t i = 0; i < corner_uvs_.size(); ++i) {
                if (!std::isnan(corner_uvs_[i][0])) mesh.uvs[i] = corner_uvs_[i];
            }
            if (faces_are_painted)
                (mesh.colours = std::move(corner_colours_)).resize(corners_.size(), {NAN, NAN, NAN, 1});
        }
        make_linear(mesh.colours);
        PolygonSplitter splitter;
        std::span<const std::uint32_t> rest = corners_;
        for (const Face& face : faces_) {
            splitter.add(mesh, rest.first(face.corners), face.surface);
            rest = rest.subspan(face.corners);
        }
        return mesh;
    }

    PlyFile file_;
    const std::string& source_;
    std::uint64_t vertex_count_ = 0, triangles_ = 0;
    Mesh vertices_;
    std::vector<Face> faces_;
    std::vector<std::uint32_t> corners_;
    std::vector<std::array<float, 2>> corner_uvs_;
    std::vector<std::array<float, 4>> corner_colours_;
};

} // namespace

Model read_ply(std::string_view bytes, const std::string& source, const ModelFolder& folder) {
    return {PlyReader(bytes, source).read(folder)};
}

} // namespace spall
