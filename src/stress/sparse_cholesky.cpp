#include "stress/sparse_cholesky.h"

#include "core/lists.h"

#include <functional>

namespace spall {
namespace {

constexpr std::uint32_t none = ~0U;

} // namespace

bool SparseCholesky::eliminate(std::size_t count, std::size_t most_work) {
    const auto key_of = [&](std::uint32_t node) { return std::uint64_t{neighbours_[node].size()} << 32U | node; };
    seen_.assign(count, 0);
    std::uint32_t stamp = 0;
    heap_.clear();
    for (std::uint32_t node = 0; node < count; ++node) heap_.push_back(key_of(node));
    std::ranges::make_heap(heap_, std::greater{});
    while (order_.size() < count) {
        std::ranges::pop_heap(heap_, std::greater{});
        const std::uint64_t key = heap_.back();
        const auto node = static_cast<std::uint32_t>(key);
        heap_.pop_back();
        if (place_[node] != none || key != key_of(node)) continue;
        const std::vector<std::uint32_t>& clique = neighbours_[node];
        const std::size_t work = (clique.size() + 1) * (clique.size() + 2) / 2;
        work_ += work;
        // The least degree seldom falls before the last clique, so a hopeless ordering is seen early.
        if (work_ + work * (count - order_.size() - 1 - clique.size()) > most_work) return false;
        place_[node] = static_cast<std::uint32_t>(order_.size());
        order_.push_back(node);
        factor_.rows.insert(factor_.rows.end(), clique.begin(), clique.end());
        factor_.column_starts.push_back(static_cast<std::uint32_t>(factor_.rows.size()));
        for (const std::uint32_t other : clique) {
            // The union of two lists, without the two nodes themselves.
            std::vector<std::uint32_t>& list = neighbours_[other];
            seen_[node] = seen_[other] = ++stamp;
            *std::ranges::find(list, node) = list.back();
            list.pop_back();
            for (const std::uint32_t member : list) seen_[member] = stamp;
            for (const std::uint32_t member : clique) {
                if (seen_[member] != stamp) list.push_back(member);
            }
            heap_.push_back(key_of(other));
            std::ranges::push_heap(heap_, std::greater{});
        }
    }
    return true;
}

bool SparseCholesky::analyse(std::size_t count, std::span<const Ends> edges, std::size_t most_work) {
    if (neighbours_.size() < count) neighbours_.resize(count);
    for (std::size_t node = 0; node < count; ++node) neighbours_[node].clear();
    for (const auto [a, b] : edges) {
        if (a == no_node || b == no_node) continue;
        neighbours_[a].push_back(b);
        neighbours_[b].push_back(a);
    }
    for (auto& list : std::span(neighbours_).first(count)) {
        sort_unique(list);
    }
    work_ = 0;
    order_.clear();
    factor_.rows.clear();
    place_.assign(count, none);
    factor_.column_starts.assign(1, 0);
    if (!eliminate(count, most_work)) return false;

    auto& [starts, rows, columns, entries_in_row] = static_cast<FactorPattern&>(factor_);
    for (std::uint32_t& row : rows) row = place_[row];
    columns.clear();
    for (std::uint32_t column = 0; column < count; ++column) {
        std::sort(rows.begin() + starts[column], rows.begin() + starts[column + 1]);
        columns.resize(starts[column + 1], column);
    }
    entries_in_row.fill(count, [this](const auto& put) {
        for (std::uint32_t entry = 0; entry < factor_.rows.size(); ++entry) put(factor_.rows[entry], entry);
    });
    edges_.clear();
    for (const Ends& ends : edges) {
        const std::uint32_t a = ends.a == no_node ? none : place_[ends.a],
                            b = ends.b == no_node ? none : place_[ends.b];
        Edge& edge = edges_.emplace_back(Edge{std::min(a, b), std::max(a, b), none, b < a});
        if (edge.second == none) continue;
        const auto found =
            std::lower_bound(rows.begin() + starts[edge.first], rows.begin() + starts[edge.first + 1], edge.second);
        edge.entry = static_cast<std::uint32_t>(found - rows.begin());
    }
    return true;
}

void SparseCholesky::clear() {
    factor_.entries.assign(factor_.rows.size(), Block{});
    factor_.pivots.assign(order_.size(), Block{});
}

void SparseCholesky::add_spring(std::size_t index, const Block& stiffness, Vec3 arm_a, Vec3 arm_b) {
    const Edge& edge = edges_[index];
    add_spring_blocks(stiffness,
                      {edge.first == none ? nullptr : &factor_.pivots[edge.first], edge.swapped ? arm_b : arm_a},
                      {edge.second == none ? nullptr : &factor_.pivots[edge.second], edge.swapped ? arm_a : arm_b},
                      edge.second == none ? nullptr : &factor_.entries[edge.entry]);
}

void SparseCholesky::solve(std::span<Vec6> values) {
    permuted_.resize(order_.size());
    for (std::size_t i = 0; i < order_.size(); ++i) permuted_[i] = values[order_[i]];
    factor_.solve(permuted_);
    for (std::size_t i = 0; i < order_.size(); ++i) values[order_[i]] = permuted_[i];
}

} // namespace spall
