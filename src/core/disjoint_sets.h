// Connectivity by union-find.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace spall {

/// A set's root is its lowest member, so the result does not depend on the order of joining.
class DisjointSets {
public:
    DisjointSets() = default;
    explicit DisjointSets(std::size_t count) { reset(count); }

    void reset(std::size_t count) {
        parent_.resize(count);
        std::iota(parent_.begin(), parent_.end(), 0U);
    }
    std::uint32_t root(std::uint32_t member) {
        while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
        return member;
    }
    /// Whether they were apart before.
    bool join(std::uint32_t a, std::uint32_t b) {
        a = root(a);
        b = root(b);
        (a < b ? parent_[b] : parent_[a]) = a < b ? a : b;
        return a != b;
    }

private:
    std::vector<std::uint32_t> parent_;
};

} // namespace spall
