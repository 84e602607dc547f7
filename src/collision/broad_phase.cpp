#include "collision/broad_phase.h"

#include "core/parallel.h"

#include <bit>
#include <utility>

namespace spall {
namespace {

/// Inserting a proxy into the tree and removing it again costs about as much as this many searches in the grid.
constexpr std::uint16_t searches_before_settling = 16;
constexpr std::size_t proxies_per_task = 1024;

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

void BroadPhase::set(TaskSystem* tasks, std::span<const Placement> placements) {
    any_set_ = any_set_ || !placements.empty();
    work_.chooser.assign(tasks, placements.size(), proxies_per_task, work_.chosen, [&](std::size_t i, auto& others) {
        const auto& [id, group, fat_bounds] = placements[i];
        if (id >= proxies_.size() || proxies_[id].slot == none) return others.push_back(static_cast<std::uint32_t>(i));
        proxies_[id].bounds = fat_bounds;
        proxies_[id].group = group;
        restless_[proxies_[id].slot].idle_searches = 0;
    });
    for (const std::uint32_t i : work_.chosen) set(placements[i].id, placements[i].fat_bounds, placements[i].group);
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
std::size_t BroadPhase::gather_entries(TaskSystem* tasks) {
    std::vector<std::uint32_t>& ids = work_.chosen;
    ids.resize(restless_.size());
    std::size_t moved = 0, still = restless_.size();
    for (const Restless& restless : restless_) {
        const std::size_t has_moved = restless.idle_searches == 0 ? 1 : 0;
        ids[moved] = ids[still - 1] = restless.id;
        moved += has_moved;
        still -= 1 - has_moved;
    }
    work_.entries.resize(ids.size());
    parallel_each(tasks, ids.size(), proxies_per_task, [&](std::size_t i) {
        work_.entries[i] = {compact(proxies_[ids[i]].bounds), ids[i], proxies_[ids[i]].group};
    });
    return moved;
}

bool BroadPhase::find_pairs(TaskSystem* tasks, std::vector<std::uint64_t>& out, std::size_t most) {
    if (!std::exchange(any_set_, false) || restless_.empty()) {
        out.clear();
        return true;
    }
    const std::size_t moved = gather_entries(tasks);
    work_.found.resize(worker_count(tasks));

    parallel_for(tasks, moved, 256, [&](std::size_t begin, std::size_t end, int worker) {
        for (const ColumnGrid::Entry& entry : std::span(work_.entries).subspan(begin, end - begin)) {
            if (work_.found[worker].pairs.size() > most) return;
            settled_.query(entry.bounds, [&](std::uint32_t other) {
                if (entry.group != 0 && entry.group == proxies_[other].group) return;
                work_.found[worker].pairs.push_back(pair_key(entry.id, other));
            });
        }
    });
    work_.grid.build(tasks, work_.entries, moved);
    const std::size_t grain = 1 + 512 * work_.grid.columns() / restless_.size();
    parallel_for(tasks, work_.grid.columns(), grain, [&](std::size_t begin, std::size_t end, int worker) {
        for (std::size_t column = begin; column < end; ++column)
            work_.grid.sweep(column, work_.found[worker].pairs, most);
    });
    // A worker gives up only once it alone has too many, so this does not depend on how they shared the search.
    std::size_t total = 0;
    for (const auto& found : work_.found) total += found.pairs.size();
    total <= most ? sort_pairs(tasks, total, out) : out.clear();
    for (auto& found : work_.found) found.pairs.clear();
    settle(false);
    return total <= most;
}

void BroadPhase::sort_pairs(TaskSystem* tasks, std::size_t total, std::vector<std::uint64_t>& out) {
    // Both searches ran on bounds that were rounded outwards.
    const auto apart = [&](std::uint64_t pair) {
        return !overlaps(proxies_[pair >> 32U].bounds, proxies_[static_cast<std::uint32_t>(pair)].bounds);
    };
    tasks = if_many(tasks, total, 4096);
    parallel_each(tasks, work_.found.size(), 1, [&](std::size_t i) { std::erase_if(work_.found[i].pairs, apart); });
    total = 0;
    for (auto& found : work_.found) found.place = std::exchange(total, total + found.pairs.size());
    if (total > out.capacity()) out.reserve(total * 3 / 2);
    out.resize(total);
    parallel_each(tasks, work_.found.size(), 1,
                  [&](std::size_t i) { std::ranges::copy(work_.found[i].pairs, out.data() + work_.found[i].place); });

    // A counting sort on the low id's leading bits leaves short runs to finish.
    const auto shift = static_cast<unsigned>(std::bit_width(8 * proxies_.size() / (total + 1)));
    auto& runs = work_.runs;
    runs.fill(tasks, static_cast<std::size_t>(std::uint64_t{proxies_.size()} >> shift) + 1, total,
              [&](std::size_t i, const auto& put) { put(out[i] >> 32U >> shift, out[i]); });
    parallel_for(tasks, runs.size(), 128, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t i = begin; i < end; ++i) std::ranges::sort(runs[i]);
        std::ranges::copy(runs.between(begin, end), out.data() + runs.between(0, begin).size());
    });
}

/// New proxies settle at once: most of a large scene never moves.
void BroadPhase::settle(bool all) {
    auto& leaves = work_.leaves;
    for (std::size_t slot = restless_.size(); slot-- > 0;) {
        Restless& restless = restless_[slot];
        if (++restless.idle_searches <= searches_before_settling && !restless.is_new && !all) continue;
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
    if (settled_.size() > 4096 && restless_.size() < settled_.size() / 8) work_.release();
}

} // namespace spall
