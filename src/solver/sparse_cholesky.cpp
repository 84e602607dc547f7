#include "solver/sparse_cholesky.h"

#include "core/sort_unique.h"

#include <algorithm>
#include <functional>
#include <iterator>

namespace spall {
namespace {

constexpr std::uint32_t unplaced = ~0U;

/// sum -= left * right
void subtract_product(Block& sum, const Block& left, const Block& right) {
    const Block copy = left; // Tells the compiler that writing `sum` cannot change it.
    for (std::size_t j = 0; j < 6; ++j) {
        const Vec6 column = times(copy, right[j]);
        for (std::size_t i = 0; i < 6; ++i) sum[j][i] -= column[i];
    }
}

} // namespace

bool SparseCholesky::eliminate(std::size_t count, std::size_t most_work) {
    const auto key_of = [&](std::uint32_t node) { return std::uint64_t{neighbours_[node].size()} << 32U | node; };
    heap_.clear();
    for (std::uint32_t node = 0; node < count; ++node) heap_.push_back(key_of(node));
    std::ranges::make_heap(heap_, std::greater{});
    while (order_.size() < count) {
        std::ranges::pop_heap(heap_, std::greater{});
        const std::uint64_t key = heap_.back();
        const auto node = static_cast<std::uint32_t>(key);
        heap_.pop_back();
        if (place_[node] != unplaced || key != key_of(node)) continue;
        const std::vector<std::uint32_t>& clique = neighbours_[node];
        work_ += (clique.size() + 1) * (clique.size() + 2) / 2;
        if (work_ > most_work) return false;
        place_[node] = static_cast<std::uint32_t>(order_.size());
        order_.push_back(node);
        rows_.insert(rows_.end(), clique.begin(), clique.end());
        column_starts_.push_back(static_cast<std::uint32_t>(rows_.size()));
        for (const std::uint32_t other : clique) {
            scratch_.clear();
            std::ranges::set_union(neighbours_[other], clique, std::back_inserter(scratch_));
            std::erase_if(scratch_, [&](std::uint32_t member) { return member == node || member == other; });
            neighbours_[other].assign(scratch_.begin(), scratch_.end());
            heap_.push_back(key_of(other));
            std::ranges::push_heap(heap_, std::greater{});
        }
    }
    return true;
}

bool SparseCholesky::analyse(std::size_t count, std::span<const BlockEdge> edges, std::size_t most_work) {
    if (neighbours_.size() < count) neighbours_.resize(count);
    for (std::size_t node = 0; node < count; ++node) neighbours_[node].clear();
    for (const BlockEdge& edge : edges) {
        neighbours_[edge.low].push_back(edge.high);
        neighbours_[edge.high].push_back(edge.low);
    }
    for (auto& list : std::span(neighbours_).first(count)) {
        sort_unique(list);
    }
    work_ = 0;
    order_.clear();
    rows_.clear();
    place_.assign(count, unplaced);
    column_starts_.assign(1, 0);
    if (!eliminate(count, most_work)) return false;

    for (std::uint32_t& row : rows_) row = place_[row];
    columns_.clear();
    for (std::uint32_t column = 0; column < count; ++column) {
        std::sort(rows_.begin() + column_starts_[column], rows_.begin() + column_starts_[column + 1]);
        columns_.resize(column_starts_[column + 1], column);
    }
    entries_in_row_.fill(count, [&](const auto& put) {
        for (std::uint32_t entry = 0; entry < rows_.size(); ++entry) put(rows_[entry], entry);
    });
    entry_of_edge_.clear();
    for (const BlockEdge& edge : edges) {
        const auto [column, row] = std::minmax(place_[edge.low], place_[edge.high]);
        const auto found =
            std::lower_bound(rows_.begin() + column_starts_[column], rows_.begin() + column_starts_[column + 1], row);
        entry_of_edge_.push_back(static_cast<std::uint32_t>(found - rows_.begin()));
    }
    return true;
}

void SparseCholesky::factorise(const BlockMatrix& matrix) {
    entries_.assign(rows_.size(), Block{});
    pivots_.resize(order_.size());
    scratch_.resize(order_.size());
    for (std::size_t i = 0; i < matrix.edges.size(); ++i) {
        const bool low_is_row = place_[matrix.edges[i].low] > place_[matrix.edges[i].high];
        add_scaled(entries_[entry_of_edge_[i]], low_is_row ? matrix.coupling[i] : transposed(matrix.coupling[i]), 1);
    }
    for (std::uint32_t column = 0; column < order_.size(); ++column) {
        const std::uint32_t first = column_starts_[column], last = column_starts_[column + 1];
        for (std::uint32_t entry = first; entry < last; ++entry) scratch_[rows_[entry]] = entry;
        Block& pivot = pivots_[column] = matrix.diagonal[order_[column]];
        for (const std::uint32_t in_row : entries_in_row_[column]) {
            const Block right = transposed(entries_[in_row]);
            subtract_product(pivot, entries_[in_row], right);
            for (std::uint32_t below = in_row + 1; below < column_starts_[columns_[in_row] + 1]; ++below) {
                subtract_product(entries_[scratch_[rows_[below]]], entries_[below], right);
            }
        }
        spall::factorise(pivot, diagonal_of(matrix.diagonal[order_[column]]));
        for (Block& entry : std::span(entries_).subspan(first, last - first)) {
            for (std::size_t j = 0; j < 6; ++j) {
                Vec6 solved = entry[j];
                for (std::size_t k = 0; k < j; ++k) add_scaled(solved, entry[k], -pivot[k][j]);
                for (std::size_t i = 0; i < 6; ++i) entry[j][i] = solved[i] * pivot[j][j];
            }
        }
    }
}

void SparseCholesky::solve(std::span<Vec6> values) {
    permuted_.resize(order_.size());
    for (std::size_t i = 0; i < order_.size(); ++i) permuted_[i] = values[order_[i]];
    for (std::size_t column = 0; column < order_.size(); ++column) {
        const Vec6 value = permuted_[column] = solve_lower(pivots_[column], permuted_[column]);
        for (std::uint32_t entry = column_starts_[column]; entry < column_starts_[column + 1]; ++entry) {
            add_scaled(permuted_[rows_[entry]], times(entries_[entry], value), -1);
        }
    }
    for (std::size_t column = order_.size(); column-- > 0;) {
        Vec6 value = permuted_[column];
        for (std::uint32_t entry = column_starts_[column]; entry < column_starts_[column + 1]; ++entry) {
            add_scaled(value, transposed_times(entries_[entry], permuted_[rows_[entry]]), -1);
        }
        values[order_[column]] = permuted_[column] = solve_upper(pivots_[column], value);
    }
}

} // namespace spall
