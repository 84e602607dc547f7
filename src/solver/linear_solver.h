// Solves a structure's linear system: directly where that is cheap, and otherwise by conjugate gradients, with a
// Gauss-Seidel sweep on each side of an exact solve in which clusters of bodies move rigidly.
#pragma once

#include "solver/sparse_cholesky.h"

namespace spall {

class LinearSolver {
public:
    /// Clusters grow along the first `strong_edges` edges. What is kept from the last call never changes the result.
    void analyse(const BlockMatrix& matrix, std::size_t strong_edges);
    /// Replaces forces by the displacements that they cause. `positions` are the bodies' centres. An iterative solve
    /// stops when the error's energy is under `tolerance`² times that of the answer plus `stored_energy`.
    void solve(const BlockMatrix& matrix, std::span<const Vec3> positions, std::span<Vec6> values, double tolerance,
               double stored_energy);

    /// Roughly, the block products in one solve.
    std::size_t work() const;

private:
    std::size_t grow_clusters(std::size_t size, std::size_t edge_count);
    void prepare(const BlockMatrix& matrix, std::span<const Vec3> positions);
    /// Sets `guess_` from `residual_`, and `image_` to the matrix times that.
    void precondition(const BlockMatrix& matrix);

    std::size_t count_ = 0, strong_edges_ = 0;
    std::vector<BlockEdge> edges_;
    bool direct_ = true;
    SparseCholesky cholesky_;

    Buckets edges_at_, edges_above_;
    std::vector<std::uint32_t> cluster_of_, coarse_edge_of_, queue_;
    std::vector<std::uint32_t> cluster_seeds_;
    std::vector<Vec3> arms_; ///< From each body's cluster's seed.
    BlockMatrix coarse_;
    std::vector<Block> inverse_diagonal_;
    std::vector<Vec6> residual_, guess_, image_, direction_, direction_image_, coarse_values_;
};

} // namespace spall
