// Items sorted into numbered buckets by several threads, in the order that one would give.
#pragma once

#include "core/parallel.h"

#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

namespace spall {

/// It pays where buckets are far fewer than items, since each thread counts for every bucket.
template <class Item> class ParallelBuckets {
public:
    /// Calls `produce(i, put)` twice for each i in [0, count); both times it must call `put(bucket, item)` alike.
    template <class Produce>
    void fill(TaskSystem* tasks, std::size_t bucket_count, std::size_t count, const Produce& produce) {
        const std::size_t parts =
            std::clamp<std::size_t>(count / std::max(least_part, bucket_count / 4), 1, worker_count(tasks));
        // The gap keeps each part's counts on cache lines of its own.
        const std::size_t stride = bucket_count + 16;
        places_.resize(parts * stride);
        const auto for_each_in = [&](std::size_t part, const auto& put) {
            for (std::size_t i = count * part / parts, end = count * (part + 1) / parts; i < end; ++i) produce(i, put);
        };
        parallel_parts(tasks, parts, [&](std::size_t part) {
            std::uint32_t* counts = &places_[part * stride];
            std::fill_n(counts, bucket_count, 0);
            for_each_in(part, [counts](std::size_t bucket, const Item&) { ++counts[bucket]; });
        });
        starts_.resize(bucket_count + 1);
        parallel_each(parts > 1 ? tasks : nullptr, bucket_count, 1024, [&](std::size_t bucket) {
            std::uint32_t size = 0;
            for (std::size_t part = 0; part < parts; ++part)
                size += std::exchange(places_[part * stride + bucket], size);
            starts_[bucket + 1] = size;
        });
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        if (items_.size() < starts_.back()) items_.resize(starts_.back() + starts_.back() / 4);
        parallel_parts(tasks, parts, [&](std::size_t part) {
            std::uint32_t* places = &places_[part * stride];
            for_each_in(
                part, [&](std::size_t bucket, const Item& item) { items_[starts_[bucket] + places[bucket]++] = item; });
        });
    }

    std::size_t size() const { return starts_.size() - 1; }
    std::span<Item> operator[](std::size_t bucket) { return between(bucket, bucket + 1); }
    std::span<const Item> operator[](std::size_t bucket) const { return between(bucket, bucket + 1); }
    /// The items of the buckets from `first` up to `end`.
    std::span<Item> between(std::size_t first, std::size_t end) {
        return {items_.data() + starts_[first], items_.data() + starts_[end]};
    }
    std::span<const Item> between(std::size_t first, std::size_t end) const {
        return {items_.data() + starts_[first], items_.data() + starts_[end]};
    }

private:
    static constexpr std::size_t least_part = 2048;

    std::vector<std::uint32_t> starts_{0}, places_;
    std::vector<Item> items_;
};

} // namespace spall
