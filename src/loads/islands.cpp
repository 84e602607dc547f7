// Finds the islands that are left when bonds break or pieces go.
#include "core/disjoint_sets.h"
#include "geometry/indexing.h"
#include "geometry/mass_properties.h"
#include "loads/structure.h"

namespace spall::loads {
namespace {

/// The size of the acceleration that its contacts give it.
double acceleration_of(const Structure& structure, const StressIsland& island) {
    if (island.anchored) return 0;
    const auto force = [&](std::uint32_t piece) { return linear_part(structure.pieces[piece].force); };
    return length(sum_of(island.pieces, force)) / island.mass.mass;
}

/// The step's forces are those that held or stopped the whole. A part that comes away needs no more than its share.
void share_forces(Structure& structure, const StressIsland& part, double whole_acceleration) {
    const double acceleration = acceleration_of(structure, part);
    if (acceleration <= whole_acceleration) return;
    for (const std::uint32_t piece : part.pieces) {
        for (double& component : structure.pieces[piece].force) component *= whole_acceleration / acceleration;
    }
}

/// By the pieces' places in the island's list. The fixed ones count as joined.
DisjointSets joined_pieces(Structure& structure, const Island& island) {
    const std::vector<std::uint32_t>& pieces = island.shown.pieces;
    const auto place = [&](std::uint32_t piece) {
        return static_cast<std::uint32_t>(std::ranges::lower_bound(pieces, piece) - pieces.begin());
    };
    DisjointSets sets(pieces.size());
    std::optional<std::uint32_t> anchor;
    for (std::uint32_t i = 0; i < pieces.size(); ++i) {
        if (!structure.is_fixed(pieces[i]) || structure.pieces[pieces[i]].removed) continue;
        sets.join(i, anchor.value_or(i));
        anchor = i;
    }
    for (const std::uint32_t bond : island.bonds) {
        const BondPlan& plan = structure.plan->bonds[bond];
        if (structure.bonds[bond].seam == Seam::intact) sets.join(place(plan.a), place(plan.b));
    }
    return sets;
}

} // namespace

void weigh(const Structure& structure, StressIsland& island) {
    const auto moving = filtered(island.pieces, [&](std::uint32_t piece) { return !structure.is_fixed(piece); });
    island.anchored = moving.size() < island.pieces.size();
    const auto placed = [&](std::uint32_t piece) {
        const BodyType& type = *structure.plan->bodies[piece].type;
        return transformed(type.mass, type.frame_pose(structure.centre(piece)));
    };
    island.mass = moving.empty() ? MassProperties{} : combined(mapped(moving, placed));
}

std::optional<std::vector<std::uint32_t>> split(Structure& structure, std::uint32_t id) {
    Island& island = structure.islands.at(id);
    if (!std::exchange(island.may_split, false)) return std::nullopt;
    const auto is_removed = [&](std::uint32_t piece) { return structure.pieces[piece].removed; };
    DisjointSets sets = joined_pieces(structure, island);
    const SetLabels labels(sets, island.shown.pieces.size());
    if (labels.count == 1 && std::ranges::none_of(island.shown.pieces, is_removed)) return std::nullopt;

    const Island whole = std::move(structure.islands.extract(id).mapped());
    const StressIsland& was = whole.shown;
    const double acceleration = acceleration_of(structure, was);
    const Groups groups = labels.groups();
    std::vector<std::uint32_t> parts;
    for (std::uint32_t group = 0; group < groups.size(); ++group) {
        auto pieces = mapped(groups[group], [&](std::uint32_t place) { return was.pieces[place]; });
        if (is_removed(pieces.front())) {
            structure.pieces[pieces.front()] = {.removed = true};
            continue;
        }
        parts.push_back(++structure.last_id);
        StressIsland& part = structure.islands[parts.back()].shown;
        part = {.id = parts.back(), .parent = id, .pieces = std::move(pieces), .pose = was.pose};
        weigh(structure, part);
        part.angular_velocity = was.angular_velocity;
        part.velocity =
            was.velocity + cross(was.angular_velocity, was.pose.rotation * (part.mass.centre - was.mass.centre));
        for (const std::uint32_t piece : part.pieces) structure.pieces[piece].island = part.id;
        share_forces(structure, part, acceleration);
    }
    for (const std::uint32_t bond : whole.bonds) {
        const BondPlan& plan = structure.plan->bonds[bond];
        const std::uint32_t part = structure.pieces[plan.a].island;
        if (part == structure.pieces[plan.b].island && structure.bonds[bond].seam != Seam::gone) {
            structure.islands.at(part).bonds.push_back(bond);
        } else {
            structure.bonds[bond] = {.seam = Seam::gone};
        }
    }
    return parts;
}

} // namespace spall::loads
