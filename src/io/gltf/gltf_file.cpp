#include "io/gltf/gltf_file.h"

#include "text/base64.h"
#include "text/words.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace spall {
namespace {

static_assert(std::endian::native == std::endian::little, "glTF's binary data is copied as it lies");

std::string percent_decoded(std::string_view uri) {
    std::string text;
    for (std::size_t at = 0; at < uri.size(); ++at) {
        unsigned code = 0;
        const char* digits = uri.data() + at + 1;
        const bool escape =
            uri[at] == '%' && at + 2 < uri.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
        text += escape ? static_cast<char>(code) : uri[at];
        at += escape ? 2 : 0;
    }
    return text;
}

template <class Stored> void copy_rows(const std::uint8_t* bytes, std::size_t stride, Table& table) {
    for (std::size_t row = 0, rows = table.rows(); row < rows; ++row) {
        for (std::size_t i = 0; i < table.width; ++i) {
            table.values[row * table.width + i] = read_unaligned<Stored>(bytes + row * stride + i * sizeof(Stored));
        }
    }
}

} // namespace

GltfFile::GltfFile(std::span<const std::uint8_t> bytes, const std::string& source, const ModelFolder& folder)
    : folder_(folder), document_(split_container(bytes, source), source) {
    if (!root().is(JsonKind::object) || !root()["asset"]) root().fail("not a glTF file: it has no \"asset\"");
    const Json version = root()["asset"]["version"];
    if (!version.text().starts_with("2"))
        version.fail("glTF ", in_quotes(version.text()), " is not supported, only 2.0");
    for (const Json& extension : root()["extensionsRequired"].elements()) {
        // Whatever concerns only materials, textures or lights passes through or does not matter.
        static constexpr auto understood = std::to_array<std::string_view>(
            {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression",
             "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_visibility", "KHR_materials_",
             "KHR_texture_", "EXT_texture_", "KHR_lights_", "EXT_lights_"});
        const auto covers = [&](std::string_view start) { return extension.text().starts_with(start); };
        if (std::none_of(understood.begin(), understood.end(), covers)) {
            extension.fail("the required extension ", in_quotes(extension.text()), " is not supported");
        }
    }
}

std::string_view GltfFile::split_container(std::span<const std::uint8_t> bytes, const std::string& source) {
    if (!as_text(bytes).starts_with("glTF")) return as_text(bytes);
    constexpr std::size_t header = 12, chunk_header = 8;
    if (bytes.size() < header) refuse(source, ": byte ", bytes.size(), ": the file is cut short, within its header");
    const auto word = [&](std::size_t at) { return read_unaligned<std::uint32_t>(bytes.data() + at); };
    if (word(4) != 2) refuse(source, ": byte 4: GLB version ", word(4), " is not supported, only 2");
    if (word(8) > bytes.size()) {
        refuse(source, ": byte ", bytes.size(), ": the file is cut short; its header promises ", word(8), " bytes");
    }
    std::optional<std::string_view> json;
    for (std::size_t at = header; at + chunk_header <= word(8); at += chunk_header + word(at)) {
        if (word(at) > word(8) - at - chunk_header) {
            refuse(source, ": byte ", at, ": a chunk of ", word(at), " bytes runs past the end of the file");
        }
        const auto chunk = bytes.subspan(at + chunk_header, word(at));
        if (word(at + 4) == gltf::json_chunk && !json) json = as_text(chunk);
        if (word(at + 4) == gltf::binary_chunk && !binary_chunk_) binary_chunk_ = chunk;
    }
    if (!json) refuse(source, ": byte ", header, ": the GLB has no JSON chunk");
    return *json;
}

Result<Bytes> GltfFile::read_uri(const Json& uri) const {
    const std::string_view text = uri.text();
    if (text.starts_with("data:")) {
        const std::size_t comma = text.find(',');
        if (comma == std::string_view::npos || !text.substr(0, comma).ends_with(";base64")) {
            return Error{"a data URI must be in base64"};
        }
        return from_base64(text.substr(comma + 1));
    }
    // Some exporters write a file's name as it is, percent signs included.
    auto bytes = folder_.read(percent_decoded(text));
    if (bytes || text.find('%') == std::string_view::npos) return bytes;
    auto as_written = folder_.read(text);
    return as_written ? std::move(as_written) : std::move(bytes);
}

std::span<const std::uint8_t> GltfFile::buffer_range(const Json& view) {
    const Json buffer = root()["buffers"].at(view["buffer"]);
    const std::size_t index = view["buffer"].whole();
    std::span<const std::uint8_t> bytes;
    if (const Json uri = buffer["uri"]) {
        if (!buffers_.contains(index)) buffers_[index] = value_of(read_uri(uri), uri.place());
        bytes = buffers_[index];
    } else if (index == 0 && binary_chunk_) {
        bytes = *binary_chunk_;
    } else {
        buffer.fail("has no \"uri\", and no binary chunk stands for it");
    }
    const std::uint64_t offset = view["byteOffset"].whole_or(0), length = view["byteLength"].whole();
    if (offset > bytes.size() || length > bytes.size() - offset) {
        view.fail(length, " bytes from ", offset, " run past the end of buffers[", index, "], which has ", bytes.size(),
                  buffer["uri"].text_or("data:").starts_with("data:") ? "" : " in " + in_quotes(buffer["uri"].text()));
    }
    return bytes.subspan(offset, length);
}

std::span<const std::uint8_t> GltfFile::view(const Json& index) {
    const Json view = root()["bufferViews"].at(index);
    Json compression = view["extensions"]["EXT_meshopt_compression"];
    if (!compression) compression = view["extensions"]["KHR_meshopt_compression"];
    if (!compression) return buffer_range(view);
    Bytes& bytes = decompressed_views_[index.whole()];
    if (bytes.empty()) {
        decompressed_bytes_ +=
            compression["count"].whole(1, input_limits::vertices) * compression["byteStride"].whole(1, 256);
        if (decompressed_bytes_ > input_limits::file_bytes) compression.fail("unpacks to more than the limit of 1 GiB");
        bytes = decode_meshopt(compression, buffer_range(compression));
    }
    return bytes;
}

void GltfFile::read_rows(const Json& holder, std::uint64_t component_type, std::size_t rows, Table& table) {
    struct Format {
        std::size_t size;
        void (*copy)(const std::uint8_t*, std::size_t, Table&);
    };
    static constexpr std::array<Format, 7> formats{{{1, copy_rows<std::int8_t>},
                                                    {1, copy_rows<std::uint8_t>},
                                                    {2, copy_rows<std::int16_t>},
                                                    {2, copy_rows<std::uint16_t>},
                                                    {4, copy_rows<std::int32_t>},
                                                    {4, copy_rows<std::uint32_t>},
                                                    {4, copy_rows<float>}}};
    if (component_type < gltf::int8 || component_type > gltf::float32)
        holder.fail("unknown componentType ", component_type);
    const Format& format = formats[component_type - gltf::int8];
    const auto bytes = view(holder["bufferView"]);
    const std::uint64_t row_size = format.size * table.width;
    const std::uint64_t offset = holder["byteOffset"].whole_or(0, 0, input_limits::file_bytes);
    const std::uint64_t stride =
        std::max(row_size, root()["bufferViews"].at(holder["bufferView"])["byteStride"].whole_or(0, 0, 256));
    if (rows > 0 && offset + (rows - 1) * stride + row_size > bytes.size()) {
        holder.fail(rows, " elements run past the end of their buffer view, which has ", bytes.size(), " bytes");
    }
    table.values.resize(rows * table.width);
    if (rows > 0) format.copy(bytes.data() + offset, stride, table);
}

Table GltfFile::accessor(const Json& index) {
    static constexpr auto types = std::to_array<std::string_view>({"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"});
    const Json accessor = root()["accessors"].at(index);
    const std::size_t rows = accessor["count"].whole(0, input_limits::vertices);
    const std::uint64_t component_type = accessor["componentType"].whole();
    Table table{std::array<std::size_t, 5>{1, 2, 3, 4, 16}[accessor["type"].choice("type", types)], {}};
    const Json sparse = accessor["sparse"];
    if (accessor["bufferView"]) {
        read_rows(accessor, component_type, rows, table);
    } else if (rows * table.width > input_limits::vertices) {
        accessor.fail("has no \"bufferView\", and more than the limit of ", input_limits::vertices, " zeros");
    }
    table.values.resize(rows * table.width);
    if (sparse) {
        const std::size_t count = sparse["count"].whole(0, rows);
        Table places{1, {}}, changes{table.width, {}};
        read_rows(sparse["indices"], sparse["indices"]["componentType"].whole(gltf::uint8, gltf::uint32), count,
                  places);
        read_rows(sparse["values"], component_type, count, changes);
        for (std::size_t i = 0; i < count; ++i) {
            const double row = places.values[i];
            if (row < 0 || row >= static_cast<double>(rows)) sparse.fail("the index ", row, " is out of range");
            std::copy_n(&changes.values[i * table.width], table.width,
                        &table.values[static_cast<std::size_t>(row) * table.width]);
        }
    }
    normalise(accessor, table);
    return table;
}

void GltfFile::normalise(const Json& accessor, Table& table) {
    if (!accessor["normalized"].boolean_or(false)) return;
    const std::uint64_t type = accessor["componentType"].whole(gltf::int8, gltf::uint16);
    const double full = std::array{127.0, 255.0, 32767.0, 65535.0}[type - gltf::int8];
    for (double& value : table.values) value = std::max(value / full, -1.0);
}

} // namespace spall
