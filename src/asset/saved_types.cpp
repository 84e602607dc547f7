#include "asset/saved_types.h"

#include <algorithm>

namespace spall {

Status check_loaded(Mesh& mesh) {
    const std::size_t count = mesh.positions.size();
    for (const std::size_t size :
         {mesh.normals.size(), mesh.uvs.size(), mesh.second_uvs.size(), mesh.tangents.size(), mesh.colours.size()}) {
        if (size != 0 && size != count) return Error{"its vertex arrays differ in length"};
    }
    for (const Triangle& triangle : mesh.triangles) {
        if (std::ranges::max(triangle.corners) >= count) return Error{"a triangle names a missing vertex"};
    }
    return {};
}

} // namespace spall
