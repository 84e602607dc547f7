#include "player/scene_town.h"

#include "buildings/building_index.h"
#include "core/algebra.h"
#include "damage/airblast.h"
#include "player/item_readers.h"
#include "player/player_state.h"
#include "player/selection.h"
#include "text/bad_input.h"
#include "text/json_writer.h"

#include <spall/building_recipe.h>

namespace spall {
namespace {

constexpr std::size_t parts_shown_at_once = 15'000;
constexpr double notice_distance = 2;
/// Past this either way, no hit tells one strength from another.
constexpr double least_strength = 1e-30;

std::string bytes_in_hexadecimal(std::span<const std::uint8_t> bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const std::uint8_t byte : bytes) text.append({digits[byte / 16], digits[byte % 16]});
    return text;
}

void add_generated(Scene& scene, std::string name, const Building& building, Placement placement) {
    scene.events.push_back({0, placing(std::move(name), {building, placement, {}}), {}});
}

Building generated(const BuildingRecipe& recipe) {
    return value_of(Building::create(value_of(generate_building(recipe))));
}

BuildingMaterial coloured(const Material& physical, std::array<float, 3> colour) {
    BuildingMaterial material = building_material(physical);
    material.colour = colour;
    return material;
}

} // namespace

Status SceneTown::add(PlayerState& player, const std::string& name, Town::Site site, BuildingRule rule) {
    const Town::Lot lot = sites_.size();
    sites_.push_back(site);
    rules_.push_back(rule);
    labels_.push_back(name);
    player.describers.emplace_back([name, site, rule](SceneTraits& traits) {
        traits.begin("building", name);
        JsonObject placed;
        placed.add("position", site.placement.position.as<double>() / 100).add("heading", site.placement.heading);
        placed.add("true_loads", rule == BuildingRule::true_loads)
            .add("design", hash_text(site.building.fingerprint()));
        traits.add(placed.add("damage", hash_text(damage_hash(site.building, site.damage))));
        for (const BuildingMaterial& material : site.building.def().materials) traits.add_fields(material.physical);
    });
    const std::size_t parts = site.building.def().parts.size();
    SPALL_TRY(town_.add(lot, std::move(site)));
    player.name(name, {.section = "buildings",
                       .report = [this, lot](const World& world) { return report(world, lot); },
                       .remove = [this, lot](World& world) { return remove(world, lot); }});
    if (rule == BuildingRule::exact && parts_shown_ >= parts_shown_at_once) {
        ++lots_waiting_;
        return {};
    }
    parts_shown_ += parts;
    return bodies_.show(player.world, lot, *town_.find(lot), rule);
}

Status SceneTown::remove(World& world, Town::Lot lot) {
    SPALL_TRY(town_.remove(lot));
    if (bodies_.shows(lot)) return bodies_.hide(world, lot);
    --lots_waiting_;
    return {};
}

Result<bool> SceneTown::damage(const World& world, DamageEvent event, bool exact_only) {
    event.tick = world.stats().steps + 1;
    std::vector<Town::Lot> lots = town_.lots_near(event.position, std::max(event.radius, 0));
    std::erase_if(lots, [&](Town::Lot lot) { return exact_only && rules_[lot] != BuildingRule::exact; });
    SPALL_TRY(check_event(event));
    std::vector<Town::Change> changes;
    for (const Town::Lot lot : lots) {
        const auto strengths = strengths_.find(lot);
        const DamageFelt felt = [&](std::uint32_t part, std::int64_t damage) -> std::int64_t {
            if (strengths == strengths_.end()) return damage;
            return std::llround(std::min(double(damage) / strengths->second[part], double(max_event_energy)));
        };
        const Town::Site& site = *town_.find(lot);
        DamageOutcome outcome = apply_checked_damage(site.building, site.placement, site.damage, event, felt);
        if (outcome.damage == site.damage) continue;
        SPALL_TRY_ASSIGN(Town::Site changed, town_.remove(lot));
        changed.damage = std::move(outcome.damage);
        SPALL_TRY(town_.add(lot, std::move(changed)));
        changes.push_back({lot, std::move(outcome.timeline)});
    }
    SPALL_TRY(bodies_.follow(town_, event, changes));
    return !changes.empty();
}

bool SceneTown::has_exact_building_near(Vec3 position, double radius) const {
    const auto centre = to_centimetres(position);
    if (!centre) return false;
    return std::ranges::any_of(town_.lots_near(*centre, static_cast<std::int32_t>(100 * std::min(radius, 500.0))),
                               [&](Town::Lot lot) { return rules_[lot] == BuildingRule::exact; });
}

Status SceneTown::show_waiting(World& world, Town::Lot lot) {
    if (bodies_.shows(lot) || town_.find(lot) == nullptr) return {};
    SPALL_TRY(bodies_.show(world, lot, *town_.find(lot)));
    --lots_waiting_;
    return {};
}

Status SceneTown::show_near(World& world, Centimetres position, double reach) {
    for (const Town::Lot lot : town_.lots_near(position, static_cast<std::int32_t>(100 * reach)))
        SPALL_TRY(show_waiting(world, lot));
    return {};
}

Status SceneTown::show_around(World& world, Vec3 position, double reach) {
    const auto centre = to_centimetres(position);
    return lots_waiting_ > 0 && centre ? show_near(world, *centre, std::min(reach, 500.0)) : Status{};
}

Status SceneTown::show_called(World& world, std::string_view path) {
    for (Town::Lot lot = 0; lots_waiting_ > 0 && lot < labels_.size(); ++lot) {
        if (path_within(labels_[lot], path)) SPALL_TRY(show_waiting(world, lot));
    }
    return {};
}

std::optional<std::vector<BodyId>> SceneTown::bodies_called(std::string_view path) const {
    for (Town::Lot lot = 0; lot < labels_.size(); ++lot) {
        const std::vector<std::uint32_t> parts = parts_called(labels_[lot], sites_[lot].building, path);
        if (parts.empty()) continue;
        return filtered(bodies_.bodies(lot),
                        [&](BodyId body) { return std::ranges::binary_search(parts, bodies_.part_of(body)->part); });
    }
    return {};
}

std::optional<TownBodies::Part> SceneTown::standing_part(const World& world, BodyId body) const {
    const auto found = bodies_.part_of(body);
    if (!found || rules_[found->lot] != BuildingRule::exact) return {};
    const Town::Site* site = town_.find(found->lot);
    const bool stands = site != nullptr && site->damage.of(found->part).state != PartState::gone &&
                        world.info(body)->motion == Motion::fixed;
    return stands ? found : std::nullopt;
}

bool SceneTown::weaken_part(const World& world, BodyId body, double factor) {
    const auto found = standing_part(world, body);
    if (!found) return false;
    const std::vector<BuildingPart>& parts = town_.find(found->lot)->building.def().parts;
    if (parts[found->part].indestructible) return false;
    double& strength = strengths_.try_emplace(found->lot, parts.size(), 1.0).first->second[found->part];
    strength = std::clamp(strength * factor, least_strength, 1 / least_strength);
    return true;
}

Result<bool> SceneTown::destroy_part(const World& world, BodyId body) {
    const auto found = standing_part(world, body);
    if (!found) return false;
    const Town::Site* site = town_.find(found->lot);
    // However strong it was made.
    if (const auto lot = strengths_.find(found->lot); lot != strengths_.end()) lot->second[found->part] = 1;
    // The rule knows only hits, so this is one that is too short to leave the middle of the part.
    const auto corners =
        mapped(site->building.def().parts[found->part].envelope, [](Centimetres point) { return point.as<double>(); });
    const Quat heading = rotation_about({0, 1, 0}, site->placement.heading % 360 * pi / 180);
    SPALL_TRY_ASSIGN(const Centimetres middle,
                     to_centimetres((site->placement.position.as<double>() + heading * mean_of(corners)) / 100.0));
    return damage(world, {.position = middle, .radius = 2, .energy = max_event_energy}, true);
}

Status SceneTown::show_along(World& world, const ShotDef& def) {
    constexpr double furthest = 3000;
    for (double along = 0; lots_waiting_ > 0 && along < std::min(def.range, furthest); along += notice_distance) {
        const auto position = to_centimetres(def.from + normalized(def.velocity) * along);
        if (position) SPALL_TRY(show_near(world, *position, notice_distance));
    }
    return {};
}

Status SceneTown::wear(const World& world, const ShotDef& def, const ShotResult& shot) {
    // So about 170 rifle rounds breach a brick wall.
    constexpr double joules_to_a_unit = 500;
    for (const Passage& passage : shot.passages) {
        const auto part = bodies_.part_of(passage.body);
        const auto position = to_centimetres((passage.entry + passage.exit) / 2.0);
        if (!part || rules_[part->lot] != BuildingRule::exact || !position) continue;
        const double work = def.mass * (square(passage.entry_speed) - square(passage.exit_speed)) / 2;
        const std::int64_t energy = std::llround(std::min(work / joules_to_a_unit, double(max_event_energy)));
        if (energy > 0) SPALL_TRY(damage(world, {.position = *position, .radius = 2, .energy = energy}, true));
    }
    return {};
}

Status SceneTown::blast(const World& world, const ExplosionDef& def) {
    // So a brick wall is breached by the impulse that throws it at 3 m/s, and a pane cracks at 60 Pa·s.
    constexpr double impulse_to_a_unit = 3, least_damage = 20;
    const auto position = to_centimetres(def.position);
    if (!position) return {};
    const damage::Charge charge(def.tnt);
    // A part takes the mean over its face, which is nowhere as near as its nearest point.
    const auto damage_at = [&](double distance) {
        return charge.at(std::sqrt(1 + square(distance))).reflected_impulse / impulse_to_a_unit;
    };
    // An event falls off along a straight line, and hits add up, so a few of them follow the curve by its chords.
    // Near the charge, where the curve is still getting steeper, the steepest chord serves.
    double slope = std::max(damage_at(0) - damage_at(1), damage_at(1) - damage_at(2));
    for (double radius = 1; slope > 0; radius *= 2) {
        const double here = damage_at(radius);
        const bool is_last = here < least_damage || 200 * radius > max_event_radius;
        const double next_slope = is_last ? 0 : std::min(slope, (here - damage_at(2 * radius)) / radius);
        const auto energy = std::llround((slope - next_slope) * radius);
        SPALL_TRY(damage(world, {.position = *position, .radius = std::int32_t(100 * radius), .energy = energy}, true));
        slope = next_slope;
    }
    return {};
}

bool SceneTown::has_exact_building() const {
    for (Town::Lot lot = 0; lot < rules_.size(); ++lot) {
        if (rules_[lot] == BuildingRule::exact && town_.find(lot) != nullptr) return true;
    }
    return false;
}

Status SceneTown::show_near_moving_bodies(World& world) {
    for (const BodyId body : world.bodies()) {
        if (body.index >= known_fixed_.size()) known_fixed_.resize(body.index + 1);
        if (known_fixed_[body.index] == body) continue;
        const BodyInfo info = *world.info(body);
        if (info.motion == Motion::fixed) {
            known_fixed_[body.index] = body;
            continue;
        }
        const BodyState state = *world.state(body);
        const auto position = to_centimetres(Pose{state.position, state.rotation} * info.mass.centre);
        if (state.asleep || !position) continue;
        // No point of a plausible body is further from its centre than twice its radius of gyration.
        const double size = info.mass.mass > 0 ? 2 * std::sqrt(trace(info.mass.inertia) / info.mass.mass) : 0;
        const double reach = std::min(500.0, notice_distance + size + length(state.velocity) * world.dt());
        SPALL_TRY(show_near(world, *position, reach));
    }
    return {};
}

Status SceneTown::before_step(World& world) {
    if (empty()) return {};
    SPALL_TRY(bodies_.update(world, world.stats().steps + 1));
    return lots_waiting_ > 0 ? show_near_moving_bodies(world) : Status{};
}

std::optional<SceneTown::Label> SceneTown::label_of(BodyId body) const {
    const auto found = bodies_.part_of(body);
    if (!found) return {};
    const auto lot = static_cast<std::size_t>(found->lot);
    return Label{found->lot, labels_[lot], sites_[lot].building.def().parts[found->part].key};
}

SceneTown::Saved SceneTown::save() const {
    Saved saved{.bodies = bodies_.save(), .strengths = strengths_};
    for (Town::Lot lot = 0; lot < sites_.size(); ++lot) {
        if (const Town::Site* site = town_.find(lot)) saved.damage[lot] = encode_damage(site->building, site->damage);
    }
    return saved;
}

void SceneTown::resume(const Saved& saved) {
    town_ = {};
    for (const auto& [lot, damage] : saved.damage) {
        if (lot >= sites_.size()) refuse("the save has more buildings than the scene");
        Town::Site site = sites_[static_cast<std::size_t>(lot)];
        site.damage = value_of(decode_damage(site.building, damage), concat("building ", lot));
        require(town_.add(lot, std::move(site)));
    }
    for (const auto& [lot, strengths] : saved.strengths) {
        const auto is_possible = [](double strength) { return strength >= least_strength; };
        if (lot >= sites_.size() || strengths.size() != sites_[std::size_t(lot)].building.def().parts.size() ||
            !std::ranges::all_of(strengths, is_possible))
            refuse("the save gives building ", lot, " strengths that it cannot have");
    }
    strengths_ = saved.strengths;
    require(bodies_.resume(saved.bodies, town_));
    known_fixed_.clear();
    lots_waiting_ = 0;
    for (const auto& entry : saved.damage) lots_waiting_ += bodies_.shows(entry.first) ? 0 : 1;
}

struct Weighbridge {
    World world;
    TownBodies bodies;
    std::set<const BuildingDef*> designs;
};

MassTally SceneTown::mass_without_bodies(const Town::Site& site) const {
    if (!weighbridge_) weighbridge_ = std::make_shared<Weighbridge>();
    auto& [world, bodies, designs] = *weighbridge_;
    // A town may have ten thousand designs.
    constexpr std::size_t most_designs = 32;
    const Town::Lot lot = designs.size();
    require(bodies.show(world, lot, site));
    MassTally tally;
    for (const BodyId body : bodies.bodies(lot)) tally.add(world, body);
    if (designs.size() == most_designs || !designs.insert(&site.building.def()).second)
        require(bodies.hide(world, lot));
    return tally;
}

std::string SceneTown::report(const World& world, Town::Lot lot) const {
    const Town::Site* site = town_.find(lot);
    if (site == nullptr) return {};
    MassTally tally = bodies_.shows(lot) ? MassTally{} : mass_without_bodies(*site);
    for (const BodyId body : bodies_.bodies(lot)) tally.add(world, body);
    JsonObject report = site_report(*site, rules_[lot]);
    return to_json(tally.write(report));
}

JsonObject site_report(const Town::Site& site, BuildingRule rule) {
    JsonObject parts;
    for (std::uint32_t part = 0; part < site.building.def().parts.size(); ++part) {
        const PartDamage damage = rule == BuildingRule::exact ? site.damage.of(part) : site.damage.by_hits(part);
        parts.add(site.building.def().parts[part].key, to_string(damage.state));
    }
    JsonObject report;
    report.add("damage_hash", hash_text(damage_hash(site.building, site.damage)));
    return report.add("damage", bytes_in_hexadecimal(encode_damage(site.building, site.damage))).add("parts", parts);
}

std::function<Status(ScenePlayer&)> placing(std::string name, Town::Site site, BuildingRule rule) {
    return [name = std::move(name), site = std::move(site), rule](ScenePlayer& player) {
        PlayerState& state = PlayerState::of(player);
        return state.town.add(state, name, site, rule);
    };
}

Scene house_scene() {
    Scene scene;
    add_generated(scene, "house",
                  generated({.seed = 3, .footprint = {{-5.5, -4.5}, {5.5, -4.5}, {5.5, 2}, {0, 2}, {0, 5}, {-5.5, 5}}}),
                  {});
    return scene;
}

Scene town_scene() {
    const BuildingMaterial stone = building_material(materials::stone),
                           concrete = building_material(materials::concrete);
    const std::vector<Building> designs{
        generated({.seed = 1, .width = 10, .depth = 7.5}),
        generated({.seed = 2, .width = 12, .depth = 10, .storeys = 4, .roof = RoofType::flat, .walls = concrete}),
        generated({.seed = 3,
                   .footprint = {{-6, -5}, {6, -5}, {6, 1}, {0, 1}, {0, 5}, {-6, 5}},
                   .walls = coloured(materials::brick, {0.55F, 0.38F, 0.18F})}),
        generated({.seed = 4,
                   .width = 9,
                   .depth = 7,
                   .storeys = 1,
                   .roof = RoofType::hipped,
                   .walls = building_material(materials::wood)}),
        generated({.seed = 5,
                   .width = 12.5,
                   .depth = 9,
                   .storeys = 3,
                   .walls = coloured(materials::brick, {0.27F, 0.1F, 0.07F})}),
        generated(
            {.seed = 6,
             .footprint = {{-1.8, -4}, {1.8, -4}, {4, -1.8}, {4, 1.8}, {1.8, 4}, {-1.8, 4}, {-4, 1.8}, {-4, -1.8}},
             .storeys = 5,
             .roof = RoofType::hipped,
             .walls = stone}),
        generated({.seed = 7, .width = 10, .depth = 8, .roof = RoofType::hipped, .walls = stone})};
    Scene scene;
    for (int i = 0; i < 16; ++i) {
        // Two streets, with the houses of each facing one another.
        const int column = i % 4, row = i / 4;
        const Centimetres position{1650 * column - 2475, 0, 3400 * (row / 2) + 1900 * (row % 2) - 2650};
        add_generated(scene, concat("building", i), designs[static_cast<std::size_t>(i * 3 + 1) % designs.size()],
                      {position, 180 * (row % 2)});
    }
    return scene;
}

} // namespace spall
