#include "gpu/catalogue.h"

#include <utility>

namespace spall::gpu {

Word RangePool::take(Word count) {
    const auto fit = free_.lower_bound(count);
    if (count == 0 || fit == free_.end()) return std::exchange(end_, end_ + count);
    const auto [length, first] = *fit;
    free_.erase(fit);
    give_back(first + count, length - count);
    return first;
}

void RangePool::give_back(Word first, Word count) {
    if (count > 0) free_.emplace(count, first);
}

void RangePool::shrink_to(Word end) {
    std::erase_if(free_, [&](const auto& run) { return run.second >= end; });
    end_ = end;
}

void Catalogue::shrink_to(const Extent& extent) {
    bodies_.resize(extent.bodies);
    part_pool_.shrink_to(extent.parts);
    geometry_pool_.shrink_to(extent.geometry);
    ties_.resize(extent.ties);
    std::erase_if(free_ties_, [&](Word index) { return index >= extent.ties; });
}

Catalogue::Placement Catalogue::add_body(const BodySetup& body) {
    const Slot slot = body.slot;
    const auto& shape = body.shape;
    bouncy_ = bouncy_ || body.restitution > 0;
    SharedShape& shared = shapes_[shape.get()];
    Placement placement;
    if (shared.users++ == 0) {
        shared.shape = shape;
        shared.packed = std::make_shared<PackedShape>(pack_shape(*shape));
        shared.first_geometry = geometry_pool_.take(Word(shared.packed->geometry.size()));
        placement.geometry = shared.packed->geometry;
    }
    placement.parts = shared.packed->parts;
    placement.first_geometry = shared.first_geometry;
    placement.first_part = part_pool_.take(Word(placement.parts.size()));
    if (slot >= bodies_.size()) bodies_.resize(std::size_t{slot} + 1);
    bodies_[slot] = {shape.get(), placement.first_part, body.filter};
    return placement;
}

void Catalogue::remove_body(Slot slot) {
    const BodyEntry entry = std::exchange(bodies_[slot], {});
    SharedShape& shared = shapes_.at(entry.shape);
    part_pool_.give_back(entry.first_part, Word(shared.packed->parts.size()));
    if (--shared.users > 0) return;
    geometry_pool_.give_back(shared.first_geometry, Word(shared.packed->geometry.size()));
    shapes_.erase(entry.shape);
}

std::pair<Word, Word> Catalogue::set_filter(Slot slot, CollisionFilter filter) {
    bodies_[slot].filter = filter;
    return {bodies_[slot].first_part, Word(shapes_.at(bodies_[slot].shape).packed->parts.size())};
}

Word Catalogue::add_tie(const TieEntry& tie) {
    if (free_ties_.empty()) {
        free_ties_.push_back(Word(ties_.size()));
        ties_.emplace_back();
    }
    const Word index = free_ties_.back();
    free_ties_.pop_back();
    ties_[index] = tie;
    std::vector<Word>& indices = tie.joint ? joint_indices_ : bond_indices_;
    if (tie.slot >= indices.size()) indices.resize(std::size_t{tie.slot} + 1);
    bond_count_ += tie.joint ? 0 : 1;
    jointed_ = jointed_ || tie.joint;
    return indices[tie.slot] = index;
}

void Catalogue::remove_tie(Word index) {
    const TieEntry tie = std::exchange(ties_[index], {});
    bond_count_ -= tie.joint ? 0 : 1;
    free_ties_.push_back(index);
}

Population Catalogue::population() const {
    return {Word(bodies_.size()), part_pool_.end(), Word(ties_.size()), bond_count_ > 0, jointed_, bouncy_};
}

std::vector<std::array<Word, 2>> Catalogue::graph() const {
    const std::size_t ranges = graph_ranges(Word(bodies_.size()));
    std::vector<std::array<Word, 2>> graph(ranges);
    const auto for_each_end = [&](const auto& visit) {
        for (Word index = 0; index < ties_.size(); ++index) {
            const TieEntry& tie = ties_[index];
            if (tie.slot == no_slot) continue;
            visit(tie.a, 2 * index, tie.b);
            if (tie.b != no_slot) visit(tie.b, 2 * index + 1, tie.a);
        }
    };
    for_each_end([&](Slot body, Word, Slot) { ++graph[body][1]; });
    auto end = Word(ranges);
    for (auto& range : graph) {
        const Word first = std::exchange(end, end + range[1]);
        range = {first, first};
    }
    graph.resize(end);
    for_each_end([&](Slot body, Word item, Slot other) { graph[graph[body][1]++] = {item, other}; });
    return graph;
}

} // namespace spall::gpu
