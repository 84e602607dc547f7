#include "player/scene_traits.h"

#include "core/algebra.h"
#include "core/random.h"
#include "player/physics_json.h"
#include "text/words.h"

namespace spall {
namespace {

/// Such as `"dt" is 0.01 here, and 0.02 in the save`.
std::string differing_member(const std::string& now, const std::string& then) {
    const JsonDocument present(now, "the scene"), saved(then, "the save");
    std::vector<Json> members = present.root().members();
    for (const Json& member : saved.root().members()) members.push_back(member);
    for (const Json& member : members) {
        const Json here = present.root()[member.key()], there = saved.root()[member.key()];
        const auto shown = [](const Json& value) { return value ? to_json(value) : "unset"; };
        if (shown(here) == shown(there)) continue;
        if (member.is(JsonKind::text)) return concat(in_quotes(member.key()), " differs");
        return concat(in_quotes(member.key()), " is ", shown(here), " here, and ", shown(there), " in the save");
    }
    return "it is described otherwise";
}

} // namespace

std::uint64_t digest_of(Archive::Field value) { return checksum_of(encode({"SPALLSUM"}, value)); }

SceneTraits::SceneTraits(const Scene& scene) {
    const WorldDef& world = scene.world;
    things_.push_back({"the settings"});
    JsonObject settings;
    settings.add("gravity", world.gravity).add("dt", world.dt).add("effort", world.effort).add("sleep", world.sleep);
    settings.add("ground", world.ground)
        .add("auto_bond", scene.auto_bond)
        .add("max_projectiles", world.max_projectiles);
    if (world.budget.work < unlimited) settings.add("work", world.budget.work);
    add(settings.add("cutting_per_step", world.cutting_per_step));
    things_.push_back({"the debris"});
    const DebrisDef& debris = world.debris;
    JsonObject limits;
    limits.add("lifetime", debris.lifetime).add("fade", debris.fade).add("smallest", debris.smallest);
    add(limits.add_unless<std::size_t>("budget", debris.budget, SIZE_MAX));
    things_.push_back({"the ground"});
    if (world.ground) add_fields(world.ground_material);

    for (const Scene::Body& body : scene.bodies) add_body(body);
    std::map<const Asset*, JsonObject> assets;
    for (const Scene::Instance& instance : scene.instances) {
        const Asset& asset = *instance.asset;
        begin("model or structure", instance.name);
        add_fields(instance.def);
        for (const Material& material : asset.materials) add_fields(material);
        JsonObject& cut = assets[&asset];
        if (cut.empty()) {
            const Bounds bounds = bounds_around(asset.pieces, [&](const Piece& piece) { return piece.pose.position; });
            cut.add("pieces", asset.pieces.size()).add("size between piece centres", extent(bounds));
            cut.add("shape or look of a piece", digest_text(asset.pieces)).add("bonds", digest_text(asset.bonds));
        }
        add(cut);
        if (instance.track) add_track(*instance.track);
        if (!instance.held_pieces.empty()) add(JsonObject().add("hold", digest_text(instance.held_pieces)));
    }
}

void SceneTraits::add_body(const Scene::Body& body) {
    const BodyDef& def = body.def;
    begin("body", body.name);
    JsonObject shape, rest;
    if (std::holds_alternative<Box>(def.shape) || std::holds_alternative<Sphere>(def.shape) ||
        std::holds_alternative<Capsule>(def.shape)) {
        write_shape(shape, def.shape);
    } else {
        shape.add("shape", digest_text(def.shape));
    }
    if (def.mesh) shape.add("size, shape or look of the model", digest_text(def.mesh));
    add(shape);
    add_fields(def.material);
    add_start({def.position, def.rotation}, def.velocity, def.angular_velocity);
    rest.add("fixed", def.motion == Motion::fixed).add("kinematic", def.motion == Motion::kinematic);
    rest.add("linear_damping", def.linear_damping).add("angular_damping", def.angular_damping).add("grain", def.grain);
    rest.add("group", def.filter.group).add("mask", def.filter.mask).add("destructible", body.destructible.has_value());
    add(rest.add("mass", digest_text(def.mass)));
    if (body.destructible) add_fields(*body.destructible);
    if (body.track) add_track(*body.track);
    if (body.held) add(JsonObject().add("hold", true));
}

void SceneTraits::add_track(const PoseTrack& track) {
    std::uint64_t hash = 0;
    for (const auto& [time, pose] : track.keys)
        hash = hash_real(hash_real(hash_real(hash, time), pose.position), pose.rotation);
    add(JsonObject().add("animation", hash_text(hash)));
}

void SceneTraits::begin(const std::string& kind, const std::string& name) {
    const std::size_t number = counts_[kind]++;
    things_.push_back({concat(kind, " ", name.empty() ? concat(number) : in_quotes(name))});
}

void SceneTraits::add(const JsonObject& traits) {
    const auto [entry, added] = shared_.try_emplace(to_json(traits));
    if (added) entry->second = std::make_shared<const std::string>(entry->first);
    things_.back().traits.push_back(entry->second);
}

void SceneTraits::add_start(const Pose& pose, Vec3 velocity, Vec3 angular_velocity) {
    JsonObject start;
    start.add("position", pose.position).add_unless("rotation", pose.rotation, {});
    add(start.add_unless("velocity", velocity, {}).add_unless("angular_velocity", angular_velocity, {}));
}

void SceneTraits::record(std::string_view names, std::initializer_list<Member> members) {
    JsonObject object;
    for (const Member& member : members) {
        names.remove_prefix(names.find_first_not_of(", "));
        const std::string_view name = names.substr(0, names.find(','));
        object.add(name, member.json);
        names.remove_prefix(name.size());
    }
    add(object);
}

std::string SceneTraits::difference_from(const std::vector<Thing>& saved) const {
    for (std::size_t i = 0; i < std::max(things_.size(), saved.size()); ++i) {
        if (i == things_.size() || i == saved.size() || things_[i].name != saved[i].name) {
            const auto name = [&](const std::vector<Thing>& all) { return i < all.size() ? all[i].name : "nothing"; };
            return concat("the scene has ", name(things_), " where the save has ", name(saved));
        }
        const auto &now = things_[i].traits, &then = saved[i].traits;
        for (std::size_t k = 0; k < std::max(now.size(), then.size()); ++k) {
            const auto text = [&](const auto& all) { return k < all.size() && all[k] ? *all[k] : "{}"; };
            if (text(now) != text(then)) return concat(things_[i].name, ": ", differing_member(text(now), text(then)));
        }
    }
    return {};
}

} // namespace spall
