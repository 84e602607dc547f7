// The fast solver for loose bodies: soft contacts, relaxed in substeps, sixteen at a time.
#pragma once

#include "core/buckets.h"
#include "solver/contact_batch.h"
#include "solver/cpu/movers.h"

namespace spall::cpu {

inline constexpr int least_substeps = 4;

/// How the rubble solver sees a mover.
enum class Role : std::uint8_t {
    rubble,  ///< It moves it.
    support, ///< Another solver moves it; here it keeps its velocity.
    border   ///< Another solver moves it; here it yields to any change in the load that it carries.
};

class RubbleSolver {
public:
    struct Job {
        std::span<const Touch> touches;
        std::span<const std::uint32_t> chosen; ///< Indices into `touches`.
        std::span<const Role> roles;           ///< By mover.
        int substeps;
    };

    /// Sets the motion of the job's rubble, and the forces of its contacts.
    void solve(State& state, Movers& movers, const Job& job, const StepSettings& settings);

private:
    struct Entry {
        bool whole_island;
        float inverse_mass;
        Vec3 centre;
        std::array<float, 6> inverse_inertia;
        Vec3f gain, spin_gain; ///< In each substep.
    };

    void enter_bodies(const State& state, const Movers& movers, const Job& job, const StepSettings& settings);
    /// Also marks, in `entry_of_`, the movers that have contacts.
    void colour(const Job& job);
    void prefetch_batch(const State& state, const Job& job, std::size_t batch) const;
    void fill_batch(const State& state, const Movers& movers, const Job& job, std::size_t batch, float substep);
    void read_batch(State& state, const Job& job, std::size_t batch, const StepSettings& settings) const;
    void run_substeps(int substeps, const StepSettings& settings);

    std::vector<std::uint32_t> entry_of_; ///< By mover.
    std::vector<std::uint32_t> entered_;  ///< Movers.
    std::vector<std::uint64_t> colours_;  ///< By mover: a bit for each colour of its contacts.
    std::vector<Entry> entries_;
    std::vector<BatchBody> bodies_;
    std::vector<std::uint16_t> colour_of_;
    Buckets by_colour_;
    std::vector<std::span<const std::uint32_t>> members_; ///< Of each batch.
    std::vector<std::size_t> colour_starts_;              ///< In `batches_`; after the last come the leftovers.
    std::vector<ContactBatch> batches_;
};

/// Moves a mover that touches nothing, as the solver would have.
void fly(Mover& mover, double dt);

} // namespace spall::cpu
