// Finds a model's faces by the names of its materials and nodes.
#pragma once

#include <spall/set_up.h>

#include <string_view>

namespace spall {

/// For each of `parts`, in order. One that matches nothing has no triangles.
std::vector<MeshPart> parts_of(const Model& model, std::span<const PartSetup> parts);

/// Leaves only the faces of the nodes that match, and of their children. The vertices stay, and so does the size.
Model only_nodes(Model model, std::string_view match);

/// Of its nodes and, if asked, of the materials that its faces have.
std::vector<std::string_view> names_in(const Model& model, bool with_materials);

} // namespace spall
