#include "io/take/take_recorder.h"

#include "asset/asset_edits.h"
#include "core/algebra.h"
#include "player/player_state.h"

#include <spall/vehicle.h>

namespace spall {
namespace {

Patch placed(const Patch& patch, const Pose& pose) {
    return {patch.area, pose * patch.centroid, pose.rotation * patch.normal,
            rotated(patch.second_moment, pose.rotation)};
}

/// Plain shapes of glass count, since the faces at which they meet would show as cuts do.
bool has_fresh_faces(const Track& track) {
    if (!track.piece.mesh) return is_clear(track.material.kind);
    const auto is_fresh = [](const Triangle& triangle) { return triangle.role == FaceRole::interior; };
    return std::ranges::any_of(track.piece.mesh->triangles, is_fresh);
}

void record_shape(Track& track, std::uint32_t step, const std::shared_ptr<const Mesh>& mesh) {
    auto& shapes = track.shapes;
    // The more shapes it has, the more a new one must differ, so that a long run stays small.
    const double tolerance = 0.008 + 0.0005 * static_cast<double>(shapes.size());
    bool differs = shapes.empty();
    for (std::size_t i = 0; !differs && mesh != shapes.back() && i < mesh->positions.size(); ++i)
        differs = length_squared(mesh->positions[i] - shapes.back()->positions[i]) > square(tolerance);
    if (differs) shapes.push_back(mesh);
    track.shape.set(step, std::uint32_t(shapes.size() - 1));
}

/// The scene's names for one kind of id.
template <class Id> std::map<Id, std::string> names_by(const ScenePlayer& player, Id ScenePlayer::Named::* member) {
    std::map<Id, std::string> names;
    for (const auto& [name, item] : PlayerState::of(player).names) {
        if (item.ids.*member) names[item.ids.*member] = name;
    }
    return names;
}

} // namespace

TakeRecorder::TakeRecorder(const ScenePlayer& player) : player_(player) {
    const World& world = player.world();
    take_.dt = world.dt();
    take_.start = static_cast<double>(world.stats().steps) * world.dt();
    take_.gravity = world.gravity();
    take_.has_ground = bool(world.ground());
    record_things();
    find_seams();
    describe_instances();
}

void TakeRecorder::record_step() {
    ++take_.last_step;
    record_things();
    record_events();
}

std::uint32_t TakeRecorder::object(const std::string& key, const std::string& name) {
    const auto [entry, added] = objects_.try_emplace(key, take_.objects.size());
    if (added) {
        take_.objects.push_back({name.empty() ? key : name});
        members_.push_back(0);
    }
    return entry->second;
}

std::uint32_t TakeRecorder::vehicle_object(VehicleId vehicle) {
    return object(concat("vehicle_", vehicle.index), names_by(player_, &ScenePlayer::Named::vehicle)[vehicle]);
}

std::uint32_t TakeRecorder::add_track(Track track) {
    if (take_.last_step > 0) track.scale.set(0, 0);
    take_.tracks.push_back(std::move(track));
    return std::uint32_t(take_.tracks.size() - 1);
}

void TakeRecorder::put_in(std::uint32_t track, std::uint32_t object, std::string_view own_name) {
    const std::string numbered = concat("piece_", members_[object]++);
    take_.tracks[track].object = object;
    take_.tracks[track].name = concat(take_.objects[object].name, "/", own_name.empty() ? numbered : own_name);
}

std::optional<std::uint32_t> TakeRecorder::track_of(BodyId body) const {
    const auto found = bodies_.find(body);
    return found == bodies_.end() ? std::nullopt : std::optional(found->second);
}

void TakeRecorder::record_things() {
    const World& world = player_.world();
    std::vector<BodyId> added;
    std::vector<float> scales;
    for (const BodyId body : world.bodies()) {
        const BodyState state = *world.state(body);
        const Pose pose{state.position, state.rotation};
        const auto [entry, is_new] = bodies_.try_emplace(body);
        if (is_new) {
            const BodyInfo info = *world.info(body);
            Track track{.piece = {.shape = *info.shape,
                                  .pose = pose,
                                  .fixed = info.motion == Motion::fixed,
                                  .mesh = info.mesh,
                                  .grain = info.grain},
                        .material = *info.material,
                        .pattern_origin = inverse(pose.rotation) * pose.position};
            if (info.mass.mass > 0) track.piece.mass = info.mass;
            track.role = player_.is_projectile(body) ? TrackRole::projectile : TrackRole::piece;
            if (track.role == TrackRole::piece) track.number = pieces_++;
            entry->second = add_track(std::move(track));
            added.push_back(body);
        }
        scales.resize(take_.tracks.size());
        scales[entry->second] = 1;
        take_.tracks[entry->second].motion->set(take_.last_step, {pose, state.angular_velocity.as<float>()});
    }
    scales.resize(take_.tracks.size());
    for (const FadingBody& fading : world.fading()) {
        if (const auto track = track_of(fading.body)) scales[*track] = float(fading.opacity);
    }
    for (const auto& [body, track] : bodies_) take_.tracks[track].scale.set(take_.last_step, scales[track]);
    if (!added.empty()) name_new_tracks(added);
    record_vehicles();
    record_ropes();
}

void TakeRecorder::record_vehicles() {
    const World& world = player_.world();
    std::set<std::uint32_t> present;
    for (const VehicleId vehicle : world.vehicles()) {
        for (const VehicleSkin& skin : value_of(world.skins(vehicle))) {
            const auto [entry, is_new] = skins_.try_emplace({vehicle, skin.part});
            if (is_new) {
                const std::string part = skin.part == 0 ? "body" : value_of(world.state(vehicle)).parts[skin.part].name;
                entry->second = add_track({.name = concat("vehicle_", vehicle.index, "/", part),
                                           .object = vehicle_object(vehicle),
                                           .role = TrackRole::vehicle,
                                           .number = vehicle.index,
                                           .piece = {.pose = skin.pose, .mesh = skin.mesh},
                                           .material = materials::steel});
            }
            Track& track = take_.tracks[entry->second];
            track.motion->set(take_.last_step, {skin.pose});
            record_shape(track, take_.last_step, skin.mesh);
            present.insert(entry->second);
        }
    }
    for (const auto& [part, track] : skins_)
        take_.tracks[track].scale.set(take_.last_step, present.contains(track) ? 1 : 0);
}

void TakeRecorder::record_ropes() {
    const World& world = player_.world();
    std::optional<std::map<JointId, std::string>> names;
    for (const JointId joint : world.joints()) {
        const auto [entry, is_new] = ropes_.try_emplace(joint);
        if (!is_new) continue;
        const JointState state = *world.state(joint);
        const std::optional<RopeShape> shape = rope_of(state.law);
        if (!shape) continue;
        if (!names) names = names_by(player_, &ScenePlayer::Named::joint);
        entry->second = take_.ropes.size();
        take_.ropes.push_back({names->contains(joint) ? names->at(joint) : concat("rope_", take_.ropes.size()),
                               {track_of(state.a), state.anchor_a},
                               {track_of(state.b), state.anchor_b},
                               *shape,
                               take_.last_step});
    }
    for (const auto& [joint, rope] : ropes_) {
        if (!rope || take_.ropes[*rope].until != never) continue;
        if (const auto state = world.state(joint); !state || state->broken) take_.ropes[*rope].until = take_.last_step;
    }
}

void TakeRecorder::name_new_tracks(const std::vector<BodyId>& bodies) {
    const World& world = player_.world();
    const auto body_names = names_by(player_, &ScenePlayer::Named::body);
    auto instance_names = names_by(player_, &ScenePlayer::Named::instance);
    const auto is_nameless = [&](BodyId body) { return track_of(body) && take_.tracks[bodies_[body]].name.empty(); };
    const auto instance_object = [&](InstanceId instance) {
        return object(concat("object_", instance.index), instance_names[instance]);
    };
    for (std::size_t i = 0; take_.last_step == 0 && i < player_.instances().size(); ++i) {
        const std::vector<Piece>& pieces = player_.scene().instances[i].asset->pieces;
        const auto members = world.bodies(player_.instances()[i]);
        for (std::size_t piece = 0; members && members->size() == pieces.size() && piece < pieces.size(); ++piece) {
            if (!is_nameless((*members)[piece])) continue;
            const std::uint32_t track = bodies_[(*members)[piece]];
            const auto& [position, rotation] = pieces[piece].pose;
            put_in(track, instance_object(player_.instances()[i]),
                   pieces[piece].name.empty() ? concat("piece_", piece) : pieces[piece].name);
            take_.tracks[track].pattern_origin = inverse(rotation) * (position - pieces[0].pose.position);
        }
    }
    for (const VehicleId vehicle : world.vehicles()) {
        for (const VehiclePartState& part : value_of(world.state(vehicle)).parts) {
            if (is_nameless(part.body))
                put_in(bodies_[part.body], vehicle_object(vehicle), concat(part.name, "_loose"));
        }
    }
    if (take_.last_step > 0) name_fragments();
    for (const BodyId body : bodies) {
        if (!is_nameless(body)) continue;
        const std::uint32_t index = bodies_[body];
        Track& track = take_.tracks[index];
        if (const auto label = PlayerState::of(player_).town.label_of(body)) {
            put_in(index, object(concat("building_", label->lot), label->building), label->key);
        } else if (const InstanceId instance = world.info(body)->instance) {
            put_in(index, instance_object(instance), {});
        } else if (track.role == TrackRole::projectile) {
            track.object = object("shots", {});
            track.name = concat("ball_", members_[track.object]++);
        } else {
            track.piece.name = body_names.contains(body) ? body_names.at(body) : "";
            const std::string whole = track.piece.name.substr(0, track.piece.name.find('/'));
            const bool is_plain = whole.empty() || PlayerState::of(player_).names.contains(whole);
            track.object = is_plain ? object("bodies", {}) : object(concat("parts of ", whole), whole);
            track.name = track.piece.name.empty() ? concat("body_", track.number) : track.piece.name;
        }
    }
}

/// They join the object of what they broke from. A plain body that breaks becomes an object of its own.
void TakeRecorder::name_fragments() {
    for (const FractureEvent& fracture : player_.world().events().fractures) {
        // What broke again within the step was never seen, and its pieces go with its own parent's.
        const auto& all = player_.world().events().fractures;
        BodyId broken = fracture.body;
        for (auto earlier = all.rbegin(); earlier != all.rend() && !track_of(broken); ++earlier) {
            if (std::ranges::count(earlier->pieces, broken) > 0) broken = earlier->body;
        }
        if (!track_of(broken)) continue;
        Track& parent = take_.tracks[bodies_[broken]];
        if (parent.name.empty()) continue;
        if (const auto plain = objects_.find("bodies"); plain != objects_.end() && parent.object == plain->second)
            parent.object = object(concat("body ", bodies_[broken]), concat(parent.name, "_pieces"));
        const Pose& last = parent.motion->at(take_.last_step).pose;
        for (const BodyId body : fracture.pieces) {
            const auto piece = track_of(body);
            if (!piece || !take_.tracks[*piece].name.empty()) continue;
            put_in(*piece, parent.object, {});
            Track& track = take_.tracks[*piece];
            track.pattern_origin = parent.pattern_origin + inverse(last) * track.piece.pose.position;
        }
    }
}

/// Takes the names and bonds that the world does not hand back from the scene.
void TakeRecorder::describe_instances() {
    const World& world = player_.world();
    for (std::size_t i = 0; i < player_.instances().size(); ++i) {
        const Scene::Instance& instance = player_.scene().instances[i];
        const Asset& asset = *instance.asset;
        const auto bodies = world.bodies(player_.instances()[i]);
        if (!bodies || bodies->size() != asset.pieces.size()) continue;
        for (std::size_t piece = 0; piece < bodies->size(); ++piece) {
            const auto track = track_of((*bodies)[piece]);
            if (!track) continue;
            const Piece& source = asset.pieces[piece];
            Piece& shown = take_.tracks[*track].piece;
            shown.filter = source.filter;
            if (!source.name.empty()) shown.name = concat(instance.name, instance.name.empty() ? "" : "/", source.name);
        }
        for (Bond bond : asset.bonds) {
            const auto a = track_of((*bodies)[bond.a]), b = track_of((*bodies)[bond.b]);
            if (a.has_value() != b.has_value()) crack(a ? *a : *b);
            // Once the instance has moved, its patches no longer lie where the asset has them.
            if (!a || !b || world.stats().steps > 0) continue;
            bond.a = *a;
            bond.b = *b;
            bond.patch = placed(bond.patch, {instance.def.position, instance.def.rotation});
            if (bond.material) bond.material = material_index(take_.bonded, asset.materials[*bond.material]);
            take_.bonded.bonds.push_back(bond);
        }
    }
}

void TakeRecorder::find_seams() {
    const World& world = player_.world();
    std::set<BondId> bonds;
    std::vector<bool> is_cut(take_.tracks.size());
    for (const auto& [body, track] : bodies_) {
        if (!has_fresh_faces(take_.tracks[track])) continue;
        is_cut[track] = true;
        for (const BondId bond : value_of(world.bonds(body))) bonds.insert(bond);
    }
    std::vector<std::uint32_t> cracked;
    for (const BondId bond : bonds) {
        const BondState state = value_of(world.state(bond));
        const auto a = track_of(state.a), b = track_of(state.b);
        if (!a || !b || !is_cut[*a] || !is_cut[*b]) continue;
        take_.tracks[*a].cracks_at = take_.tracks[*b].cracks_at = never;
        if (state.broken) {
            cracked.insert(cracked.end(), {*a, *b});
        } else {
            seams_.push_back({bond, *a, *b});
            take_.seams.push_back({*a, *b});
        }
    }
    for (const std::uint32_t track : cracked) crack(track);
}

void TakeRecorder::crack(std::uint32_t track) {
    take_.tracks[track].cracks_at = std::min(take_.tracks[track].cracks_at, take_.last_step);
}

void TakeRecorder::record_events() {
    const World& world = player_.world();
    const Events& events = world.events();
    const std::uint32_t step = take_.last_step;
    auto& [breaks, hits, dust] = take_.points;
    std::set<BondId> broken;
    for (const BreakEvent& event : events.breaks) {
        breaks.push_back({step, event.point, event.normal, event.material, event.size, event.force});
        broken.insert(event.bond);
        if (const auto track = track_of(event.a)) {
            std::uint32_t& first = take_.objects[take_.tracks[*track].object].first_damage;
            first = std::min(first, step);
        }
    }
    for (const HitEvent& event : events.hits)
        hits.push_back({step, event.point, event.normal, event.material, event.size, event.impulse});
    for (const FractureEvent& event : events.fractures)
        breaks.push_back({step, event.point, {}, event.material, event.size});
    std::vector<BodyId> reshaped = mapped(events.dents, &DentEvent::body);
    for (const HoleEvent& event : events.holes) {
        breaks.push_back({step, event.point, {}, event.material, event.size});
        reshaped.push_back(event.body);
    }
    for (const BodyId body : reshaped) {
        const auto track = track_of(body);
        if (const auto info = world.info(body); info && info->mesh && track)
            take_.tracks[*track].holed.set(step, info->mesh);
    }
    for (const CrushEvent& event : events.crushes) {
        if (event.pieces.empty()) dust.push_back({step, event.point, {}, event.material, event.size, event.mass});
    }
    // A bond that goes with one of its bodies gives no event.
    std::erase_if(seams_, [&](const Seam& seam) {
        if (world.contains(seam.bond) && !broken.contains(seam.bond)) return false;
        const bool is_a_clear = is_clear(take_.tracks[seam.a].material.kind);
        const bool is_b_clear = is_clear(take_.tracks[seam.b].material.kind);
        // A pane that falls out of its wall is still whole.
        if (!is_a_clear || is_b_clear) crack(seam.a);
        if (!is_b_clear || is_a_clear) crack(seam.b);
        return true;
    });
}

} // namespace spall
