// Cuts a mesh into bonded pieces.
#pragma once

#include <spall/asset.h>
#include <spall/region.h>
#include <spall/repair.h>
#include <spall/result.h>
#include <spall/tasks.h>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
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
    bricks,   ///< Level courses, in running bond.
    planks,   ///< Boards with staggered ends, along the grain or else along each wall.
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

/// The face of one brick or plank.
struct UnitSize {
    double length = 0.225, height = 0.075;
};

/// Your own shapes, each punched right through a model as one piece.
struct Cutout {
    /// Polygons in the x-y plane of `pose`, convex or not. Where two overlap, the first has it.
    std::vector<std::vector<std::array<double, 2>>> outlines;
    Pose pose;
};

/// Makes pieces small in a zone, by adding cells there.
struct Detail {
    Zone zone;
    int pieces = 100;
};

/// The floors, columns and partitions of `Fill::building`, in metres.
struct BuildingFrame {
    double storey_height = 3;
    double floor_thickness = 0.2;
    double span = 5; ///< The widest gap between columns, and between them and the walls.
    double column_width = 0.4;
    Material material = materials::reinforced_concrete; ///< Partitions are of the walls' material instead.
    double partition_thickness = 0.12;                  ///< 0 leaves each storey one open space.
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
    double thickness = 0; ///< Of sheets and shells; 0 means 0.5% of the model's diagonal, or a building's 0.3.

    /// How fresh faces look. Its image indices refer to the mesh's appearance. By default it suits the material.
    std::optional<Surface> interior;
    double roughness = 0; ///< The greatest height of the bumps on fresh faces.
    int max_hulls = 8;    ///< For each piece. Only a very concave piece gets more than one.

    Repairs* repairs = nullptr;  ///< Filled in, if given.
    TaskSystem* tasks = nullptr; ///< Null cuts on the calling thread.
    /// Called on the calling thread with the share done, from 0 to 1.
    std::function<void(double)> progress;

    std::optional<UnitSize> unit; ///< Of bricks and planks, in place of `pieces`.
    /// What holds the pieces together. By default their own material, but mortar for bricks of brick or stone, and
    /// nails for planks of wood.
    std::optional<Material> bond_material;
    Cutout cutout;
    std::vector<Detail> detail;
    double chips = 0; ///< Of each piece, on average, up to 8: small corners that a knock breaks off.
    BuildingFrame frame;
};

/// Some of a mesh's faces, which have a material and a pattern of their own.
struct MeshPart {
    std::string name; ///< Its pieces are called `NAME/pieceN`.
    std::vector<std::uint32_t> triangles;
    /// With 0 `pieces`, it shares those of the whole by area. Its hierarchy, cut-out, detail and frame are not read.
    FractureDef fracture;
};

/// Each piece is placed, unrotated, at its centre of mass in the mesh's own coordinates.
/// A piece's mesh can be fractured in turn.
Result<Asset> fracture(const Mesh& mesh, const FractureDef& def = {});
/// `def` is for the faces that are in no part. Where two parts overlap, the smaller keeps its shape.
Result<Asset> fracture(const Mesh& mesh, const FractureDef& def, std::span<const MeshPart> parts);

} // namespace spall
