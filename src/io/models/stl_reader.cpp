// STL, as text or binary. Its normals are those of its facets, and are often zero or wrong, so they are not read.
#include "core/algebra.h"
#include "io/files/line_reader.h"
#include "io/files/mesh_assembly.h"
#include "io/models/model_readers.h"
#include "io/models/polygons.h"
#include "text/words.h"

namespace spall {
namespace {

constexpr std::size_t title_size = 80, stl_header_size = 84, facet_size = 50;

std::uint32_t facet_count(std::string_view bytes) { return read_unaligned<std::uint32_t>(&bytes[title_size]); }

/// The title cannot tell: many binary files start with "solid" too.
bool is_text(std::string_view bytes) {
    if (bytes.size() >= stl_header_size &&
        bytes.size() == stl_header_size + facet_size * std::uint64_t{facet_count(bytes)})
        return false;
    const std::string start = lower_case(to_plain_lines(bytes.substr(0, 512)));
    return start.find('\0') == std::string::npos &&
           (start.find("solid") != std::string::npos || start.find("facet") != std::string::npos);
}

Mesh read_binary(std::string_view bytes, const std::string& source) {
    if (bytes.size() < stl_header_size) {
        refuse(source, ": byte ", bytes.size(),
               ": not an STL file: it neither starts with \"solid\" nor has a binary header");
    }
    const std::uint64_t held = (bytes.size() - stl_header_size) / facet_size;
    // A program that streams its facets may never come back to count them.
    const bool uncounted = facet_count(bytes) == 0 && bytes.size() == stl_header_size + held * facet_size;
    const std::uint64_t count = uncounted ? held : facet_count(bytes);
    if (count > held) {
        refuse(source, ": byte ", bytes.size(), ": the file is cut short or is not an STL file: its header promises ",
               count, " triangles, and it holds ", held);
    }
    if (count == 0) refuse(source, ": byte ", title_size, ": the file has no triangles");
    check_mesh_size(0, count, concat(source, ": byte ", title_size));
    Mesh mesh;
    for (std::uint32_t facet = 0; facet < count; ++facet) {
        const std::size_t at = stl_header_size + facet * facet_size;
        for (const Vec3f corner : read_unaligned<std::array<Vec3f, 3>>(&bytes[at + sizeof(Vec3f)])) {
            if (!is_finite(corner))
                refuse(source, ": byte ", at, ": triangle ", facet, " has a corner that is not a finite number");
            mesh.positions.push_back(corner.as<double>());
        }
        mesh.triangles.push_back({{3 * facet, 3 * facet + 1, 3 * facet + 2}});
    }
    return mesh;
}

class TextStl {
public:
    TextStl(std::string_view text, const std::string& source) : lines_(text, source, '#') {}

    Mesh read(const ModelFolder& folder) {
        while (lines_.next()) {
            for (std::size_t word = 0; word < lines_.words().size();) word = read_statement(word);
        }
        if (in_facet_) lines_.fail("the file is cut short, within a facet");
        if (mesh_.triangles.empty()) lines_.fail("the file has no triangles");
        if (in_solid_) folder.warn(lines_.place() + ": the file ends without \"endsolid\", so it may be cut short");
        return std::move(mesh_);
    }

private:
    /// Returns the word after it: some programs put a whole facet on one line.
    std::size_t read_statement(std::size_t first) {
        const std::string keyword = lower_case(lines_.words()[first]);
        if (keyword == "vertex" && in_facet_) {
            mesh_.positions.push_back(lines_.point(first + 1));
            if (++corners_ > input_limits::face_corners)
                lines_.fail("a facet has more than the limit of ", input_limits::face_corners, " corners");
        } else if (keyword == "facet" && !in_facet_) {
            in_facet_ = in_solid_ = true;
            corners_ = 0;
        } else if (keyword == "endfacet" && in_facet_) {
            if (corners_ < 3) lines_.fail("a facet needs 3 vertices, not ", corners_);
            splitter_.add_last(mesh_, corners_, 0);
            if (mesh_.triangles.size() > input_limits::triangles)
                check_mesh_size(0, mesh_.triangles.size(), lines_.place());
            in_facet_ = false;
        } else if ((keyword.starts_with("solid") || keyword.starts_with("end")) && !in_facet_) {
            in_solid_ = keyword.starts_with("solid");
        } else if (keyword != "outer" && keyword != "endloop" && keyword != "color" && keyword != "normal") {
            lines_.fail("unexpected ", in_quotes(lines_.words()[first]),
                        in_facet_ ? " within a facet" : " outside a facet");
        }
        const auto words = lines_.words();
        const auto starts_statement = [&](std::size_t at) {
            const std::string word = lower_case(words[at]);
            if (in_facet_) return word == "vertex" || word == "endfacet";
            // A solid's name may hold any word.
            return word == "endsolid" ||
                   (word == "facet" && at + 1 < words.size() && lower_case(words[at + 1]) == "normal");
        };
        std::size_t next = first + 1;
        while (next < words.size() && !starts_statement(next)) ++next;
        return next;
    }

    LineReader lines_;
    Mesh mesh_;
    PolygonSplitter splitter_;
    std::size_t corners_ = 0;
    bool in_facet_ = false, in_solid_ = false;
};

} // namespace

Model read_stl(std::string_view bytes, const std::string& source, const ModelFolder& folder) {
    Mesh mesh{.appearance = std::make_shared<const Appearance>(Appearance{{{.name = "default"}}})};
    append_part(mesh, is_text(bytes) ? TextStl(to_plain_lines(bytes), source).read(folder) : read_binary(bytes, source),
                {}, source);
    return {std::move(mesh)};
}

} // namespace spall
