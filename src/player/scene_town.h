// The buildings of a scene that is being played.
#pragma once

#include "core/fields.h"
#include "player/scene_report.h"

#include <spall/scene.h>
#include <spall/town_bodies.h>

#include <map>

namespace spall {

/// Gives buildings bodies at once up to a budget of parts, and past it only when a moving body comes near.
class SceneTown {
public:
    /// By lot, the factor on each part's thresholds. Only lots that have been weakened are there.
    using Strengths = std::map<Town::Lot, std::vector<double>>;
    struct Saved {
        std::map<Town::Lot, std::vector<std::uint8_t>> damage; ///< Of the lots that have not been removed.
        std::vector<std::uint8_t> bodies;
        Strengths strengths;

        friend SPALL_FIELDS(Saved, damage, bodies, strengths);
    };

    Status add(PlayerState& player, const std::string& name, Town::Site site, BuildingRule rule);
    /// Returns whether any building took harm.
    Result<bool> damage(const World& world, DamageEvent event, bool exact_only = false);
    /// Gives bodies to the buildings that a round may hit.
    Status show_along(World& world, const ShotDef& def);
    /// Counts a round's work as damage under the exact rule.
    Status wear(const World& world, const ShotDef& def, const ShotResult& shot);
    /// Likewise for the impulse of a charge.
    Status blast(const World& world, const ExplosionDef& def);
    /// Gives bodies to the building that `NAME` or `NAME/KEY` means, if any; or to those near a place.
    Status show_called(World& world, std::string_view path);
    Status show_around(World& world, Vec3 position, double reach);
    /// There is no list unless the path means parts of a building. Some may have left the world.
    std::optional<std::vector<BodyId>> bodies_called(std::string_view path) const;
    /// If the body is a standing part under the exact rule, that counts it as gone. Returns whether it is.
    Result<bool> destroy_part(const World& world, BodyId body);
    /// Likewise, but later hits harm the part as if its thresholds were `factor` times as high.
    bool weaken_part(const World& world, BodyId body, double factor);
    bool has_exact_building() const;
    bool has_exact_building_near(Vec3 position, double radius) const;
    Status before_step(World& world);
    bool empty() const { return sites_.empty(); }

    struct Label {
        Town::Lot lot = 0;
        std::string building, key;
    };
    /// Of the part that a body is, or broke from.
    std::optional<Label> label_of(BodyId body) const;

    /// By their labels.
    std::map<std::string, Building, std::less<>> buildings() const {
        std::map<std::string, Building, std::less<>> all;
        for (std::size_t lot = 0; lot < sites_.size(); ++lot) all.emplace(labels_[lot], sites_[lot].building);
        return all;
    }

    Saved save() const;
    /// Throws if the buildings are others.
    void resume(const Saved& saved);

private:
    std::optional<TownBodies::Part> standing_part(const World& world, BodyId body) const;
    Status show_waiting(World& world, Town::Lot lot);
    Status show_near(World& world, Centimetres position, double reach);
    Status show_near_moving_bodies(World& world);
    Status remove(World& world, Town::Lot lot);
    std::string report(const World& world, Town::Lot lot) const;
    MassTally mass_without_bodies(const Town::Site& site) const;

    Town town_;
    TownBodies bodies_;
    Strengths strengths_;
    std::vector<BodyId> known_fixed_; ///< By index. Nearly all bodies are fixed, and asking about each is slow.
    std::vector<Town::Site> sites_;   ///< By lot, as they were added.
    std::vector<BuildingRule> rules_; ///< By lot.
    std::vector<std::string> labels_; ///< By lot.
    /// Where buildings without bodies are weighed. It keeps one of each design, since modelling that is the slow part.
    mutable std::shared_ptr<struct Weighbridge> weighbridge_;
    std::size_t parts_shown_ = 0, lots_waiting_ = 0;
};

/// An action that adds a building.
std::function<Status(ScenePlayer&)> placing(std::string name, Town::Site site, BuildingRule rule = BuildingRule::exact);

Scene house_scene();
Scene town_scene();

} // namespace spall
