// The tree of a glTF's nodes. Faults are thrown; see bad_input.h.
#pragma once

#include "io/files/mesh_assembly.h"
#include "text/json_reader.h"

namespace spall {

Affine from_parts(Vec3 translation, Quat rotation, Vec3 scale);
Affine local_transform(const Json& node);

struct NodeTree {
    /// Refuses a node with two parents, and a cycle.
    explicit NodeTree(std::span<const Json> nodes);

    std::vector<std::optional<std::uint32_t>> parents;
    std::vector<std::uint32_t> order; ///< Each comes after its parent.
};

} // namespace spall
