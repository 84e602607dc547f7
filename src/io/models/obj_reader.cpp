// Wavefront's OBJ. assimp reads it in floats, and tinyobjloader reads any word that is not a number as 0, in silence.
#include "io/files/line_reader.h"
#include "io/files/mesh_assembly.h"
#include "io/models/classic_materials.h"
#include "io/models/model_readers.h"
#include "io/models/polygons.h"
#include "text/words.h"

#include <algorithm>
#include <charconv>
#include <set>

namespace spall {
namespace {

constexpr std::array<float, 4> no_colour{NAN, NAN, NAN, 1};

/// ZBrush keeps its paint in comments: "#MRGB", then a mask, red, green and blue for each vertex, in hexadecimal.
std::vector<std::array<float, 4>> zbrush_colours(std::string_view text) {
    std::vector<std::array<float, 4>> colours;
    for (std::size_t at = 0; (at = text.find("\n#MRGB ", at)) != std::string_view::npos;) {
        std::uint32_t packed = 0;
        for (at += 7; at + 8 < text.size(); at += 8) {
            if (std::from_chars(&text[at], &text[at + 8], packed, 16).ptr != &text[at + 8]) break;
            const auto channel = [&](unsigned shift) { return static_cast<float>(packed >> shift & 255U) / 255; };
            colours.push_back({channel(16), channel(8), channel(0), 1});
        }
    }
    return colours;
}

class ObjReader {
public:
    ObjReader(std::string_view text, const std::string& source, const ModelFolder& folder)
        : text_(text), lines_(text, source, '#'), source_(source), folder_(folder) {}

    Model read() {
        while (lines_.next()) read_statement(lower_case(lines_.words()[0]));
        if (faces_.empty())
            refuse(strange_line_.empty() ? lines_.place() + ": the file ends without any face" : strange_line_);
        if (furthest_.index > positions_.size())
            refuse(furthest_.place, ": a face refers to vertex ", furthest_.index, ", but the file has ",
                   positions_.size());
        if (!strange_line_.empty()) folder_.warn(strange_line_ + ", so the line is passed over");
        warn_of_undefined_material();
        if (colours_.empty()) colours_ = zbrush_colours(text_);
        if (!colours_.empty()) colours_.resize(positions_.size(), no_colour);
        make_linear(colours_);

        Mesh mesh;
        append_part(mesh, assemble(), {}, source_);
        AppearanceBuilder appearance(source_, folder_);
        for (const ClassicMaterial& material : materials_) appearance.add(material, !colours_.empty());
        mesh.appearance = appearance.finish();
        return {std::move(mesh), nullptr, std::move(nodes_)};
    }

private:
    /// Of a position, a texture coordinate and a normal. Each counts from 1, and is 0 for none.
    using Corner = std::array<std::uint32_t, 3>;
    struct Face {
        std::uint32_t corners, surface;
        std::optional<std::uint32_t> node;
    };

    void read_statement(const std::string& keyword) {
        if (keyword == "v") {
            add_position();
        } else if (keyword == "vt") {
            uvs_.push_back(flipped_uv(attribute(1), attribute(2)));
        } else if (keyword == "vn") {
            normals_.push_back(normalized(Vec3{attribute(1), attribute(2), attribute(3)}).as<float>());
        } else if (keyword == "f") {
            add_face();
        } else if (keyword == "usemtl") {
            surface_ = surface_named(std::string(lines_.name_from(1)));
        } else if (keyword == "o" || keyword == "g") {
            // The groups that follow an object are its children.
            nodes_.push_back({std::string(lines_.name_from(1)), keyword == "g" ? object_ : std::nullopt});
            node_ = static_cast<std::uint32_t>(nodes_.size() - 1);
            if (keyword == "o") object_ = node_;
        } else if (keyword == "mtllib") {
            add_libraries();
        } else if (keyword.find_first_not_of("abcdefghijklmnopqrstuvwxyz_2") != std::string::npos) {
            const std::string fault =
                concat(lines_.place(), ": ", in_quotes(lines_.words()[0]), " is not an OBJ statement");
            // Passing over a damaged vertex would shift every later index.
            const bool is_geometry = keyword.find_first_not_of("vtnf0123456789+-.,;/e") == std::string::npos;
            if (is_geometry) refuse(fault);
            if (strange_line_.empty()) strange_line_ = fault;
        }
    }

    void add_position() {
        const auto words = lines_.words();
        const Vec3 position = lines_.point(1);
        // A fourth number is a weight for curves; six or seven give a colour.
        if (words.size() >= 7) {
            const auto channel = [&](std::size_t i) {
                return i < words.size() ? float(lines_.attribute(words[i])) : 1;
            };
            colours_.resize(positions_.size(), no_colour);
            colours_.push_back({channel(4), channel(5), channel(6), channel(7)});
        }
        positions_.push_back(position);
        if (positions_.size() > input_limits::vertices) check_mesh_size(positions_.size(), 0, lines_.place());
    }

    double attribute(std::size_t word) const {
        return word < lines_.words().size() ? lines_.attribute(lines_.words()[word]) : 0;
    }

    void add_face() {
        const auto corners = lines_.words().subspan(1);
        if (corners.size() > input_limits::face_corners)
            lines_.fail("a face has more than the limit of ", input_limits::face_corners, " corners");
        if (corners.size() < 3) {
            if (!std::exchange(has_short_face_, true))
                folder_.warn(lines_.place() + ": faces of under three corners, as here, are left out");
            return;
        }
        for (std::string_view rest : corners) {
            Corner& corner = corners_.emplace_back();
            for (std::size_t kind = 0; kind < 3; ++kind) {
                const std::string_view word = rest.substr(0, rest.find('/'));
                rest.remove_prefix(std::min(rest.size(), word.size() + 1));
                if (kind == 0 || !word.empty()) corner[kind] = resolve(word, kind);
            }
        }
        faces_.push_back({static_cast<std::uint32_t>(corners.size()), surface_, node_});
        triangles_ += corners.size() - 2;
        if (triangles_ > input_limits::triangles) check_mesh_size(0, triangles_, lines_.place());
    }

    /// Negative indices count back from the latest. Positive ones may run ahead, and are checked at the end.
    std::uint32_t resolve(std::string_view word, std::size_t kind) {
        const auto count = std::array{std::ssize(positions_), std::ssize(uvs_), std::ssize(normals_)}[kind];
        const long long given = lines_.whole(word), index = given < 0 ? count + 1 + given : given;
        if (kind == 0 && index < 1)
            lines_.fail("a face refers to vertex ", given, ", which does not exist; the first is 1");
        if (kind == 0 && index > count && std::cmp_greater(index, furthest_.index))
            furthest_ = {static_cast<std::uint64_t>(index), lines_.place()};
        return static_cast<std::uint32_t>(std::clamp<long long>(index, 0, UINT32_MAX));
    }

    /// Each corner becomes a vertex, since it has a texture coordinate and a normal of its own.
    Mesh assemble() {
        Mesh mesh;
        PolygonSplitter splitter;
        bool dangles = false;
        const auto add = [&](auto& values, const auto& table, std::uint32_t index) {
            dangles |= index > table.size();
            if (index == 0 || index > table.size()) return;
            values.resize(corners_.size());
            values[mesh.positions.size()] = table[index - 1];
        };
        for (const Face& face : faces_) {
            for (const auto& [position, uv, normal] :
                 std::span(corners_).subspan(mesh.positions.size(), face.corners)) {
                add(mesh.uvs, uvs_, uv);
                add(mesh.normals, normals_, normal);
                if (!colours_.empty()) add(mesh.colours, colours_, position);
                mesh.positions.push_back(positions_[position - 1]);
            }
            const auto first = static_cast<std::uint32_t>(mesh.triangles.size());
            splitter.add_last(mesh, face.corners, face.surface);
            if (!face.node) continue;
            Model::Node& node = nodes_[*face.node];
            if (node.triangle_count == 0) node.first_triangle = first;
            node.triangle_count += static_cast<std::uint32_t>(mesh.triangles.size()) - first;
        }
        if (dangles) folder_.warn(source_ + ": some faces refer to texture coordinates or normals that the file lacks");
        return mesh;
    }

    std::uint32_t surface_named(const std::string& name) {
        const auto [entry, added] = surfaces_.try_emplace(name, materials_.size());
        if (added) materials_.push_back({.name = name});
        return entry->second;
    }

    /// The line names one file, which may have spaces in its name, or else several.
    void add_libraries() {
        const auto names = lines_.words().subspan(1);
        if (names.empty()) return;
        const Status whole_line = add_library(std::string(lines_.name_from(1)));
        bool found = static_cast<bool>(whole_line);
        if (!found && names.size() > 1) {
            for (const std::string_view name : names)
                found = static_cast<bool>(add_library(std::string(name))) || found;
        }
        if (!found) folder_.warn(concat(lines_.place(), ": the materials are left out: ", whole_line.error().message));
        lacks_library_ |= !found;
        library_names_ += concat(library_names_.empty() ? "" : " or ", in_quotes(lines_.name_from(1)));
    }

    /// Unless a missing library has had its warning, or the file names none and so promises no looks.
    void warn_of_undefined_material() const {
        if (lacks_library_ || library_names_.empty()) return;
        for (const Face& face : faces_) {
            const std::string& name = materials_[face.surface].name;
            // Blender writes "(null)" for no material.
            if (face.surface == 0 || defined_.contains(face.surface) || name == "(null)") continue;
            folder_.warn(concat(source_, ": the material ", in_quotes(name), " is not in ", library_names_,
                                ", so its faces are left plain"));
            return;
        }
    }

    Status add_library(const std::string& name) {
        if (!libraries_.insert(name).second) return {};
        const auto materials = read_mtl(name, folder_);
        if (!materials) return materials.error();
        for (const ClassicMaterial& material : *materials) {
            const std::uint32_t surface = surface_named(material.name);
            materials_[surface] = material;
            defined_.insert(surface);
        }
        return {};
    }

    std::string_view text_;
    LineReader lines_;
    const std::string& source_;
    const ModelFolder& folder_;

    std::vector<Vec3> positions_;
    std::vector<std::array<float, 4>> colours_;
    std::vector<std::array<float, 2>> uvs_;
    std::vector<Vec3f> normals_;
    std::vector<Corner> corners_;
    std::vector<Face> faces_;
    std::size_t triangles_ = 0;
    std::vector<Model::Node> nodes_;
    std::optional<std::uint32_t> object_, node_;

    std::vector<ClassicMaterial> materials_{{.name = "default"}};
    std::map<std::string, std::uint32_t> surfaces_{{"", 0}};
    std::uint32_t surface_ = 0;
    std::set<std::uint32_t> defined_; ///< The surfaces that some library describes.
    std::set<std::string> libraries_;
    std::string library_names_;
    bool lacks_library_ = false;

    struct {
        std::uint64_t index = 0;
        std::string place;
    } furthest_; ///< The highest vertex that a face has named ahead of its line.
    std::string strange_line_;
    bool has_short_face_ = false;
};

} // namespace

Model read_obj(std::string_view bytes, const std::string& source, const ModelFolder& folder) {
    const std::string text = to_plain_lines(bytes);
    return ObjReader(text, source, folder).read();
}

} // namespace spall
