// True loads for another physics engine. It needs no world.
#pragma once

#include <spall/world.h>

namespace spall {

struct StressDef {
    Vec3 position; ///< With `rotation`, places the asset in your world.
    Quat rotation;
    Vec3 gravity{0, -9.81, 0};
    /// As for an instance. It needs a fixed piece, from which the loads at rest follow.
    std::optional<StandingStrength> standing_strength;
    /// How many bonds a step may solve for, summed over its solves. Each step makes at least one solve, and what is
    /// left waits for the next, so a collapse is slower and no less complete.
    std::size_t budget = SIZE_MAX;
    double effort = 1;                 ///< Multiplies the iterations that one solve of a large island may take.
    std::shared_ptr<TaskSystem> tasks; ///< Shares out the loops of large islands.
};

/// Pieces that bonds hold together, which your engine moves as one rigid body. Its pieces never change: when it
/// splits, others take its place.
struct StressIsland {
    std::uint32_t id = 0;     ///< From 1, and never used again.
    std::uint32_t parent = 0; ///< The island that its pieces were in before the step that made it; 0 for the first.
    std::vector<std::uint32_t> pieces; ///< By rising index in the asset.
    bool anchored = false;             ///< It has the fixed pieces and all that they hold, and stays where it is.
    MassProperties mass;               ///< Of the pieces that are not fixed, in the asset's frame.
    Pose pose;                         ///< Of the asset's frame, so a piece is at `pose * piece.pose`.
    Vec3 velocity;                     ///< Of the centre of mass.
    Vec3 angular_velocity;
};

/// Where your engine has taken a free island.
struct IslandMotion {
    std::uint32_t island = 0;
    Pose pose;
    Vec3 velocity, angular_velocity;
};

/// What a contact or a joint exerts on a piece, in world coordinates: its impulse over the length of your step.
struct PieceForce {
    std::uint32_t piece = 0;
    Vec3 force, point;
    Vec3 torque; ///< On top of the force's moment.
};

struct StressBond {
    bool broken = false;
    Load load; ///< On its first piece, in world coordinates. Zero once it is broken.
};

struct StressBreak {
    std::uint32_t bond = 0;
    Load load; ///< As it gave.
};

/// Of the last step. Before the first, `added` lists all the islands.
struct StressEvents {
    std::vector<StressBreak> breaks;           ///< By loads, in the order in which they gave.
    std::vector<std::uint32_t> removed, added; ///< Islands.
};

struct StressReport {
    std::uint32_t solves = 0;
    std::uint32_t unconverged_solves = 0; ///< Nothing breaks on these. The next step goes on from where they got.
    std::size_t work = 0;                 ///< As `StressDef::budget` counts it.
    std::uint32_t waiting = 0;            ///< Islands whose loads are not final yet.
};

/// The loads in one instance of an asset, and what breaks under them. Pieces and bonds go by their indices in the
/// asset. Calls that fail leave it as it was. A copy is independent, and serves as a snapshot.
class StressSolver {
public:
    static Result<StressSolver> create(const Asset& asset, const StressDef& def = {});
    StressSolver(const StressSolver& other);
    StressSolver(StressSolver&&) noexcept;
    StressSolver& operator=(StressSolver other) noexcept;
    ~StressSolver();

    /// Call it after each of your engine's steps. An island that `motions` leaves out keeps its last motion, but a
    /// force lasts only while it is given. Gravity is not among them.
    Status step(std::span<const IslandMotion> motions = {}, std::span<const PieceForce> forces = {});
    /// The islands follow these two in the next step.
    Status break_bonds(std::span<const std::uint32_t> bonds);
    Status remove_pieces(std::span<const std::uint32_t> pieces);
    Status set_gravity(Vec3 gravity);

    const StressEvents& events() const;
    const StressReport& report() const;
    /// By rising id.
    std::vector<std::uint32_t> islands() const;
    /// Null if there is no such island now. The pointer lasts until the next `step` or `resume`.
    const StressIsland* island(std::uint32_t id) const;
    /// Null for a piece that was removed.
    const StressIsland* island_of(std::uint32_t piece) const;
    Result<StressBond> state(std::uint32_t bond) const;
    /// By bond; 0 for one that is broken.
    std::vector<float> utilisations() const;

    /// Its damage, loads and islands, without the asset.
    Bytes save() const;
    /// It must have been made from the same asset. It goes on exactly, if it was also made with the same `StressDef`.
    Status resume(std::span<const std::uint8_t> save);

private:
    struct Impl;
    explicit StressSolver(std::unique_ptr<Impl> impl);
    std::unique_ptr<Impl> impl_;
};

} // namespace spall
