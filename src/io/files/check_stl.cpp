#include "io/files/format_checks.h"
#include "io/files/line_reader.h"
#include "io/files/mesh_assembly.h"
#include "io/text/words.h"

#include <cstring>

namespace spall {
namespace {

constexpr std::size_t title_size = 80, header_size = 84, facet_size = 50;

std::uint32_t facet_count(std::string_view bytes) {
    std::uint32_t count = 0;
    std::memcpy(&count, bytes.data() + title_size, sizeof count);
    return count;
}

/// The title cannot tell: many binary files start with "solid" too.
bool is_text(std::string_view bytes) {
    if (bytes.size() >= header_size && bytes.size() == header_size + facet_size * std::uint64_t{facet_count(bytes)})
        return false;
    const std::string start = lower_case(to_utf8(bytes.substr(0, 512)));
    return start.find('\0') == std::string::npos && start.find("solid") != std::string::npos;
}

std::string checked_binary(std::string_view bytes, const std::string& source) {
    if (bytes.size() < header_size) {
        refuse(source, ": byte ", bytes.size(),
               ": not an STL file: it neither starts with \"solid\" nor has a binary header");
    }
    const std::uint64_t count = facet_count(bytes), held = (bytes.size() - header_size) / facet_size;
    if (count > held) {
        refuse(source, ": byte ", bytes.size(), ": the file is cut short or is not an STL file: its header promises ",
               count, " triangles, and it holds ", held);
    }
    if (count == 0) refuse(source, ": byte ", title_size, ": the file has no triangles");
    check_mesh_size(0, count, concat(source, ": byte ", title_size));
    std::string plain(bytes.substr(0, header_size + facet_size * count));
    plain.replace(0, title_size, title_size, ' ');
    for (std::size_t facet = 0, at = header_size; facet < count; ++facet, at += facet_size) {
        std::array<float, 9> corners{};
        std::memcpy(corners.data(), &plain[at + 12], sizeof corners);
        for (const float coordinate : corners) {
            if (!std::isfinite(coordinate))
                refuse(source, ": byte ", at, ": triangle ", facet, " has a corner that is not a finite number");
        }
        // Writers disagree on what the last two bytes mean, and most leave anything there.
        plain[at + facet_size - 2] = plain[at + facet_size - 1] = 0;
    }
    return plain;
}

/// Text becomes binary, the one spelling that leaves assimp no doubt.
std::string checked_text(std::string_view bytes, const std::string& source) {
    const std::string text = to_plain_lines(bytes);
    LineReader lines(text, source, '#');
    std::string plain(header_size, ' ');
    std::vector<float> facet;
    std::uint32_t count = 0;
    bool in_facet = false, in_solid = false;
    while (lines.next()) {
        const std::string keyword = lower_case(lines.words()[0]);
        if (keyword == "vertex" && in_facet) {
            lines.check_numbers(1, 3);
            for (const auto word : lines.words().subspan(1, 3)) facet.push_back(static_cast<float>(lines.number(word)));
        } else if (keyword == "facet" && !in_facet) {
            in_facet = in_solid = true;
            facet.assign(3, 0);
        } else if (keyword == "endfacet" && in_facet) {
            if (facet.size() != 12) lines.fail("a facet needs 3 vertices, not ", facet.size() / 3 - 1);
            plain.append(reinterpret_cast<const char*>(facet.data()), facet_size - 2).append(2, '\0');
            in_facet = false;
            if (++count > input_limits::triangles) check_mesh_size(0, count, lines.place());
        } else if ((keyword.starts_with("solid") || keyword.starts_with("end")) && !in_facet) {
            in_solid = keyword.starts_with("solid");
        } else if (keyword != "outer" && keyword != "endloop" && keyword != "color") {
            lines.fail("unexpected ", in_quotes(lines.words()[0]), in_facet ? " within a facet" : " outside a facet");
        }
    }
    if (in_solid) lines.fail("the file is cut short: it ends without \"endsolid\"");
    if (count == 0) lines.fail("the file has no triangles");
    std::memcpy(&plain[title_size], &count, sizeof count);
    return plain;
}

} // namespace

std::string checked_stl(std::string_view bytes, const std::string& source) {
    return is_text(bytes) ? checked_text(bytes, source) : checked_binary(bytes, source);
}

} // namespace spall
