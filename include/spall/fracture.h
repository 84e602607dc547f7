// Cuts a mesh into bonded pieces.
#pragma once

#include <spall/asset.h>
#include <spall/repair.h>
#include <spall/result.h>
#include <spall/tasks.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace spall {

enum class Pattern : std::uint8_t {
    uniform,
    radial,      ///< Small near the hit, larger far away.
    directional, ///< Stretched along the hit.
    shatter,     ///< Spokes and rings through a pane's thickness.
    slice_grid,
    poisson,  ///< Blue noise: pieces of even size.
    splinter, ///< Long slivers along the grain.
};

struct SlicePlane {
    Vec3 point;
    Vec3 normal{0, 1, 0};
};

/// Groups pieces into chunks, and those into smaller chunks. The seams between chunks are weaker than the bonds
/// within them, so a model first breaks into chunks, which break again when hit harder.
struct Hierarchy {
    int depth = 0;              ///< Levels of chunks above the pieces.
    int branching = 4;          ///< Into how many a chunk breaks.
    double smallest_chunk = 0;  ///< A chunk whose longest side is shorter breaks straight into pieces.
    double seam_strength = 0.5; ///< Of each level's seams, as a share of the next finer level's.
};

/// Points and lengths are in the mesh's own coordinates.
struct FractureDef {
    int pieces = 100; ///< Counts cells, up to a million. Nearly every cell yields a piece, and some yield several.
    Material material = materials::stone;
    Pattern pattern = Pattern::uniform;
    std::uint64_t seed = 1;
    /// Where the pattern centres. By default, the surface nearest the middle of the model's +z side.
    std::optional<Vec3> impact;
    Vec3 direction{0, 0, -1};
    /// Given to every piece. Splinters run along it, or without it along the model's longest side.
    Vec3 grain;
    std::vector<Vec3> seeds;         ///< Your own cell centres, in place of `pattern` and `pieces`.
    std::optional<SlicePlane> slice; ///< One flat cut, in place of any seeds.
    Hierarchy hierarchy;

    Fill fill = Fill::automatic;
    double thickness = 0; ///< Of sheets and shells; 0 means 0.5% of the model's diagonal.

    /// How fresh faces look. Its image indices refer to the mesh's appearance. By default it suits the material.
    std::optional<Surface> interior;
    double roughness = 0; ///< The greatest height of the bumps on fresh faces.
    int max_hulls = 8;    ///< For each piece. Only a very concave piece gets more than one.

    Repairs* repairs = nullptr;  ///< Filled in, if given.
    TaskSystem* tasks = nullptr; ///< Null cuts on the calling thread.
    /// Called on the calling thread with the share done, from 0 to 1.
    std::function<void(double)> progress;
};

/// Each piece is placed, unrotated, at its centre of mass in the mesh's own coordinates.
/// A piece's mesh can be fractured in turn.
Result<Asset> fracture(const Mesh& mesh, const FractureDef& def = {});

} // namespace spall
