// In place of Draco and meshoptimizer, in a build with SPALL_MESH_CODECS off.
#include "io/gltf/gltf_file.h"
#include "io/gltf/primitive_reader.h"

namespace spall {

PrimitiveTables decode_draco(GltfFile& /*file*/, const Json& primitive) {
    throw Error{primitive.place() + ": this build cannot read Draco compression", ErrorKind::unavailable};
}

Bytes decode_meshopt(const Json& compression, std::span<const std::uint8_t> /*packed*/) {
    throw Error{compression.place() + ": this build cannot read meshopt compression", ErrorKind::unavailable};
}

} // namespace spall
