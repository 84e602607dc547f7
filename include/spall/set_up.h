// Turns a model, as it was read, into an asset of the wanted size and materials. See docs/set-up.md.
#pragma once

#include <spall/fracture.h>
#include <spall/scene.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace spall {

struct PartSetup {
    /// The name of a material or a node of the source, in any case. `*` stands for any text, and `?` for one letter.
    std::string match;
    FractureDef fracture; ///< As in MeshPart.
};

struct ModelSetup {
    std::optional<double> size; ///< Of the longest side, in metres.
    /// Without it, a fractured model keeps its own materials and any other is stone.
    std::optional<Material> material;
    /// Its points are in the file's coordinates. Its lengths and zones are in metres of the sized model.
    FractureDef fracture;
    std::vector<PartSetup> parts; ///< A face belongs to the first that matches it.
};

/// For a part: the pattern that suits the material, a pane's thickness for glass, and a share of the model's pieces.
FractureDef suited_to(const Material& material);

/// Scales about the file's origin. A model that is already fractured is not cut again. A building is fixed at its
/// base, and each of its bonds is made as strong as its weight needs.
Result<std::shared_ptr<const Asset>> make_asset(const Model& model, const ModelSetup& setup);

} // namespace spall
