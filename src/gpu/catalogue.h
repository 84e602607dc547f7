// The host's account of what lies where in the buffers: shapes, parts, bonds and joints.
#pragma once

#include "gpu/records.h"
#include "gpu/work_space.h"

#include <map>

namespace spall::gpu {

/// Gives out runs of indices. A run that comes back serves the next request that it is long enough for.
class RangePool {
public:
    Word take(Word count);
    void give_back(Word first, Word count);
    void shrink_to(Word end);
    Word end() const { return end_; }

private:
    std::multimap<Word, Word> free_; ///< First index by length.
    Word end_ = 0;
};

class Catalogue {
public:
    /// What a new body adds to the buffers. `geometry` is empty if another body has the same shape.
    struct Placement {
        Word first_part = 0, first_geometry = 0;
        std::span<const Part> parts;
        std::span<const GeometryEntry> geometry;
    };
    struct Extent {
        Word bodies, parts, geometry, ties;
    };
    /// Bonds and joints share one buffer.
    struct TieEntry {
        Slot slot = no_slot;
        Slot a = 0, b = 0;
        bool joint = false;
        float break_force = 0, break_torque = 0;
    };

    Placement add_body(const BodySetup& body);
    void remove_body(Slot slot);
    Word add_tie(const TieEntry& tie);
    void remove_tie(Word index);

    /// Returns the indices of its parts, as the first and their number.
    std::pair<Word, Word> set_filter(Slot slot, CollisionFilter filter);

    bool has_body(Slot slot) const { return bodies_[slot].shape != nullptr; }
    bool has_shape(Slot slot, const CollisionShape& shape) const { return bodies_[slot].shape == &shape; }
    bool passes_filters(Slot a, Slot b) const { return bodies_[a].filter.collides_with(bodies_[b].filter); }
    Word index_of(Slot slot, bool joint) const { return (joint ? joint_indices_ : bond_indices_)[slot]; }
    const TieEntry& tie(Word index) const { return ties_[index]; }
    Population population() const;
    Extent extent() const { return {Word(bodies_.size()), part_pool_.end(), geometry_pool_.end(), Word(ties_.size())}; }
    /// Forgets the room that was taken since, which must be free again.
    void shrink_to(const Extent& extent);

    /// For each body a range of the entries that follow, each of which is an end of a tie and the body at the other.
    std::vector<std::array<Word, 2>> graph() const;

private:
    struct SharedShape {
        std::shared_ptr<const CollisionShape> shape;
        std::shared_ptr<const PackedShape> packed;
        Word first_geometry = 0, users = 0;
    };
    struct BodyEntry {
        const CollisionShape* shape = nullptr;
        Word first_part = 0;
        CollisionFilter filter;
    };

    std::map<const CollisionShape*, SharedShape> shapes_;
    std::vector<BodyEntry> bodies_;
    std::vector<TieEntry> ties_;
    std::vector<Word> bond_indices_, joint_indices_, free_ties_;
    RangePool part_pool_, geometry_pool_;
    Word bond_count_ = 0;
    bool jointed_ = false, bouncy_ = false;
};

} // namespace spall::gpu
