// In place of the parts of the glTF reader that need a disk, Draco or meshoptimizer.
#include "call.h"

#include "io/gltf/gltf_file.h"
#include "io/gltf/primitive_reader.h"
#include "text/words.h"

namespace spall {
namespace {

[[noreturn]] void refuse_compressed(const Json& where, std::string_view method) {
    where.fail("the web build cannot read ", method, " compression: load the model with three.js, and pass its mesh");
}

} // namespace

ModelFolder::ModelFolder(const std::filesystem::path& /*model*/, LoadOptions options) : options_(std::move(options)) {}

Result<Bytes> ModelFolder::read(std::string_view reference) const {
    return Error{concat("the model refers to another file, ", in_quotes(reference), "; use a GLB")};
}

void ModelFolder::warn(const std::string& message) const { web::warn({&message, 1}); }

PrimitiveTables decode_draco(GltfFile& /*file*/, const Json& primitive) { refuse_compressed(primitive, "Draco"); }

Bytes decode_meshopt(const Json& compression, std::span<const std::uint8_t> /*packed*/) {
    refuse_compressed(compression, "meshopt");
}

} // namespace spall
