// All that a StressSolver remembers. Its pieces never move within their islands, so all is in the asset's frame.
#pragma once

#include "stress/load_solver.h"
#include "world/blueprint.h"

#include <spall/stress.h>

#include <map>

namespace spall::loads {

inline constexpr std::uint32_t no_island = 0;

struct LoadedPiece {
    std::uint32_t island = no_island;
    bool removed = false; ///< It stays in its island until that is split.
    Vec6 force{};         ///< About its centre, without gravity.

    friend SPALL_FIELDS(LoadedPiece, island, removed, force);
};

/// The faces of a broken bond press on each other while they are in one island, since your engine sees no contact
/// there.
enum class Seam : std::uint8_t { intact, bearing, open, gone };
SPALL_ENUM(Seam, gone);

struct LoadedBond {
    Seam seam = Seam::intact;
    Vec6 load{};  ///< What it has been found to bear.
    Vec6 trial{}; ///< From the last solve, where the next one starts. For an open crack, its stiffness times its gap.
    double give = 1;          ///< A bond that has yielded is this many times softer.
    double bend = 0;          ///< The most that it has bent for good.
    std::uint32_t yields = 0; ///< In how many solves in a row.

    friend SPALL_FIELDS(LoadedBond, seam, load, trial, give, bend, yields);
};

struct Island {
    StressIsland shown;
    std::vector<std::uint32_t> bonds; ///< Within it, but for those between fixed pieces.
    bool may_split = false;
    std::uint64_t solved_for = 0; ///< A hash of the forces under which its loads are final, or 0 while they are not.
    std::uint32_t steps_waited = 0;
    std::uint32_t crack_rounds = 0; ///< Solves in a row that opened or closed cracks.

    friend SPALL_FIELDS_EXCEPT(Island, (bonds), shown, may_split, solved_for, steps_waited, crack_rounds);
};

struct Structure {
    std::shared_ptr<const Blueprint> plan;
    std::uint64_t fingerprint = 0; ///< Of the asset.
    Vec3 gravity;
    std::vector<LoadedPiece> pieces;
    std::vector<LoadedBond> bonds;
    std::map<std::uint32_t, Island> islands;
    std::uint32_t last_id = no_island;

    bool is_fixed(std::uint32_t piece) const { return !plan->bodies[piece].type->dynamic(); }
    const Pose& centre(std::uint32_t piece) const { return plan->bodies[piece].motion.pose; }

    friend SPALL_FIELDS_EXCEPT(Structure, (plan), fingerprint, gravity, pieces, bonds, islands, last_id);
};

// islands.cpp
/// Works out from its pieces whether it is anchored, and its mass.
void weigh(const Structure& structure, StressIsland& island);
/// Replaces the island by the parts that its intact bonds hold together, and returns those, unless it is still whole.
std::optional<std::vector<std::uint32_t>> split(Structure& structure, std::uint32_t island);

// solve.cpp
/// Breaks an intact bond, or crushes the faces of a broken one.
void crack(LoadedBond& bond);
/// In world coordinates.
Load load_of(const Structure& structure, std::uint32_t bond);
/// Whether its loads are final under the forces that it has now.
bool is_settled(const Structure& structure, const Island& island);
/// With no force and no spin, a free island has no loads.
bool settle_if_unloaded(Structure& structure, Island& island);

class IslandSolver {
public:
    /// Finds the island's loads under its forces, and leaves them in `LoadedBond::trial`. Returns whether they
    /// converged.
    bool solve(Structure& structure, const Island& island, double effort, TaskSystem* tasks);
    /// After a solve that converged: settles the island, or changes what gives first, which calls for another solve.
    void judge(Structure& structure, Island& island, std::vector<StressBreak>& breaks) const;

private:
    bool open_and_close_cracks(Structure& structure, Island& island) const;

    Network network_; ///< Its links are the island's bonds, in their order.
    LoadSolver solver_;
};

// saves.cpp
Bytes encode_structure(Structure structure);
Result<Structure> decode_structure(std::span<const std::uint8_t> bytes, const Structure& present);

} // namespace spall::loads
