// Finds the bodies that a name, or a region on its way, stands for.
#pragma once

#include "asset/convex_region.h"

#include <spall/building.h>
#include <spall/direction.h>

namespace spall {

struct PlayerState;

/// What follows `owner` and a slash in `path`; empty if `path` is `owner` itself.
std::optional<std::string_view> path_within(std::string_view owner, std::string_view path);

/// The pieces that `NAME` or `NAME/PIECE` means of this instance.
std::vector<std::uint32_t> pieces_called(const Scene::Instance& instance, std::string_view path);

/// The parts that `NAME` or `NAME/KEY` means of the building with this `name`.
std::vector<std::uint32_t> parts_called(std::string_view name, const Building& building, std::string_view path);

/// Those that are still there. There is no list for a name that the scene lacks.
std::optional<std::vector<BodyId>> bodies_called(const PlayerState& state, std::string_view path);

/// What is left of a destructible body that has broken.
std::vector<BodyId> shards_called(const PlayerState& state, std::string_view name);

Vec3 centre_of_mass(const World& world, BodyId body);

/// The first step that begins at `time` or later.
std::uint64_t first_step_at(double time, double dt);

/// A selection over the steps of one event. A share counts from 0 at their start to 1 at their end.
class Selector {
public:
    /// Throws if the selection is faulty.
    Selector(const Selection& selection, double time, double duration, double dt);

    Scene::Event event(std::function<Status(ScenePlayer&)> act) const;
    /// At the start of the step for which the event is acting, or `later` steps on.
    double share(const PlayerState& state, int later = 0) const;
    bool travels() const { return travel_ != Vec3{}; }
    bool has_region() const { return region_.has_value(); }
    Vec3 travel() const { return travel_; }
    /// The region's, or else the origin.
    Vec3 position_at(double share) const { return start_ + travel_ * share; }

    /// Whether the region holds the point at any time between two shares, so that a fast one skips nothing.
    bool passes(Vec3 point, double from, double to) const;
    /// In rising order. It gives bodies to the buildings that it needs, and throws for an unknown name.
    std::vector<BodyId> bodies(PlayerState& state, double from, double to) const;
    /// Those of the scene's that are still whole, and of which it takes any part.
    std::vector<BodyId> destructibles(const PlayerState& state, double from, double to) const;
    /// Whether it takes all of a body.
    bool encloses(const World& world, BodyId body, double from, double to) const;

private:
    std::string of_;
    std::optional<ConvexRegion> region_;
    std::vector<Vec3> outline_; ///< The region's corners, from its position.
    Vec3 start_, travel_;
    std::uint64_t step_ = 1, steps_ = 1;
};

} // namespace spall
