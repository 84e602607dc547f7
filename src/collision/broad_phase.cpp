#include "collision/broad_phase.h"

#include "core/parallel.h"

#include <bit>
#include <numeric>
#include <utility>

namespace spall {
namespace {

/// A trip into the tree and out again costs about as much as this many searches in the grid.
constexpr std::uint16_t searches_before_settling = 16;

} // namespace

void BroadPhase::set(std::uint32_t id, const Bounds& fat_bounds, std::uint32_t group) {
    if (id >= proxies_.size()) proxies_.resize(std::size_t{id} + 1);
    Proxy& proxy = proxies_[id];
    proxy.bounds = fat_bounds;
    proxy.group = group;
    any_set_ = true;
    if (proxy.slot != none) {
        restless_[proxy.slot].idle_searches = 0;
        return;
    }
    proxy.slot = static_cast<std::uint32_t>(restless_.size());
    restless_.push_back({id, 0, !settled_.contains(id)});
    settled_.remove(id);
}

void BroadPhase::remove(std::uint32_t id) {
    if (id >= proxies_.size()) return;
    if (proxies_[id].slot != none) leave_restless(id);
    settled_.remove(id);
    proxies_[id] = {};
}

void BroadPhase::leave_restless(std::uint32_t id) {
    const std::uint32_t slot = proxies_[id].slot;
    restless_[slot] = restless_.back();
    proxies_[restless_[slot].id].slot = slot;
    proxies_[id].slot = none;
    restless_.pop_back();
}

/// Puts those that were just set first, and returns their number.
std::size_t BroadPhase::gather_entries() {
    work_.entries.resize(restless_.size());
    std::size_t moved = 0, still = restless_.size();
    for (const Restless& restless : restless_) {
        const Proxy& proxy = proxies_[restless.id];
        work_.entries[restless.idle_searches == 0 ? moved++ : --still] = {compact(proxy.bounds), restless.id,
                                                                          proxy.group};
    }
    return moved;
}

void BroadPhase::find_pairs(TaskSystem* tasks, std::vector<std::uint64_t>& out) {
    out.clear();
    if (!std::exchange(any_set_, false) || restless_.empty()) return;
    const std::size_t moved = gather_entries();
    work_.found.resize(worker_count(tasks));

    parallel_for(tasks, moved, 256, [&](std::size_t begin, std::size_t end, int worker) {
        for (const ColumnGrid::Entry& entry : std::span(work_.entries).subspan(begin, end - begin)) {
            settled_.query(entry.bounds, [&](std::uint32_t other) {
                if (entry.group != 0 && entry.group == proxies_[other].group) return;
                work_.found[worker].pairs.push_back(pair_key(entry.id, other));
            });
        }
    });
    work_.grid.build(work_.entries, moved);
    const std::size_t grain = 1 + 512 * work_.grid.columns() / restless_.size();
    parallel_for(tasks, work_.grid.columns(), grain, [&](std::size_t begin, std::size_t end, int worker) {
        for (std::size_t column = begin; column < end; ++column) work_.grid.sweep(column, work_.found[worker].pairs);
    });
    sort_pairs(tasks, out);
    work_.entries.clear();
    work_.grid.clear();
    settle();
}

void BroadPhase::sort_pairs(TaskSystem* tasks, std::vector<std::uint64_t>& out) {
    // Both searches ran on bounds that were rounded outwards.
    const auto apart = [&](std::uint64_t pair) {
        return !overlaps(proxies_[pair >> 32U].bounds, proxies_[static_cast<std::uint32_t>(pair)].bounds);
    };
    std::size_t total = 0;
    for (const auto& found : work_.found) total += found.pairs.size();
    parallel_for(total > 4096 ? tasks : nullptr, work_.found.size(), 1, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t i = begin; i < end; ++i) std::erase_if(work_.found[i].pairs, apart);
    });

    // A counting sort on the low id's leading bits leaves short runs to finish.
    const auto shift = 32 + static_cast<unsigned>(std::bit_width(proxies_.size() / (total + 1)));
    auto& starts = work_.buckets;
    starts.reserve(proxies_.size() + 2);
    starts.assign(static_cast<std::size_t>(proxies_.size() >> (shift - 32)) + 2, 0);
    for (const auto& found : work_.found) {
        for (const std::uint64_t pair : found.pairs) ++starts[pair >> shift];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    if (total > out.capacity()) out.reserve(total * 3 / 2);
    out.resize(starts.back());
    for (auto& found : work_.found) {
        for (const std::uint64_t pair : found.pairs) out[--starts[pair >> shift]] = pair;
        found.pairs.clear();
    }
    parallel_for(tasks, starts.size() - 1, 2048, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t i = begin; i < end; ++i) std::sort(out.data() + starts[i], out.data() + starts[i + 1]);
    });
    starts.clear();
}

/// New proxies settle at once: most of a large scene never moves.
void BroadPhase::settle() {
    auto& leaves = work_.leaves;
    for (std::size_t slot = restless_.size(); slot-- > 0;) {
        Restless& restless = restless_[slot];
        if (++restless.idle_searches <= searches_before_settling && !restless.is_new) continue;
        leaves.push_back({restless.id, compact(proxies_[restless.id].bounds)});
        leave_restless(restless.id);
    }
    if (leaves.size() <= proxies_.size() / 4) {
        for (const BoundsTree::Leaf& leaf : leaves) settled_.set(leaf.id, proxies_[leaf.id].bounds);
        leaves.clear();
        return;
    }
    for (std::uint32_t id = 0; id < proxies_.size(); ++id) {
        if (settled_.contains(id)) leaves.push_back({id, compact(proxies_[id].bounds)});
    }
    settled_.assign(leaves);
    leaves.clear();
    // A search on that scale is rare, so its memory is given back.
    if (settled_.size() > 4096 && restless_.size() < settled_.size() / 8) work_ = {};
}

} // namespace spall
