#include <spall/integrity.h>

#include "asset/bond_graph.h"
#include "asset/checks.h"
#include "core/text.h"

#include <algorithm>

namespace spall {
namespace {

Result<double> brittleness_of(const Asset& asset, const Bond& bond) {
    if (const Status status = check_bond(asset, bond); !status) return status.error();
    double brittleness = 0;
    for (const std::uint32_t end : {bond.a, bond.b}) {
        const Piece& piece = asset.pieces[end];
        const std::uint32_t material = bond.material.value_or(piece.material);
        if (material >= asset.materials.size())
            return Error{concat("piece ", end, " names a material that is missing")};
        const double value = asset.materials[material].brittleness;
        if (const Status status = check_range("brittleness", value, 0, 1); !status) return status.error();
        // As under loads, a fixed piece never limits a bond.
        if (!piece.fixed) brittleness = std::max(brittleness, value);
    }
    return brittleness;
}

} // namespace

struct IntegrityGraph::Impl {
    IntegrityDef def;
    BondGraph graph;
    std::vector<double> threshold, wear;
    std::vector<std::uint32_t> depth; ///< By piece, 1 more than its distance from the hit; 0 between hits.
    PartSearch search;

    /// Returns the bonds that it wore through.
    std::vector<std::uint32_t> spread(std::uint32_t piece, double strength) {
        std::vector<std::uint32_t> reached{piece}, worn_through;
        depth[piece] = 1;
        for (std::size_t next = 0; next < reached.size() && strength >= def.least && strength > 0;
             strength *= def.propagation * def.decay) {
            for (const std::size_t ring_end = reached.size(); next < ring_end; ++next) {
                const std::uint32_t from = reached[next];
                graph.for_each_link(from, [&](std::uint32_t bond, std::uint32_t to) {
                    // Each bond is loaded once: from its end nearer the hit, or else from its lower end.
                    const bool done = depth[to] != 0 && std::pair(depth[to], to) < std::pair(depth[from], from);
                    if (!graph.intact(bond) || done) return;
                    wear[bond] += strength / threshold[bond];
                    if (wear[bond] > 1) worn_through.push_back(bond);
                    if (depth[to] == 0) {
                        depth[to] = depth[from] + 1;
                        reached.push_back(to);
                    }
                });
            }
        }
        for (const std::uint32_t node : reached) depth[node] = 0;
        return worn_through;
    }

    IntegrityDamage cut(std::span<const std::uint32_t> bonds) {
        IntegrityDamage damage;
        for (const std::uint32_t bond : bonds) {
            if (!graph.intact(bond)) continue;
            graph.cut(bond);
            wear[bond] = unlimited;
            damage.broken_bonds.push_back(bond);
        }
        std::sort(damage.broken_bonds.begin(), damage.broken_bonds.end());
        damage.fallen = search.parts_set_free(graph, damage.broken_bonds);
        return damage;
    }
};

IntegrityGraph::IntegrityGraph(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
IntegrityGraph::IntegrityGraph(const IntegrityGraph& other) : impl_(std::make_unique<Impl>(*other.impl_)) {}
IntegrityGraph::IntegrityGraph(IntegrityGraph&&) noexcept = default;
IntegrityGraph::~IntegrityGraph() = default;

IntegrityGraph& IntegrityGraph::operator=(IntegrityGraph other) noexcept {
    impl_.swap(other.impl_);
    return *this;
}

Result<IntegrityGraph> IntegrityGraph::create(const Asset& asset, const IntegrityDef& def) {
    const Status status = first_failure(
        {check_range("propagation", def.propagation, 0, 1), check_range("decay", def.decay, 0, 1),
         check_positive("threshold", def.threshold, limits::load), check_range("least", def.least, 0, limits::load),
         check_range("the number of bonds", double(asset.bonds.size()), 0, double(limits::bonds))});
    if (!status) return in_place("integrity", status.error());
    auto impl = std::make_unique<Impl>();
    impl->def = def;
    impl->depth.resize(asset.pieces.size());
    impl->wear.resize(asset.bonds.size());
    for (std::uint32_t i = 0; i < asset.pieces.size(); ++i) impl->graph.set_anchor(i, asset.pieces[i].fixed);
    for (std::uint32_t i = 0; i < asset.bonds.size(); ++i) {
        const Result<double> brittleness = brittleness_of(asset, asset.bonds[i]);
        if (!brittleness) return in_place(concat("bond ", i), brittleness.error());
        impl->graph.add(i, asset.bonds[i].a, asset.bonds[i].b);
        impl->threshold.push_back(def.threshold * (1 - *brittleness));
    }
    return IntegrityGraph(std::move(impl));
}

Result<IntegrityDamage> IntegrityGraph::hit(std::uint32_t piece, double strength) {
    if (piece >= impl_->depth.size()) return Error{concat("there is no piece ", piece)};
    if (const Status status = check_range("strength", strength, 0, limits::load); !status) return status.error();
    std::optional<double> needed;
    impl_->graph.for_each_link(piece, [&](std::uint32_t bond, std::uint32_t /*other*/) {
        if (!impl_->graph.intact(bond)) return;
        needed = std::max(needed.value_or(0), (1 - impl_->wear[bond]) * impl_->threshold[bond]);
    });
    IntegrityDamage damage = impl_->cut(impl_->spread(piece, strength));
    if (needed && !damage.broken_bonds.empty()) damage.spare = std::max(0.0, strength - *needed);
    return damage;
}

Result<IntegrityDamage> IntegrityGraph::break_bonds(std::span<const std::uint32_t> bonds) {
    for (const std::uint32_t bond : bonds) {
        if (bond >= impl_->wear.size()) return Error{concat("there is no bond ", bond)};
    }
    return impl_->cut(bonds);
}

std::span<const double> IntegrityGraph::wear() const { return impl_->wear; }

} // namespace spall
