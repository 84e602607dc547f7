// Reads one glTF primitive, however it is stored.
#pragma once

#include "io/files/mesh_assembly.h"
#include "io/gltf/gltf_file.h"

namespace spall {

/// A primitive's accessors, by attribute name. Its indices go by the name "indices".
using PrimitiveTables = std::map<std::string, Table, std::less<>>;

/// What a primitive's KHR_draco_mesh_compression holds.
PrimitiveTables decode_draco(GltfFile& file, const Json& primitive);

/// The morph weights and the joint matrices of the node that shows a primitive.
struct PrimitivePose {
    std::vector<double> weights;
    std::vector<Affine> joints;
};

/// Points and lines give an empty mesh. A primitive with no material gets the surface after the last one.
Mesh read_primitive(GltfFile& file, const Json& primitive, const PrimitivePose& pose = {});

} // namespace spall
