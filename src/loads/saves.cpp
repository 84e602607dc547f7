// A structure as bytes, and the checks on one that was read.
#include "asset/saved_types.h"
#include "core/text.h"
#include "loads/structure.h"

namespace spall {

SPALL_FIELDS_EXCEPT(StressIsland, (id, pieces, anchored, mass), parent, pose, velocity, angular_velocity);

namespace loads {
namespace {

constexpr Format structure_format{"SPALLSTR", "save of a stress solver", 1};

/// Far above any load that the limits on input allow, and small enough to square.
bool is_modest(const Vec6& load) {
    return std::ranges::all_of(load, [](double component) { return std::abs(component) < 1e100; });
}

Status gather_pieces(Structure& structure) {
    for (std::uint32_t index = 0; index < structure.pieces.size(); ++index) {
        const LoadedPiece& piece = structure.pieces[index];
        if (piece.removed && piece.island == no_island) continue;
        const auto island = structure.islands.find(piece.island);
        if (island == structure.islands.end() || !is_modest(piece.force))
            return Error{concat("piece ", index, " has no island, or a force out of range")};
        island->second.shown.pieces.push_back(index);
    }
    std::size_t anchored = 0;
    for (auto& [id, island] : structure.islands) {
        StressIsland& shown = island.shown;
        if (id == no_island || id > structure.last_id || shown.pieces.empty())
            return Error{concat("island ", id, " is empty, or was never made")};
        SPALL_TRY(first_failure({check_pose(shown.pose), check_velocities(shown.velocity, shown.angular_velocity)}));
        shown.id = id;
        weigh(structure, shown);
        anchored += shown.anchored ? 1 : 0;
        // The next step finds out whether its bonds do hold it together.
        island.may_split = true;
    }
    if (anchored > 1) return Error{"the fixed pieces lie in several islands"};
    if (structure.last_id > UINT32_MAX / 2) return Error{"it has used too many ids"};
    return {};
}

Status gather_bonds(Structure& structure) {
    for (std::uint32_t index = 0; index < structure.bonds.size(); ++index) {
        const LoadedBond& bond = structure.bonds[index];
        const BondPlan& plan = structure.plan->bonds[index];
        const LoadedPiece &a = structure.pieces[plan.a], &b = structure.pieces[plan.b];
        if (!is_modest(bond.load) || !is_modest(bond.trial) || !is_modest({bond.give, bond.bend}) || bond.give < 1)
            return Error{concat("the numbers of bond ", index, " are out of range")};
        if (bond.seam == Seam::gone) continue;
        if (a.island != b.island || a.removed || b.removed)
            return Error{concat("bond ", index, " joins two islands, or a piece that was removed")};
        if (!structure.is_fixed(plan.a) || !structure.is_fixed(plan.b))
            structure.islands.at(a.island).bonds.push_back(index);
    }
    return {};
}

} // namespace

Bytes encode_structure(Structure structure) { return encode(structure_format, structure); }

Result<Structure> decode_structure(std::span<const std::uint8_t> bytes, const Structure& present) {
    Structure saved{present.plan};
    SPALL_TRY(decode(structure_format, bytes, saved));
    if (saved.fingerprint != present.fingerprint || saved.pieces.size() != present.pieces.size() ||
        saved.bonds.size() != present.bonds.size()) {
        return Error{"the save is of another asset"};
    }
    Status status = first_failure({check_vector("gravity", saved.gravity, limits::acceleration), gather_pieces(saved)});
    if (status) status = gather_bonds(saved);
    if (!status) return in_place("the save of a stress solver cannot be read", status.error());
    return saved;
}

} // namespace loads
} // namespace spall
