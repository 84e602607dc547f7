// The handles by which a world knows what is in it.
#pragma once

#include <compare>
#include <cstdint>

namespace spall {

/// A handle that goes stale when its object is removed. The default is null.
/// Indices are small and reused, so they suit arrays. A body's is also its place in a GPU world's pose buffer.
/// An id holds in every world that made the same calls, restored a snapshot or resumed a save. Others refuse it.
template <class Tag> struct Id {
    std::uint32_t index = 0;
    std::uint32_t generation = 0;
    /// A hash of what was added and where, by which a world tells another's object from its own. It is not compared.
    /// An id that is built from its other two numbers has none, and is not checked for it.
    std::uint32_t stamp = 0;

    explicit operator bool() const { return generation != 0; }
    friend constexpr bool operator==(Id a, Id b) { return a.index == b.index && a.generation == b.generation; }
    friend constexpr std::strong_ordering operator<=>(Id a, Id b) {
        return a.index != b.index ? a.index <=> b.index : a.generation <=> b.generation;
    }
};
using BodyId = Id<struct BodyTag>;
using BondId = Id<struct BondTag>;
using JointId = Id<struct JointTag>;
using InstanceId = Id<struct InstanceTag>;
using VehicleId = Id<struct VehicleTag>;

} // namespace spall
