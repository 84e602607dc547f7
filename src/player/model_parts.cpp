#include "player/model_parts.h"

#include "core/lists.h"
#include "core/text.h"
#include "text/words.h"

namespace spall {
namespace {

bool matches_wildcards(std::string_view pattern, std::string_view name) {
    const std::string wanted = lower_case(pattern), text = lower_case(name);
    // Only the latest star ever needs to take more.
    std::size_t at = 0, star = std::string::npos, taken = 0;
    for (std::size_t i = 0; i < text.size();) {
        if (at < wanted.size() && wanted[at] == '*') {
            star = at++;
            taken = i;
        } else if (at < wanted.size() && (wanted[at] == '?' || wanted[at] == text[i])) {
            ++at;
            ++i;
        } else if (star != std::string::npos) {
            at = star + 1;
            i = ++taken;
        } else {
            return false;
        }
    }
    return wanted.find_first_not_of('*', at) == std::string::npos;
}

/// For each node, whether it or one above it matches.
std::vector<bool> matching_nodes(const Model& model, std::string_view match) {
    const std::size_t count = model.nodes.size();
    std::vector<std::vector<std::size_t>> children(count);
    std::vector<std::size_t> pending;
    for (std::size_t node = 0; node < count; ++node) {
        if (const auto parent = model.nodes[node].parent; parent && *parent < count) children[*parent].push_back(node);
        if (matches_wildcards(match, model.nodes[node].name)) pending.push_back(node);
    }
    std::vector<bool> found(count);
    while (!pending.empty()) {
        const std::size_t node = pending.back();
        pending.pop_back();
        if (!found[node]) pending.insert(pending.end(), children[node].begin(), children[node].end());
        found[node] = true;
    }
    return found;
}

auto triangles_of(const Model& model, const Model::Node& node) {
    const std::size_t count = model.mesh.triangles.size(), first = std::min<std::size_t>(node.first_triangle, count);
    return std::views::iota(first, std::min(first + node.triangle_count, count));
}

std::span<const Surface> surfaces_of(const Model& model) {
    return model.mesh.appearance ? std::span(model.mesh.appearance->surfaces) : std::span<const Surface>{};
}

} // namespace

std::vector<MeshPart> parts_of(const Model& model, std::span<const PartSetup> parts) {
    const std::vector<Triangle>& triangles = model.mesh.triangles;
    std::vector<bool> is_taken(triangles.size());
    return mapped(parts, [&](const PartSetup& setup) {
        MeshPart part{setup.match, {}, setup.fracture};
        std::erase_if(part.name, [](char letter) { return letter == '*' || letter == '?'; });
        if (part.name.empty()) part.name = "part";
        const auto surfaces = mapped(
            surfaces_of(model), [&](const Surface& surface) { return matches_wildcards(setup.match, surface.name); });
        const std::vector<bool> nodes = matching_nodes(model, setup.match);
        std::vector<bool> in_node(triangles.size());
        for (std::size_t node = 0; node < nodes.size(); ++node) {
            if (!nodes[node]) continue;
            for (const std::size_t triangle : triangles_of(model, model.nodes[node])) in_node[triangle] = true;
        }
        for (std::uint32_t i = 0; i < triangles.size(); ++i) {
            const bool by_material = triangles[i].surface < surfaces.size() && surfaces[triangles[i].surface];
            if (is_taken[i] || !(by_material || in_node[i])) continue;
            is_taken[i] = true;
            part.triangles.push_back(i);
        }
        return part;
    });
}

Model only_nodes(Model model, std::string_view match) {
    const std::vector<bool> kept = matching_nodes(model, match);
    std::vector<Triangle> triangles;
    for (std::size_t index = 0; index < kept.size(); ++index) {
        Model::Node& node = model.nodes[index];
        const std::size_t first = triangles.size();
        for (const std::size_t triangle : triangles_of(model, kept[index] ? node : Model::Node{}))
            triangles.push_back(model.mesh.triangles[triangle]);
        node.first_triangle = static_cast<std::uint32_t>(first);
        node.triangle_count = static_cast<std::uint32_t>(triangles.size() - first);
    }
    model.mesh.triangles = std::move(triangles);
    return model;
}

std::vector<std::string_view> names_in(const Model& model, bool with_materials) {
    std::vector<std::string_view> names;
    for (const Model::Node& node : model.nodes) names.push_back(node.name);
    const std::span<const Surface> surfaces = with_materials ? surfaces_of(model) : std::span<const Surface>{};
    std::vector<bool> is_used(surfaces.size());
    for (const Triangle& triangle : model.mesh.triangles) {
        if (triangle.surface >= surfaces.size() || is_used[triangle.surface]) continue;
        is_used[triangle.surface] = true;
        names.push_back(surfaces[triangle.surface].name);
    }
    sort_unique(names);
    std::erase(names, "");
    return names;
}

} // namespace spall
