#include "collision/column_grid.h"

#include <bit>

namespace spall {
namespace {

constexpr std::size_t entries_per_task = 1024;

struct Spread {
    float cell_width; ///< Twice a typical box, which balances copies in several columns against tests within one.
    float cells;      ///< How many of those span the bulk of the boxes.
};

Spread spread_along(std::span<const ColumnGrid::Entry> entries, int axis) {
    constexpr std::size_t max_samples = 61;
    const std::size_t samples = std::min(max_samples, entries.size());
    std::array<float, max_samples> sizes{}, places{};
    for (std::size_t i = 0; i < samples; ++i) {
        // A prime stride, so that the sample does not fall in step with the rows of a regular structure.
        const CompactBounds& bounds = entries[std::uint64_t{i} * 2654435761U % entries.size()].bounds;
        sizes[i] = bounds.high[axis] - bounds.low[axis];
        places[i] = bounds.low[axis];
    }
    std::sort(sizes.begin(), sizes.begin() + std::ptrdiff_t(samples));
    std::sort(places.begin(), places.begin() + std::ptrdiff_t(samples));
    const float width = std::max(2 * sizes[samples / 2], 1e-6F);
    return {width, std::min(1.25F * (places[samples * 9 / 10] - places[samples / 10]) / width + 1, 4096.0F)};
}

} // namespace

std::int64_t ColumnGrid::Axis::cell(float coordinate) const {
    // Shifted to be positive, so that truncation rounds down.
    constexpr double limit = 0x1p40;
    return static_cast<std::int64_t>(std::clamp(coordinate * inverse_width, -limit, limit) + limit);
}

std::uint32_t ColumnGrid::Axis::covered(float low, float high) const {
    return static_cast<std::uint32_t>(std::clamp<std::int64_t>(cell(high) - cell(low) + 1, 0, cells));
}

void ColumnGrid::choose_layout(TaskSystem* tasks, std::span<Entry> entries) {
    const std::array<Spread, 3> spreads{spread_along(entries, 0), spread_along(entries, 1), spread_along(entries, 2)};
    const auto along = static_cast<int>(std::ranges::max_element(spreads, {}, &Spread::cells) - spreads.begin());
    for (int i = 0; i < 2; ++i) {
        const Spread& spread = spreads[(along + 1 + i) % 3];
        across_[i] = {1.0 / spread.cell_width, std::bit_ceil(static_cast<std::uint32_t>(spread.cells))};
    }
    const auto turned = [&](Vec3f v) { return along == 1 ? Vec3f{v.y, v.z, v.x} : Vec3f{v.z, v.x, v.y}; };
    if (along != 0) {
        parallel_each(tasks, entries.size(), entries_per_task, [&](std::size_t i) {
            entries[i].bounds = {turned(entries[i].bounds.low), turned(entries[i].bounds.high)};
        });
    }
    while (columns() > entries.size() / 8 + 1) across_[across_[0].cells > across_[1].cells ? 0 : 1].cells /= 2;

    // Many large boxes among small ones would each be copied into many columns.
    for (;;) {
        std::atomic<std::uint64_t> copies = 0;
        parallel_for(tasks, entries.size(), entries_per_task, [&](std::size_t begin, std::size_t end, int) {
            std::uint64_t count = 0;
            for (const Entry& entry : entries.subspan(begin, end - begin)) {
                const auto& [low, high] = entry.bounds;
                count += std::uint64_t{across_[0].covered(low.y, high.y)} * across_[1].covered(low.z, high.z);
            }
            copies += count;
        });
        if (copies <= 6 * std::uint64_t{entries.size()}) return;
        for (Axis& axis : across_) axis = {axis.inverse_width / 2, std::max(1U, axis.cells / 2)};
    }
}

template <class Visit> void ColumnGrid::for_each_column(const CompactBounds& bounds, const Visit& visit) const {
    const auto& [y, z] = across_;
    const std::int64_t first_y = y.cell(bounds.low.y), first_z = z.cell(bounds.low.z);
    const std::uint32_t count_y = y.covered(bounds.low.y, bounds.high.y),
                        count_z = z.covered(bounds.low.z, bounds.high.z);
    for (std::uint32_t i = 0; i < count_y; ++i) {
        for (std::uint32_t j = 0; j < count_z; ++j) visit(y.wrapped(first_y + i) * z.cells + z.wrapped(first_z + j));
    }
}

void ColumnGrid::build(TaskSystem* tasks, std::span<Entry> entries, std::size_t moved) {
    choose_layout(tasks, entries);
    lists_.fill(tasks, 2 * columns(), entries.size(), [&](std::size_t i, const auto& put) {
        for_each_column(entries[i].bounds,
                        [&](std::size_t column) { put(2 * column + (i < moved ? 0 : 1), entries[i]); });
    });
}

void ColumnGrid::scan(const Entry& entry, std::span<const Entry> later, std::size_t column,
                      std::vector<std::uint64_t>& pairs) const {
    const auto& [y, z] = across_;
    const auto [low, high] = entry.bounds;
    // Hits are gathered without a branch, since about one test in five succeeds, at random.
    std::array<const Entry*, 64> hits;
    const Entry* other = later.data();
    const Entry* const end = other + later.size();
    while (other != end && other->bounds.low.x <= high.x) {
        std::size_t count = 0;
        for (; other != end && other->bounds.low.x <= high.x && count < hits.size(); ++other) {
            const CompactBounds& box = other->bounds;
            hits[count] = other;
            count += std::size_t(box.low.y <= high.y) & std::size_t(low.y <= box.high.y) &
                     std::size_t(box.low.z <= high.z) & std::size_t(low.z <= box.high.z);
        }
        for (const Entry* hit : std::span(hits).first(count)) {
            // The pair belongs to the column that holds the low corner of its overlap.
            const Vec3f corner = highest(low, hit->bounds.low);
            if (y.wrapped(y.cell(corner.y)) * z.cells + z.wrapped(z.cell(corner.z)) != column) continue;
            if (entry.group == 0 || entry.group != hit->group) pairs.push_back(pair_key(entry.id, hit->id));
        }
    }
}

void ColumnGrid::sweep(std::size_t column, std::vector<std::uint64_t>& pairs, std::size_t most) {
    std::span<Entry> moved = lists_[2 * column], still = lists_[2 * column + 1];
    if (moved.empty()) return;
    // Ties may fall either way: they change the order of the pairs, which the caller sorts, and not which are found.
    const auto start = [](const Entry& entry) { return entry.bounds.low.x; };
    std::ranges::sort(moved, {}, start);
    std::ranges::sort(still, {}, start);
    while (!moved.empty() && pairs.size() <= most) {
        if (!still.empty() && start(still[0]) < start(moved[0])) {
            scan(still[0], moved, column, pairs);
            still = still.subspan(1);
        } else {
            scan(moved[0], moved.subspan(1), column, pairs);
            scan(moved[0], still, column, pairs);
            moved = moved.subspan(1);
        }
    }
}

} // namespace spall
