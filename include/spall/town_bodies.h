// Shows buildings and their damage in a world. Nothing here changes the damage.
#pragma once

#include <spall/town.h>
#include <spall/world.h>

namespace spall {

enum class BuildingRule : std::uint8_t {
    exact,      ///< Parts are fixed bodies until the damage rule lets them go.
    true_loads, ///< Parts are bonded pieces. Events only take out what they hit, and the solver decides what falls.
};

struct TownBodiesDef {
    /// How many parts each `update` may remodel, how many it may blast apart, and how many it may shatter.
    int cuts_per_update = 12;
    /// No `update` leaves more loose lumps and sections than this: near it sections stay whole, and past it the oldest
    /// are removed. They are the world's debris, so its `DebrisDef` limits them too, as it does bonded pieces.
    std::size_t max_debris = 1200;
    double shatter_speed = 4; ///< A falling section breaks up when it lands faster than this, in m/s.
};

/// The bodies of a town's buildings, in one world. A copy made with a snapshot of that world continues from it.
class TownBodies {
public:
    struct Part {
        Town::Lot lot = 0;
        std::uint32_t part = 0;
    };

    /// `show` refuses a faulty `def`.
    explicit TownBodies(const TownBodiesDef& def = {});
    TownBodies(const TownBodies& other);
    TownBodies& operator=(const TownBodies& other);
    ~TownBodies();

    /// Adds a building as it stands, with rubble where parts are gone. Copies of one `Building` share their meshes.
    Status show(World& world, Town::Lot lot, const Town::Site& site, BuildingRule rule = BuildingRule::exact);
    /// Removes a building's bodies, and its debris.
    Status hide(World& world, Town::Lot lot);
    bool shows(Town::Lot lot) const;

    /// Queues what `town.apply_damage(event)` has just returned. It skips lots that are not shown.
    Status follow(const Town& town, const DamageEvent& event, std::span<const Town::Change> changes);
    /// Call it before each step. It releases the parts that are due by `tick`, and does a bounded amount of cutting.
    Status update(World& world, std::uint64_t tick);
    /// Whether the bodies still lag behind the damage.
    bool behind() const;

    /// Goes with a save of the world, and with each building's `encode_damage`.
    Bytes save() const;
    /// `town` must hold the buildings that were shown.
    Status resume(std::span<const std::uint8_t> save, const Town& town);

    /// The part that a body is, or broke from.
    std::optional<Part> part_of(BodyId body) const;
    /// All that stands or lies of a building.
    std::vector<BodyId> bodies(Town::Lot lot) const;

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace spall
