#include "damage/crack_layout.h"

#include "core/disjoint_sets.h"
#include "core/elementary.h"
#include "core/random.h"
#include "damage/blow_rule.h"
#include "fracture/splinters.h"

#include <numbers>

namespace spall::damage {
namespace {

constexpr double sample_count = 1600;
constexpr int layout_count = 16;

/// A point of the solid. Each stands for the same mass.
struct Sample {
    Vec3 point;
    Slot piece = 0;
    double density = 0; ///< Of the cells' centres.
};
using Centres = std::vector<Sample>;

std::vector<Sample> sample_solid(const Target& target, const StruckSolid& solid, double mass, Random& random) {
    std::vector<Sample> samples;
    for (const Slot piece : solid.pieces) {
        const BodyType& type = target.type(piece);
        const Pose& pose = solid.poses[solid.index_of(piece)];
        const Mesh& mesh = *type.mesh;
        for (auto left = std::size_t(sample_count * type.mass.mass / mass + random.uniform()); left > 0; --left) {
            const auto [a, b, c] = mesh.triangles[random.below(std::uint32_t(mesh.triangles.size()))].corners;
            const Vec3 face = (mesh.positions[a] + mesh.positions[b] + mesh.positions[c]) / 3.0;
            samples.push_back({pose * ((face - type.mass.centre) * portable::cbrt(random.uniform())), piece});
        }
    }
    return samples;
}

Centres draw_centres(std::vector<Sample> samples, int count, Random& random) {
    Centres centres;
    for (; count > 0 && !samples.empty(); --count) {
        double left = random.uniform(0, sum_of(samples, &Sample::density));
        auto drawn = samples.begin();
        for (; drawn + 1 != samples.end() && left >= drawn->density; ++drawn) left -= drawn->density;
        centres.push_back(std::exchange(*drawn, samples.back()));
        samples.pop_back();
    }
    return centres;
}

std::size_t cell_at(const Centres& centres, Vec3 point) {
    const auto distance = [&](const Sample& centre) { return length_squared(centre.point - point); };
    return std::size_t(std::ranges::min_element(centres, {}, distance) - centres.begin());
}

double largest_share(const Centres& centres, std::span<const Sample> samples) {
    std::vector<double> shares(centres.size());
    for (const Sample& sample : samples) shares[cell_at(centres, sample.point)] += 1 / double(samples.size());
    return std::ranges::max(shares);
}

/// Returns the mass of the largest clump that the cracks leave. One that must break again counts as `heaviest`.
double follow_cells(const Target& target, const StruckSolid& solid, const Centres& centres, double heaviest,
                    const Mat3& squash, CrackLayout& layout) {
    const std::span<const Slot> pieces = solid.pieces;
    const auto mass_of = [&](Slot piece) { return target.type(piece).mass.mass; };
    // Halving a lighter one would miss by more than leaving it does.
    const auto is_coarse = [&](Slot piece) { return mass_of(piece) > std::numbers::sqrt2 * heaviest; };
    const auto index_of = [&](Slot piece) { return Slot(solid.index_of(piece)); };
    const auto cells = mapped(solid.poses, [&](const Pose& pose) { return cell_at(centres, squash * pose.position); });
    DisjointSets clumps(Slot(pieces.size()));
    for (const Slot bond : solid.bonds) {
        if (!target.bond_graph().intact(bond)) continue;
        const auto [a, b] = target.bond_graph().ends(bond);
        if (cells[index_of(a)] == cells[index_of(b)] && !is_coarse(a) && !is_coarse(b)) {
            clumps.join(index_of(a), index_of(b));
        } else {
            layout.bonds.push_back(bond);
        }
    }
    std::vector<double> masses(pieces.size());
    for (const Slot piece : pieces) {
        masses[clumps.root(index_of(piece))] += is_coarse(piece) ? heaviest : mass_of(piece);
        if (is_coarse(piece))
            layout.coarse_pieces.emplace_back(piece,
                                              std::max(2, int(std::ranges::count(centres, piece, &Sample::piece))));
    }
    return std::ranges::max(masses);
}

} // namespace

CrackLayout lay_out_cracks(const Target& target, const StruckSolid& solid, const Bounds& bounds, Vec3 impact,
                           int count) {
    // A lone piece holds every cell, whatever the layout, and loose shards land by the thousand.
    if (solid.pieces.size() == 1) return {.coarse_pieces = {{solid.pieces.front(), count}}};
    const double mass = sum_of(solid.pieces, [&](Slot piece) { return target.type(piece).mass.mass; });
    Random random(hash_real(solid.pieces.size(), impact));
    std::vector<Sample> samples = sample_solid(target, solid, mass, random);
    // As the `radial` pattern has it, in a pane the spokes and rings of `shatter`, or in wood `splinter`.
    const double core = 0.06 * length(extent(bounds));
    const Vec3 grain = solid.poses.front().rotation * target.type(solid.pieces.front()).grain;
    const Mat3 squash = Mat3::identity() - outer(grain, grain) * (1 - 1 / splinter_stretch);
    for (Sample& sample : samples) {
        const double distance = core + length(sample.point - impact);
        sample.density = grain != Vec3{} ? 1 : 1 / (is_pane(bounds) ? distance : distance * square(distance));
        sample.point = squash * sample.point;
    }
    const auto layouts = tabulated(layout_count, [&](int) { return draw_centres(samples, count, random); });
    const double heaviest =
        mass * sum_of(layouts, [&](const Centres& centres) { return largest_share(centres, samples); }) / layout_count;

    // The step has cracked it in places already, and that is part of the same blow. So the layout is taken which, with
    // those cracks, comes nearest to the largest piece that the cells alone give on average.
    CrackLayout best;
    double least_error = unlimited;
    for (const Centres& centres : layouts) {
        CrackLayout layout;
        const double error = std::abs(follow_cells(target, solid, centres, heaviest, squash, layout) - heaviest);
        if (error >= least_error) continue;
        least_error = error;
        best = std::move(layout);
    }
    return best;
}

} // namespace spall::damage
