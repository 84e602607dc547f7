// A cheap damage rule for designers to tune. It needs no world.
#pragma once

#include <spall/asset.h>

#include <memory>
#include <span>
#include <vector>

namespace spall {

/// A hit adds its strength to the stress in the struck piece's bonds. It then spreads breadth-first along bonds,
/// multiplied at each step by `propagation` and by `decay`. In a world, a hit's strength is its impulse in N·s.
struct IntegrityDef {
    double propagation = 0.3;
    double decay = 0.9;
    double threshold = 500; ///< A bond breaks once its stress is past this times (1 - brittleness).
    double least = 1;       ///< A hit spreads no further once it is weaker than this.
};

/// Bonds and pieces are given by their indices in the asset.
struct IntegrityDamage {
    std::vector<std::uint32_t> broken_bonds;
    /// Groups of pieces that lost their last path to a fixed piece or, where there was none, came away from the rest.
    std::vector<std::vector<std::uint32_t>> fallen;
    double spare = 0; ///< If the struck piece lost all its bonds, how much of the hit that did not take.
};

/// The damage to one instance of an asset. Copies are independent.
class IntegrityGraph {
public:
    static Result<IntegrityGraph> create(const Asset& asset, const IntegrityDef& def = {});
    IntegrityGraph(const IntegrityGraph& other);
    IntegrityGraph(IntegrityGraph&&) noexcept;
    IntegrityGraph& operator=(IntegrityGraph other) noexcept;
    ~IntegrityGraph();

    Result<IntegrityDamage> hit(std::uint32_t piece, double strength);
    Result<IntegrityDamage> break_bonds(std::span<const std::uint32_t> bonds);

    /// By bond, the share of its threshold that it has gathered; unlimited once it is broken.
    std::span<const double> wear() const;

private:
    struct Impl;
    explicit IntegrityGraph(std::unique_ptr<Impl> impl);
    std::unique_ptr<Impl> impl_;

    friend void transfer(class Archive& archive, std::shared_ptr<IntegrityGraph>& graph);
};

} // namespace spall
