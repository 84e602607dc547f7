// The stages of `fracture` before and after the cut, in their order.
#pragma once

#include "fracture/fragments.h"
#include "fracture/portions.h"

#include <spall/fracture.h>
#include <spall/tasks.h>

namespace spall {

/// The unit direction of the grain that the pieces get, or zero.
Vec3 grain_of(const Solid& solid, const FractureDef& def);

/// `tree` holds the solid's faces.
CellLayout lay_out_cells(const Solid& solid, const TriangleTree& tree, const FractureDef& def);

inline bool is_coursed(const FractureDef& def) {
    return (def.pattern == Pattern::bricks || def.pattern == Pattern::planks) && !def.slice && def.seeds.empty();
}
/// In place of `lay_out_cells`, where the def `is_coursed`. It has units for the seeds of `detail`, which are to
/// follow.
Result<CellLayout> lay_courses(const Solid& solid, const TriangleTree& tree, const FractureDef& def,
                               std::span<const Vec3> detail);

/// For each portion, in its solid's coordinates.
std::vector<std::vector<Vec3>> detail_seeds(const Division& division, const FractureDef& def);

/// One portion's share of the pieces.
struct CutPortion {
    Cut cut;
    Partition partition;
    std::uint32_t first_piece = 0;
    /// A point of its solid lies at `offset + point * scale` in the frame that all portions share.
    Vec3 offset;
    double scale = 1;
    Vec3 way_out; ///< As in Portion.
};

/// One for each pair of pieces that share walls, in the solid's coordinates.
std::vector<Bond> bond_across_walls(const Cut& cut, const Partition& partition);

/// One for each pair of pieces of different portions whose faces lie against each other, in the shared frame.
std::vector<Bond> bond_across_portions(std::span<const CutPortion> portions);

/// Bonds each separate part to what is nearest, until all pieces are connected. Returns how many parts it joined on.
int attach_loose_parts(std::span<const CutPortion> portions, std::vector<Bond>& bonds);

/// One to `max_hulls` hulls for each piece, in the solid's coordinates. No two pieces' hulls overlap.
std::vector<std::vector<Hull>> make_hulls(const Cut& cut, const Partition& partition, int max_hulls, TaskSystem* tasks);

/// What lies behind a plane. It has no points if that has no volume.
Hull trimmed(const Hull& hull, Vec3 normal, double offset);

/// Trims the hulls of different portions' pieces until they do not overlap. Each is in its piece's frame.
void separate_portions(const Asset& asset, std::span<const CutPortion> portions, std::vector<std::vector<Hull>>& hulls);

/// Refines each wall between two pieces and moves its inner points by up to `height`, in the solid's units. Both pieces
/// use the same wall, so they still fit. The bumps flatten towards a wall's rim and the solid's `surface`.
void roughen(Cut& cut, const Partition& partition, const TriangleTree& surface, double height, std::uint64_t seed);

/// Adds the chips of one piece to the asset and to `hulls`, which are each in their piece's frame.
void chip_piece(Asset& asset, std::vector<std::vector<Hull>>& hulls, std::uint32_t piece, const FractureDef& def);

/// Adds its chunks to each piece's name, as in "chunk2/chunk0/", and gives each level's seams a material.
void group_into_chunks(Asset& asset, const Hierarchy& hierarchy);

} // namespace spall
