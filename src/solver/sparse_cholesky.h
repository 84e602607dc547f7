// A direct solver for sparse symmetric systems of 6 x 6 blocks.
#pragma once

#include "core/buckets.h"
#include "solver/block.h"

#include <compare>
#include <span>
#include <vector>

namespace spall {

struct BlockEdge {
    std::uint32_t low, high;
    friend auto operator<=>(const BlockEdge&, const BlockEdge&) = default;
};

struct BlockMatrix {
    std::vector<Block> diagonal;
    std::vector<BlockEdge> edges; ///< May repeat; repeats add up.
    std::vector<Block> coupling;  ///< For each edge: row `low`, column `high`.
};

class SparseCholesky {
public:
    /// Orders the unknowns by least degree. Gives up if factorising would take more than `most_work` block products.
    bool analyse(std::size_t count, std::span<const BlockEdge> edges, std::size_t most_work);
    /// The matrix must have the pattern that was analysed.
    void factorise(const BlockMatrix& matrix);
    void solve(std::span<Vec6> values);

    std::size_t work() const { return work_; }

private:
    bool eliminate(std::size_t count, std::size_t most_work);

    std::size_t work_ = 0;
    std::vector<std::uint32_t> order_, place_;
    std::vector<std::uint32_t> column_starts_, rows_, columns_; ///< Of the entries below the diagonal.
    Buckets entries_in_row_;
    std::vector<std::uint32_t> entry_of_edge_;
    std::vector<Block> pivots_, entries_;

    std::vector<std::vector<std::uint32_t>> neighbours_;
    std::vector<std::uint64_t> heap_;
    std::vector<std::uint32_t> scratch_;
    std::vector<Vec6> permuted_;
};

} // namespace spall
