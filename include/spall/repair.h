// How a mesh is made into a solid before it is fractured.
#pragma once

#include <cstdint>
#include <string>

namespace spall {

/// What a mesh's surface is taken to enclose.
enum class Fill : std::uint8_t {
    automatic, ///< Parts that nearly enclose a volume become solid, and sheets get a thickness.
    solid,     ///< Every hole is capped. Only flat sheets get a thickness.
    shell,     ///< Every surface is a wall with a thickness.
    building,  ///< The solid is hollowed to walls, and gets floors and columns. The mesh must be in metres, with y up.
};

/// What it took to make a solid of a mesh.
struct Repairs {
    int dropped_triangles = 0; ///< Duplicates, and those with two corners in one place.
    int stitched_vertices = 0;
    int flipped_triangles = 0;
    int non_manifold_edges = 0;
    int capped_holes = 0;
    int thickened_sheets = 0;
    int overlapping_triangles = 0; ///< Trimmed or buried, so that overlaps count once.
    int attached_parts = 0;        ///< Separate parts, bonded to what is nearest.
    bool overlaps_remain = false;  ///< Only if faces cross each other about a million times.
};

/// Such as "capped 3 holes, thickened 1 sheet". Empty if nothing was repaired.
std::string describe(const Repairs& repairs);

} // namespace spall
