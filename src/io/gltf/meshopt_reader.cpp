#include "io/gltf/gltf_file.h"

#include "text/words.h"

#include <meshoptimizer.h>

namespace spall {

std::vector<std::uint8_t> decode_meshopt(const Json& compression, std::span<const std::uint8_t> packed) {
    static constexpr auto modes = std::to_array<std::string_view>({"ATTRIBUTES", "TRIANGLES", "INDICES"});
    const std::size_t mode = compression["mode"].choice("mode", modes);
    const std::size_t count = compression["count"].whole(), stride = compression["byteStride"].whole();
    const bool fits = mode == 0 ? stride % 4 == 0 : (stride == 2 || stride == 4) && (mode == 2 || count % 3 == 0);
    if (!fits) compression.fail("\"byteStride\" or \"count\" does not suit the mode");
    std::vector<std::uint8_t> bytes(count * stride);
    using Decode = int (*)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);
    const std::array<Decode, 3> decode{meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer,
                                       meshopt_decodeIndexSequence};
    if (decode[mode](bytes.data(), count, stride, packed.data(), packed.size()) != 0) {
        compression.fail("the meshopt data is damaged, or of a newer version than this build reads");
    }
    const std::string_view filter = compression["filter"].text_or("NONE");
    if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
        meshopt_decodeFilterOct(bytes.data(), count, stride);
    } else if (filter == "QUATERNION" && stride == 8) {
        meshopt_decodeFilterQuat(bytes.data(), count, stride);
    } else if (filter == "EXPONENTIAL" && stride % 4 == 0) {
        meshopt_decodeFilterExp(bytes.data(), count, stride);
#if MESHOPTIMIZER_VERSION >= 1000
    } else if (filter == "COLOR" && (stride == 4 || stride == 8)) {
        meshopt_decodeFilterColor(bytes.data(), count, stride);
#endif
    } else if (filter != "NONE") {
        compression["filter"].fail("the filter ", in_quotes(filter), " is not supported with a stride of ", stride);
    }
    return bytes;
}

} // namespace spall
