// An island that is not live, as a network: its bonds, the springs of what cannot move beneath it, and the forces
// with which all else last acted on it.
#pragma once

#include "dynamics/motion/pushes.h"
#include "dynamics/state.h"
#include "stress/load_solver.h"

namespace spall::cpu {

class IslandNetwork {
public:
    struct Input {
        State& state;
        Slot island;
        std::span<std::uint32_t> node_of; ///< Scratch, by body.
        std::span<Vec6> motion_of;        ///< By body. No job moves a piece, since other jobs read its pose.
        const StepSettings& settings;     ///< With the tasks of this island's own job.
        /// It has just been made, so it may rest on whatever touches it, and its joints may hold it.
        bool newborn = false;
    };
    void build(const Input& input);
    void add_pushes(const Input& input, std::span<const Push> pushes);

    /// A support cannot pull, nor rub harder than friction allows. Those that try are let go, and it is solved again
    /// (an active set). Returns whether that settled, with converged loads.
    bool solve(const Input& input, double dt, int most_rounds);
    /// Moves the loads of its bonds and supports by `share` of the way to those that were found.
    void store_loads(const Input& input, double share) const;

    std::span<const Vec6> motions() const { return solver_.motions(); }

    /// The first links are the island's bonds, in its order.
    Network network;
    /// The nodes that touch other dynamic bodies.
    std::vector<std::uint32_t> touched;
    double pressing = 0; ///< The sum of the sizes of all forces on it but gravity.
    double unsteady = 0; ///< By how much those of contacts differ from their recent means.
    int rounds = 0;      ///< Solves since it was built.
    bool borne = false;  ///< Some dynamic body or joint presses on it, and would give if it did.

private:
    struct Support {
        Slot contact;
        std::uint32_t first_link;
    };
    struct HeldJoint {
        Slot joint;
        std::uint32_t link;
    };

    void add_bonds(const Input& input);
    void add_contact(const Input& input, Slot contact);
    void add_support(const Input& input, Slot contact);
    void add_joint(const Input& input, Slot joint);
    bool release_supports(const Input& input);

    LoadSolver solver_;
    std::vector<Support> supports_;
    std::vector<HeldJoint> joints_;
};

} // namespace spall::cpu
