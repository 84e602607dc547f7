// Cuts a mesh into bonded pieces.
#pragma once

#include <spall/asset.h>
#include <spall/result.h>
#include <spall/tasks.h>

#include <cstdint>
#include <functional>
#include <optional>

namespace spall {

enum class Pattern : std::uint8_t { uniform, radial, directional, shatter, slice_grid, poisson };

struct FractureDef {
    int pieces = 100; ///< Counts cells. Nearly every cell yields a piece, and some yield several.
    Material material = materials::stone;
    Pattern pattern = Pattern::uniform;
    std::uint64_t seed = 1;
    /// Where the pattern centres. By default, the surface nearest the middle of the model's +z side.
    std::optional<Vec3> impact;
    Vec3 direction{0, 0, -1};
    TaskSystem* tasks = nullptr; ///< Null cuts on the calling thread.
    /// Called on the calling thread with the share done, from 0 to 1.
    std::function<void(double)> progress;
};

/// Each piece is placed, unrotated, at its centre of mass in the mesh's own coordinates.
Result<Asset> fracture(const Mesh& mesh, const FractureDef& def = {});

} // namespace spall
