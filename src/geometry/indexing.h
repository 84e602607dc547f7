// Small tools for numbering and grouping the parts of meshes.
#pragma once

#include "core/buckets.h"
#include "core/lists.h"
#include "core/random.h"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace spall {

inline constexpr std::uint32_t no_index = ~0U;

using Corners = std::array<std::uint32_t, 3>;

template <class Container> std::uint32_t count_of(const Container& items) {
    return static_cast<std::uint32_t>(items.size());
}

/// Numbers distinct keys in the order in which they first appear. A key is a point or an array of indices.
template <class Key> class Numbering {
public:
    explicit Numbering(std::size_t expected = 8) : slots_(std::bit_ceil(2 * expected + 2), no_index) {}

    /// The key's number, and whether it is new.
    std::pair<std::uint32_t, bool> insert(const Key& key) {
        if (2 * keys_.size() >= slots_.size()) {
            slots_.assign(4 * slots_.size(), no_index);
            for (std::uint32_t i = 0; i < keys_.size(); ++i) slots_[slot_of(keys_[i])] = i;
        }
        std::uint32_t& number = slots_[slot_of(key)];
        if (number != no_index) return {number, false};
        number = count_of(keys_);
        keys_.push_back(key);
        return {number, true};
    }
    /// `no_index` for a key that was never inserted.
    std::uint32_t find(const Key& key) const { return slots_[slot_of(key)]; }
    const std::vector<Key>& keys() const { return keys_; }

private:
    static std::uint64_t hash(Vec3 point) { return hash_real(0, point); }
    template <std::size_t count> static std::uint64_t hash(const std::array<std::uint32_t, count>& indices) {
        std::uint64_t bits = 0;
        for (const std::uint32_t index : indices) bits = (bits + index) * golden_step;
        return mix_bits(bits);
    }
    std::size_t slot_of(const Key& key) const {
        const std::size_t mask = slots_.size() - 1;
        auto slot = static_cast<std::size_t>(hash(key)) & mask;
        while (slots_[slot] != no_index && !(keys_[slots_[slot]] == key)) slot = (slot + 1) & mask;
        return slot;
    }

    std::vector<std::uint32_t> slots_;
    std::vector<Key> keys_;
};

/// The numbers below `count`, sorted into groups and rising within each.
class Groups : public Buckets {
public:
    Groups() = default;
    /// `group_of` returns `no_index` to leave a number out.
    template <class GroupOf> Groups(std::size_t groups, std::size_t count, const GroupOf& group_of) {
        fill(groups, [&](const auto& put) {
            for (std::uint32_t i = 0; i < count; ++i) {
                if (const std::uint32_t group = group_of(i); group != no_index) put(group, i);
            }
        });
    }

    std::uint32_t size() const { return static_cast<std::uint32_t>(Buckets::size()); }
};

/// Gives each set of a `DisjointSets` a number from 0, in the order of their lowest members.
struct SetLabels {
    template <class Sets> SetLabels(Sets& sets, std::size_t members) : of(members) {
        for (std::uint32_t i = 0; i < members; ++i) {
            const std::uint32_t root = sets.root(i);
            of[i] = root == i ? count++ : of[root];
        }
    }
    Groups groups() const {
        return {count, of.size(), [&](std::uint32_t i) { return of[i]; }};
    }

    std::vector<std::uint32_t> of;
    std::uint32_t count = 0;
};

/// For each point, its Morton code in the high 32 bits and its index in the low; sorted.
std::vector<std::uint64_t> curve_keys(std::span<const Vec3> points);
/// The indices alone.
std::vector<std::uint32_t> curve_order(std::span<const Vec3> points);

} // namespace spall
