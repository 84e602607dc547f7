#include "io/gltf/gltf_nodes.h"

#include "core/algebra.h"

namespace spall {

Affine from_parts(Vec3 translation, Quat rotation, Vec3 scale) {
    return {to_matrix(rotation) * Mat3::diagonal(scale), translation};
}

Affine local_transform(const Json& node) {
    if (node["matrix"]) return from_columns(node["matrix"].numbers(16).data());
    return from_parts(node["translation"].vector_or({}), node["rotation"].rotation_or({}),
                      node["scale"].vector_or({1, 1, 1}));
}

NodeTree::NodeTree(std::span<const Json> nodes) : parents(nodes.size()) {
    for (std::uint32_t index = 0; index < nodes.size(); ++index) {
        for (const Json& child : nodes[index]["children"].elements()) {
            if (parents[child.index(nodes.size())]) child.fail("node ", child.whole(), " has two parents");
            parents[child.whole()] = index;
        }
    }
    std::vector<std::uint32_t> waiting;
    for (auto index = static_cast<std::uint32_t>(nodes.size()); index-- > 0;) {
        if (!parents[index]) waiting.push_back(index);
    }
    std::vector<bool> reached(nodes.size());
    while (!waiting.empty()) {
        const std::uint32_t index = order.emplace_back(waiting.back());
        waiting.pop_back();
        reached[index] = true;
        for (const Json& child : nodes[index]["children"].elements()) waiting.push_back(std::uint32_t(child.whole()));
    }
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        if (!reached[index]) nodes[index].fail("the nodes form a cycle: this one lies below itself");
    }
}

} // namespace spall
