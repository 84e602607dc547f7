// The loads in a network, as one linear problem: an implicit Euler step, or with a long step, statics.
// It is solved directly where that is cheap, and otherwise by iteration.
#pragma once

#include "stress/iterative_solver.h"

namespace spall {

inline constexpr std::size_t links_per_task = 8 * batch_width;
/// A step so long that inertia plays no part.
inline constexpr double anchored_solve_time = 300;

class LoadSolver {
public:
    struct Settings {
        double dt = 0;
        double effort = 1;
        TaskSystem* tasks = nullptr;
    };

    /// Sets each link's load, and returns whether they have converged. What is kept from the last call only saves time.
    bool solve(Network& network, const Settings& settings);

    /// Each node's shift and turn.
    std::span<const Vec6> motions() const { return motions_; }

private:
    void analyse(const Network& network, TaskSystem* tasks);
    void assemble(const Network& network, const Settings& settings);
    /// Sets the loads from the motions, and `residuals_` to the forces that are out of balance. Returns the elastic
    /// energy.
    double find_residuals(Network& network, const Settings& settings);

    std::size_t node_count_ = 0;
    std::vector<Ends> edges_;
    bool direct_ = true;
    SparseCholesky cholesky_;
    IterativeSolver iterative_;
    std::vector<Vec6> motions_, residuals_;
    std::vector<Node> stiffened_;
    std::vector<double> turning_stiffness_;
};

/// Inertia relief: takes from each node the force that its share of the rigid motion needs, which leaves a free
/// network in balance. `centre` is that of its mass.
void relieve_inertia(Network& network, Vec3 centre, Vec3 spin);

} // namespace spall
