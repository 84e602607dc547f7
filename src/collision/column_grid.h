// Finds overlaps among many moving boxes: a grid of columns, with sweep and prune along each.
#pragma once

#include "collision/bounds_tree.h"
#include "core/parallel_buckets.h"

namespace spall {

/// Rebuilt for each search. The grid wraps round, so stray boxes far from the rest cost nothing extra.
class ColumnGrid {
public:
    struct Entry {
        CompactBounds bounds;
        std::uint32_t id;
        std::uint32_t group; ///< Entries with the same non-zero group never pair.
    };

    /// The first `moved` of `entries` are those whose pairs are wanted. Reorders the axes of their bounds.
    void build(TaskSystem* tasks, std::span<Entry> entries, std::size_t moved);
    std::size_t columns() const { return std::size_t{across_[0].cells} * across_[1].cells; }
    /// Appends pairs as (low id << 32 | high id). Each is found in one column only. Columns may be swept in parallel.
    /// It stops once `pairs` holds more than `most`.
    void sweep(std::size_t column, std::vector<std::uint64_t>& pairs, std::size_t most);

private:
    struct Axis {
        double inverse_width = 1;
        std::uint32_t cells = 1; ///< A power of two.

        std::int64_t cell(float coordinate) const;
        std::uint32_t wrapped(std::int64_t cell) const { return static_cast<std::uint32_t>(cell) & (cells - 1); }
        std::uint32_t covered(float low, float high) const;
    };

    void choose_layout(TaskSystem* tasks, std::span<Entry> entries);
    template <class Visit> void for_each_column(const CompactBounds& bounds, const Visit& visit) const;
    void scan(const Entry& entry, std::span<const Entry> later, std::size_t column,
              std::vector<std::uint64_t>& pairs) const;

    std::array<Axis, 2> across_;   ///< y and z; columns run along x.
    ParallelBuckets<Entry> lists_; ///< Two for each column: the entries that moved, and the rest.
};

constexpr std::uint64_t pair_key(std::uint32_t a, std::uint32_t b) {
    return std::uint64_t{std::min(a, b)} << 32U | std::max(a, b);
}

} // namespace spall
