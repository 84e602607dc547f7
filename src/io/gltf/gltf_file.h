// A glTF or GLB file's JSON, and the checked way to its binary data. Faults are thrown; see bad_input.h.
#pragma once

#include "io/files/files.h"
#include "text/json_reader.h"

#include <map>
#include <span>

namespace spall {

namespace gltf {
inline constexpr std::uint32_t magic = 0x46546C67, json_chunk = 0x4E4F534A, binary_chunk = 0x004E4942;
enum ComponentType : std::uint16_t { int8 = 5120, uint8, int16, uint16, uint32 = 5125, float32 };
enum Target : std::uint16_t { other = 0, vertices = 34962, indices };
} // namespace gltf

/// An accessor's contents, row after row.
struct Table {
    std::size_t width = 0;
    std::vector<double> values;

    std::size_t rows() const { return values.size() / width; }
    Vec3 vector(std::size_t row) const {
        return {values[row * width], values[row * width + 1], values[row * width + 2]};
    }
};

class GltfFile {
public:
    /// `bytes` and `folder` must outlive this.
    GltfFile(std::span<const std::uint8_t> bytes, const std::string& source, const ModelFolder& folder);

    Json root() const { return document_.root(); }
    const ModelFolder& folder() const { return folder_; }

    /// What a data URI holds, or the file that another names.
    Result<Bytes> read_uri(const Json& uri) const;
    /// The bytes of the buffer view that `index` gives, decompressed.
    std::span<const std::uint8_t> view(const Json& index);
    /// The accessor that `index` gives, as real numbers.
    Table accessor(const Json& index);
    /// Turns stored integers into the fractions that they stand for, if `accessor` says that they do.
    static void normalise(const Json& accessor, Table& table);

private:
    std::string_view split_container(std::span<const std::uint8_t> bytes, const std::string& source);
    std::span<const std::uint8_t> buffer_range(const Json& view);
    void read_rows(const Json& holder, std::uint64_t component_type, std::size_t rows, Table& table);

    const ModelFolder& folder_;
    std::optional<std::span<const std::uint8_t>> binary_chunk_;
    JsonDocument document_;
    std::map<std::size_t, Bytes> buffers_, decompressed_views_;
    std::size_t decompressed_bytes_ = 0;
};

/// What a buffer view's meshopt compression holds. The caller has checked that its size is within the limits.
std::vector<std::uint8_t> decode_meshopt(const Json& compression, std::span<const std::uint8_t> packed);

} // namespace spall
