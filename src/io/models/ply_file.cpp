#include "io/models/ply_file.h"

#include "io/files/mesh_assembly.h"
#include "text/limits.h"
#include "text/words.h"

#include <algorithm>

namespace spall {
namespace {

template <class T> double load_as(const char* bytes) { return static_cast<double>(read_unaligned<T>(bytes)); }

constexpr auto ply_types = std::to_array<PlyFile::Type>({{"char", "int8", 1, load_as<std::int8_t>, 255},
                                                         {"uchar", "uint8", 1, load_as<std::uint8_t>, 255},
                                                         {"short", "int16", 2, load_as<std::int16_t>, 32767},
                                                         {"ushort", "uint16", 2, load_as<std::uint16_t>, 65535},
                                                         {"int", "int32", 4, load_as<std::int32_t>, 255},
                                                         {"uint", "uint32", 4, load_as<std::uint32_t>, 255},
                                                         {"long", "int64", 8, load_as<std::int64_t>, 255},
                                                         {"ulong", "uint64", 8, load_as<std::uint64_t>, 255},
                                                         {"float", "float32", 4, load_as<float>, 1},
                                                         {"double", "float64", 8, load_as<double>, 1}});

const PlyFile::Type* type_named(const LineReader& lines, std::string_view word) {
    const std::string name = lower_case(word);
    for (const PlyFile::Type& type : ply_types) {
        if (type.name == name || type.other_name == name) return &type;
    }
    lines.fail("unknown type ", in_quotes(word));
}

/// Where the body starts, if it is binary.
std::size_t binary_start(std::string_view bytes) {
    const std::size_t last_line = bytes.find("end_header");
    if (last_line == std::string_view::npos || last_line == 0) return std::string_view::npos;
    const std::string header = to_plain_lines(bytes.substr(0, last_line));
    bool binary = false;
    for (LineReader lines(header, ""); lines.next();) {
        if (lower_case(lines.words()[0]) == "format") binary = lines.words_from(1).starts_with("binary");
    }
    if (!binary) return std::string_view::npos;
    const std::size_t end = std::min(bytes.find_first_of("\r\n", last_line), bytes.size() - 1);
    // After a header in CR alone, as Rhino writes it, a line feed is the body's first byte.
    return end + (bytes.substr(end).starts_with("\r\n") && bytes[last_line - 1] != '\r' ? 2 : 1);
}

} // namespace

const PlyFile::Property* PlyFile::Element::find(std::initializer_list<std::string_view> names) const {
    for (const Property& property : properties) {
        if (std::ranges::count(names, property.name) > 0) return &property;
    }
    return nullptr;
}

PlyFile::PlyFile(std::string_view bytes, const std::string& source)
    : bytes_(bytes), source_(source), at_(binary_start(bytes)), binary_(at_ != std::string_view::npos),
      text_(to_plain_lines(bytes.substr(0, at_))), lines_(text_, source) {
    read_header();
}

void PlyFile::read_header() {
    if (!lines_.next() || lower_case(lines_.words()[0]) != "ply")
        lines_.fail("not a PLY file: it does not start with \"ply\"");
    // Any other line is a comment, whether or not it says so.
    for (std::string keyword; keyword != "end_header";) {
        if (!lines_.next()) lines_.fail("the file is cut short: it has no \"end_header\"");
        const auto words = lines_.words();
        const auto expect = [&](bool holds) {
            if (!holds) lines_.fail(in_quotes(lines_.words_from(0)), " is not a line of a PLY header");
        };
        keyword = lower_case(words[0]);
        if (keyword == "format") {
            expect(words.size() >= 2);
            big_endian_ = words[1] == "binary_big_endian";
            if (!big_endian_ && words[1] != "binary_little_endian" && lower_case(words[1]) != "ascii")
                lines_.fail("unknown format ", in_quotes(words[1]));
        } else if (keyword == "element") {
            expect(words.size() >= 3 && lines_.whole(words[2]) >= 0);
            const Element& added = elements.emplace_back(
                Element{lower_case(words[1]), static_cast<std::uint64_t>(lines_.whole(words[2]))});
            check_mesh_size(added.name == "vertex" ? added.count : 0, added.name == "face" ? added.count : 0,
                            lines_.place());
        } else if (keyword == "property") {
            const std::size_t name = words.size() > 1 && lower_case(words[1]) == "list" ? 4 : 2;
            expect(!elements.empty() && words.size() > name);
            elements.back().properties.push_back({lower_case(words[name]), type_named(lines_, words[name - 1]),
                                                  name == 4 ? type_named(lines_, words[2]) : nullptr});
        } else if (keyword == "comment" && words.size() > 2 && lower_case(words[1]) == "texturefile") {
            textures.emplace_back(lines_.name_from(2));
        }
    }
}

std::string PlyFile::place() const {
    return concat(binary_ ? concat(source_, ": byte ", at_) : lines_.place(), ": ", element_->name, " ", row_, " of ",
                  element_->count);
}

double PlyFile::next_value(const Type& type) {
    if (!binary_) {
        if (word_ == lines_.words().size()) fail("the line has too few numbers");
        return lines_.attribute(lines_.words()[word_++]);
    }
    if (type.size > bytes_.size() - at_) fail("the file is cut short");
    std::array<char, 8> raw{};
    bytes_.copy(raw.data(), type.size, at_);
    if (big_endian_) std::reverse(raw.data(), raw.data() + type.size);
    at_ += type.size;
    return type.load(raw.data());
}

void PlyFile::read_row(Element& element, std::uint64_t row) {
    element_ = &element;
    row_ = row;
    word_ = 0;
    if (!binary_ && !lines_.next()) fail("the file is cut short");
    for (Property& property : element.properties) {
        property.values.clear();
        // Some programs write nothing at all for an empty list.
        if (!binary_ && property.length_type != nullptr && word_ == lines_.words().size()) continue;
        const double length = property.length_type != nullptr ? next_value(*property.length_type) : 1;
        // A single strip may hold the whole model.
        if (!(length >= 0 && length <= 4 * input_limits::triangles)) fail("a list cannot have ", length, " entries");
        for (int i = 0; i < static_cast<int>(length); ++i) property.values.push_back(next_value(*property.type));
    }
}

} // namespace spall
