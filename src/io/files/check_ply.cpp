#include "io/files/format_checks.h"
#include "io/files/line_reader.h"
#include "io/files/mesh_assembly.h"
#include "io/text/words.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace spall {
namespace {

template <class T> double load(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<double>(value);
}

struct Type {
    std::string_view name, other_name;
    std::size_t size;
    double (*load)(const char*);
};
constexpr auto types = std::to_array<Type>({{"char", "int8", 1, load<std::int8_t>},
                                            {"uchar", "uint8", 1, load<std::uint8_t>},
                                            {"short", "int16", 2, load<std::int16_t>},
                                            {"ushort", "uint16", 2, load<std::uint16_t>},
                                            {"int", "int32", 4, load<std::int32_t>},
                                            {"uint", "uint32", 4, load<std::uint32_t>},
                                            {"float", "float32", 4, load<float>},
                                            {"double", "float64", 8, load<double>}});

struct Property {
    std::string name;
    const Type* type = nullptr;
    const Type* length_type = nullptr; ///< Of a list.
};

struct Element {
    std::string name;
    std::uint64_t count = 0;
    std::vector<Property> properties;
};

class PlyChecker {
public:
    PlyChecker(std::string_view bytes, const std::string& source) : bytes_(bytes), source_(source) {}

    std::string check() {
        const std::size_t header_end = bytes_.find("end_header");
        binary_ = header_end != std::string_view::npos &&
                  bytes_.substr(0, header_end).find("format binary") != std::string_view::npos;
        at_ = binary_ ? std::min(bytes_.find('\n', header_end), bytes_.size() - 1) + 1 : bytes_.size();
        const std::string text = to_plain_lines(bytes_.substr(0, at_));
        LineReader lines(text, source_);
        read_header(lines);
        const std::size_t body = at_;
        for (const Element& element : elements_) {
            for (std::uint64_t row = 0; row < element.count && !element.properties.empty(); ++row)
                check_row(lines, element, row);
        }
        if (triangles_ == 0) refuse(source_, ": header: the file has no faces; a cloud of points cannot be fractured");
        return binary_ ? plain_.append(bytes_.substr(body)) : std::move(plain_);
    }

private:
    static const Type* type_named(const LineReader& lines, std::string_view name) {
        for (const Type& type : types) {
            if (type.name == name || type.other_name == name) return &type;
        }
        lines.fail("unknown type ", in_quotes(name));
    }

    void read_header(LineReader& lines) {
        if (!lines.next() || lower_case(lines.words()[0]) != "ply")
            lines.fail("not a PLY file: it does not start with \"ply\"");
        lines.copy_to(plain_);
        for (bool ended = false; !ended;) {
            if (!lines.next()) lines.fail("the file is cut short: it has no \"end_header\"");
            const auto words = lines.words();
            const std::string keyword = lower_case(words[0]);
            ended = keyword == "end_header";
            if (keyword == "format" && words.size() == 3) {
                big_endian_ = words[1] == "binary_big_endian";
                if (!big_endian_ && words[1] != "binary_little_endian" && words[1] != "ascii")
                    lines.fail("unknown format ", in_quotes(words[1]));
            } else if (keyword == "element" && words.size() == 3 && lines.whole(words[2]) >= 0) {
                elements_.push_back({std::string(words[1]), static_cast<std::uint64_t>(lines.whole(words[2])), {}});
                if (words[1] == "vertex") vertices_ = elements_.back().count;
                check_mesh_size(vertices_, words[1] == "face" ? elements_.back().count : 0, lines.place());
            } else if (keyword == "property" && !elements_.empty() &&
                       words.size() == (words.size() > 1 && words[1] == "list" ? 5 : 3)) {
                elements_.back().properties.push_back({std::string(words.back()),
                                                       type_named(lines, words[words.size() - 2]),
                                                       words.size() == 5 ? type_named(lines, words[2]) : nullptr});
            } else if (keyword == "comment" || keyword == "obj_info" || keyword.starts_with('#')) {
                if (words.size() < 3 || words[1] != "TextureFile") continue;
            } else if (!ended) {
                lines.fail(in_quotes(lines.words_from(0)), " is not a line of a PLY header");
            }
            lines.copy_to(plain_);
        }
    }

    void check_row(LineReader& lines, const Element& element, std::uint64_t row) {
        const auto fail = [&](const auto&... parts) {
            refuse(binary_ ? concat(source_, ": byte ", at_) : lines.place(), ": ", element.name, " ", row, " of ",
                   element.count, ": ", parts...);
        };
        if (!binary_ && !lines.next()) fail("the file is cut short");
        std::size_t word = 0;
        const auto next_value = [&](const Type& type) {
            if (!binary_) {
                if (word == lines.words().size()) fail("the line has too few numbers");
                return lines.number(lines.words()[word++]);
            }
            if (type.size > bytes_.size() - at_) fail("the file is cut short");
            std::array<char, 8> raw{};
            bytes_.copy(raw.data(), type.size, at_);
            if (big_endian_) std::reverse(raw.data(), raw.data() + type.size);
            at_ += type.size;
            return type.load(raw.data());
        };
        for (const Property& property : element.properties) {
            const double length = property.length_type != nullptr ? next_value(*property.length_type) : 1;
            if (!(length >= 0 && length <= input_limits::face_corners)) fail("a list cannot have ", length, " entries");
            const bool corners = element.name == "face" && property.name.starts_with("vertex_ind");
            const bool position = element.name == "vertex" && property.name.size() == 1 && property.name[0] >= 'x';
            if (corners && length < 3) fail("a face needs at least 3 corners, not ", length);
            if (corners) triangles_ += static_cast<std::uint64_t>(length) - 2;
            for (int i = 0; i < static_cast<int>(length); ++i) {
                const double value = next_value(*property.type);
                if (position && !std::isfinite(value)) fail("a coordinate is not a finite number");
                if (corners && !(value >= 0 && value < static_cast<double>(vertices_))) {
                    fail("it refers to vertex ", value, ", but the file has ", vertices_);
                }
            }
        }
        if (!binary_) lines.copy_to(plain_);
    }

    std::string_view bytes_;
    const std::string& source_;
    bool binary_ = false, big_endian_ = false;
    std::size_t at_ = 0;
    std::vector<Element> elements_;
    std::uint64_t vertices_ = 0, triangles_ = 0;
    std::string plain_;
};

} // namespace

std::string checked_ply(std::string_view bytes, const std::string& source) { return PlyChecker(bytes, source).check(); }

} // namespace spall
