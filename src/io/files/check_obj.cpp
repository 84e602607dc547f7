#include "io/files/format_checks.h"
#include "io/files/line_reader.h"
#include "io/files/mesh_assembly.h"
#include "io/text/words.h"

#include <array>
#include <set>

namespace spall {
namespace {

class ObjChecker {
public:
    ObjChecker(std::string_view text, const std::string& source, const ModelFolder& folder)
        : lines_(text, source, '#'), folder_(folder) {}

    CheckedObj check() {
        while (lines_.next()) {
            const std::string keyword = lower_case(lines_.words()[0]);
            if (keyword == "v") {
                add_position();
            } else if (keyword == "vt" || keyword == "vn") {
                add_attribute(keyword == "vn");
            } else if (keyword == "f") {
                add_face();
            } else if (keyword == "usemtl" && lines_.words().size() > 1) {
                lines_.copy_to(faces_);
            } else if (keyword == "mtllib") {
                add_libraries();
            } else if (keyword.find_first_not_of("abcdefghijklmnopqrstuvwxyz_2") != std::string::npos) {
                lines_.fail(in_quotes(lines_.words()[0]), " is not an OBJ statement");
            }
        }
        for (std::size_t kind = 0; kind < 3; ++kind) {
            if (furthest_[kind].index <= counts_[kind]) continue;
            refuse(furthest_[kind].place, ": a face refers to ", kind_names[kind], " ", furthest_[kind].index,
                   ", but the file has ", counts_[kind]);
        }
        if (triangles_ == 0) lines_.fail("the file ends without any face");
        const std::string header = library_.empty() ? "" : concat("mtllib ", CheckedObj::library_name, "\n");
        return {concat(header, "o model\n", vertices_, faces_), std::move(library_)};
    }

private:
    static constexpr std::array<std::string_view, 3> kind_names{"vertex", "texture coordinate", "normal"};

    void add_position() {
        lines_.check_numbers(1, 3);
        const auto words = lines_.words();
        // A fourth number is a weight for curves; six or seven give a colour.
        vertices_ += 'v';
        for (const std::string_view word : words.subspan(1, words.size() >= 7 ? 6 : 3)) add_number(word);
        vertices_ += '\n';
        if (++counts_[0] > static_cast<long long>(input_limits::vertices))
            check_mesh_size(counts_[0], 0, lines_.place());
    }

    /// A broken normal or UV is no reason to lose the model.
    void add_attribute(bool normal) {
        const auto words = lines_.words();
        vertices_ += normal ? "vn" : "vt";
        for (std::size_t i = 1; i <= (normal ? 3 : 2); ++i) {
            const bool usable = i < words.size() && words[i].find_first_of("nN#") == std::string_view::npos;
            if (usable) lines_.number(words[i]);
            add_number(usable ? words[i] : "0");
        }
        vertices_ += '\n';
        ++counts_[normal ? 2 : 1];
    }

    /// assimp does not count ".5" as a number.
    void add_number(std::string_view word) {
        vertices_ += word.starts_with('-') ? " -" : " ";
        if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
        vertices_.append(word.starts_with('.') ? "0" : "").append(word);
    }

    void add_face() {
        const auto corners = lines_.words().subspan(1);
        if (corners.size() < 3) lines_.fail("a face needs at least 3 corners, not ", corners.size());
        if (corners.size() > input_limits::face_corners) {
            lines_.fail("a face has more than the limit of ", input_limits::face_corners, " corners");
        }
        faces_ += 'f';
        for (std::string_view corner : corners) {
            faces_ += ' ';
            while (corner.size() > 1 && corner.ends_with('/')) corner.remove_suffix(1);
            for (std::size_t kind = 0; !corner.empty(); ++kind) {
                const std::string_view word = kind < 2 ? corner.substr(0, corner.find('/')) : corner;
                corner.remove_prefix(std::min(corner.size(), word.size() + 1));
                if (kind > 0) faces_ += '/';
                if (kind != 1 || !word.empty()) faces_ += std::to_string(resolve(word, kind));
            }
        }
        faces_ += '\n';
        triangles_ += corners.size() - 2;
        if (triangles_ > input_limits::triangles) check_mesh_size(0, triangles_, lines_.place());
    }

    /// Negative indices count back from the latest. Positive ones may run ahead, and are checked at the end.
    long long resolve(std::string_view word, std::size_t kind) {
        const long long given = lines_.whole(word), index = given < 0 ? counts_[kind] + 1 + given : given;
        if (index < 1)
            lines_.fail("a face refers to ", kind_names[kind], " ", given, ", which does not exist; the first is 1");
        if (index > std::max(counts_[kind], furthest_[kind].index)) furthest_[kind] = {index, lines_.place()};
        return index;
    }

    /// The line names one file, which may have spaces in its name, or else several.
    void add_libraries() {
        const auto names = lines_.words().subspan(1);
        if (names.empty()) return;
        const Status whole_line = add_library(lines_.words_from(1));
        bool found = static_cast<bool>(whole_line);
        if (!found && names.size() > 1) {
            for (const std::string_view name : names) found = static_cast<bool>(add_library(name)) || found;
        }
        if (!found) folder_.warn(concat(lines_.place(), ": the materials are left out: ", whole_line.error().message));
    }

    Status add_library(std::string_view name) {
        if (!libraries_.emplace(name).second) return {};
        const auto bytes = folder_.read(unquoted(name));
        if (!bytes) return bytes.error();
        const std::string text = to_plain_lines(as_text(*bytes));
        for (LineReader lines(text, std::string(name), '#'); lines.next();) {
            const auto words = lines.words();
            const std::string keyword = lower_case(words[0]);
            if (words.size() < 2) continue;
            if (keyword == "newmtl") {
                lines.copy_to(library_);
            } else if (keyword == "map_kd" || keyword == "norm") {
                library_ += concat(keyword == "norm" ? "norm " : "map_Kd ", unquoted(lines.words_from(1)), "\n");
            } else if (keyword == "kd" || keyword == "ns" || keyword == "d") {
                if (words[1].find_first_not_of("0123456789+-.,eE") != std::string_view::npos) continue;
                lines.check_numbers(1, 1);
                library_ += keyword == "kd" ? "Kd" : (keyword == "ns" ? "Ns" : "d");
                for (std::size_t i = 1; i <= (keyword == "kd" ? 3 : 1); ++i) {
                    library_ += concat(" ", lines.number(words[std::min(i, words.size() - 1)]));
                }
                library_ += '\n';
            }
        }
        return {};
    }

    static std::string_view unquoted(std::string_view name) {
        return name.size() > 2 && name.starts_with('"') && name.ends_with('"') ? name.substr(1, name.size() - 2) : name;
    }

    struct Reference {
        long long index = 0;
        std::string place;
    };

    LineReader lines_;
    const ModelFolder& folder_;
    std::string vertices_, faces_, library_;
    std::set<std::string, std::less<>> libraries_;
    std::array<long long, 3> counts_{};
    std::array<Reference, 3> furthest_;
    std::size_t triangles_ = 0;
};

} // namespace

CheckedObj checked_obj(std::string_view bytes, const std::string& source, const ModelFolder& folder) {
    const std::string text = to_plain_lines(bytes);
    return ObjChecker(text, source, folder).check();
}

} // namespace spall
