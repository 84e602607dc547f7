#include "render/scenery.h"

#include "geometry/shape_mesh.h"
#include "render/crack_marks.h"
#include "render/facets.h"

#include <utility>

namespace spall::render {
namespace {

/// A lopsided octahedron.
Mesh unit_shard() {
    Mesh mesh;
    mesh.positions = {{1, 0.2, 0.3},  {0.3, 0.1, -1},   {-1, -0.2, -0.4},
                      {-0.4, 0, 0.8}, {0.2, 0.9, -0.2}, {-0.2, -0.7, 0.1}};
    for (std::uint32_t i = 0; i < 4; ++i) {
        mesh.triangles.push_back({{i, (i + 1) % 4, 4}});
        mesh.triangles.push_back({{(i + 1) % 4, i, 5}});
    }
    return mesh;
}

/// The segments of one timber lie on one line along their grain, and so get one seed and one tone.
float tone_seed(Vec3 pattern_origin, Vec3 grain) {
    const Vec3 across = pattern_origin - grain * dot(pattern_origin, grain);
    std::uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) hash = hash_real(hash, std::floor(across[axis] * 97 + 0.371));
    return float(hash % 65536);
}

} // namespace

Scenery::Scenery()
    : sphere_(meshes_.add(shape_mesh(Sphere{1}), materials::stone, looks_)),
      shard_(meshes_.add(unit_shard(), materials::stone, looks_)) {}

std::shared_ptr<const StoredMesh> Scenery::stored_mesh(const BodyInfo& body, Vec3 up, std::uint32_t look) {
    auto& known = stored_[{body.mesh ? static_cast<const void*>(body.mesh.get()) : body.shape, look}];
    auto mesh = known.lock();
    // If only the store and `mesh` refer to it, its source may have been freed and the key's address reused.
    if (!mesh || mesh.use_count() <= 2) {
        const Hull* hull = std::get_if<Hull>(body.shape);
        mesh = body.mesh ? meshes_.add(*body.mesh, *body.material, looks_)
                         : meshes_.add(hull != nullptr ? faceted_mesh(*hull, normalized(body.grain), up)
                                                       : shape_mesh(*body.shape),
                                       *body.material, looks_);
        known = mesh;
    }
    return mesh;
}

void Scenery::put(std::uint32_t index, const BodyInfo& body, const Pose& pose) {
    if (index >= slots_.size()) {
        slots_.resize(index + 1);
        set_.resize(index + 1);
    }
    Slot& slot = slots_[index] = {.is_used = true,
                                  .is_plane = std::holds_alternative<Plane>(*body.shape),
                                  .look = looks_.generated(*body.material),
                                  .source = body.mesh};
    DrawnPiece& piece = set_.pieces[index] = {.centre = body.mass.centre.as<float>()};
    const Vec3 pattern_origin = inverse(pose.rotation) * (pose.position - set_.origin);
    Vec3 grain = normalized(body.grain);
    if (const Box* box = std::get_if<Box>(body.shape);
        box != nullptr && (!body.mesh || (body.has_holes && !body.mesh->appearance))) {
        if (grain == Vec3{} && body.material->kind == MaterialKind::wood) grain[largest_axis(box->size)] = 1;
        piece.form = body.mesh ? 2 : 1;
        if (body.mesh) slot.mesh = stored_mesh(body, {}, slot.look);
        piece.size = (box->size * 0.5).as<float>();
        piece.edge_width = std::min(looks_[slot.look].edge_width, 0.4F * smallest(piece.size));
    } else if (const Sphere* sphere = std::get_if<Sphere>(body.shape); sphere != nullptr && !body.mesh) {
        piece.size *= float(sphere->radius);
        slot.mesh = sphere_;
    } else {
        slot.mesh = stored_mesh(body, inverse(pose.rotation) * Vec3{0, 1, 0}, slot.look);
        piece.form = !body.mesh && std::holds_alternative<Hull>(*body.shape) ? -1 : 0;
        piece.edge_width = looks_[slot.look].edge_width;
    }
    piece.grain = grain.as<float>();
    piece.pattern_origin = pattern_origin.as<float>();
    piece.seed = tone_seed(pattern_origin, grain);
    set_.states[index] = {};
    set_.set_pose(index, pose * body.mass.centre, pose.rotation);
    ++set_.pose_revision;
    ++set_.state_revision;
    batches_are_stale_ = true;
}

void Scenery::show(const Asset& asset) {
    forget_bodies();
    if (!asset.pieces.empty()) set_.origin = asset.pieces.front().pose.position;
    for (std::uint32_t i = 0; i < asset.pieces.size(); ++i) {
        const Piece& piece = asset.pieces[i];
        put(i,
            {.shape = &piece.shape,
             .material = &asset.materials[piece.material],
             .mesh = piece.mesh,
             .mass = piece.mass.value_or(MassProperties{}),
             .grain = piece.grain},
            piece.pose);
    }
    home_ = bounds();
    ground_height_ = asset.pieces.empty() ? 0 : home_.low.y;
}

void Scenery::add_body(const World& world, BodyId body) {
    const auto info = world.info(body);
    const auto state = world.state(body);
    if (!info || !state) return;
    if (slots_.empty()) set_.origin = state->position;
    put(body.index, *info, {state->position, state->rotation});
    Slot& slot = slots_[body.index];
    slot.body = body;
    mark_cracks(world, body);
    if (slot.source && looks_[slot.look].coverage == Coverage::blended) {
        const std::vector<BondId> bonds = *world.bonds(body);
        slot.is_cracked = info->has_holes || bonds.empty() ||
                          std::ranges::any_of(bonds, [&](BondId bond) { return world.state(bond)->broken; });
    }
}

void Scenery::drop_missing(const std::vector<BodyId>& bodies) {
    auto next = bodies.begin();
    for (std::uint32_t index = 0; index < body_slots(); ++index) {
        while (next != bodies.end() && next->index < index) ++next;
        if (slots_[index].is_used && (next == bodies.end() || *next != slots_[index].body)) {
            slots_[index] = {};
            batches_are_stale_ = true;
        }
    }
}

void Scenery::follow(const World& world) {
    const std::vector<BodyId> bodies = world.bodies();
    drop_missing(bodies);
    const bool is_first_sight = slots_.empty();
    if (!bodies.empty() && bodies.back().index >= body_slots()) drop_skins_from(0);
    for (const BodyId body : bodies) {
        if (body.index >= slots_.size() || !slots_[body.index].is_used) add_body(world, body);
    }
    follow_vehicles(world);
    if (is_first_sight) home_ = bounds();
    ground_height_ = world.ground() ? std::optional(0.0) : std::nullopt;
    followed_ = world.stats();
}

bool Scenery::is_behind(const World& world) const {
    return !followed_ || followed_->steps != world.stats().steps || followed_->bodies != world.stats().bodies;
}

void Scenery::forget_bodies() {
    followed_.reset();
    slots_.clear();
    skins_.clear();
    set_.resize(0);
    particles_.clear();
    ropes_.clear();
    highlighted_ = {};
    home_ = {};
    batches_are_stale_ = true;
}

void Scenery::follow_afresh(const World& world) {
    const Bounds home = home_;
    forget_bodies();
    follow(world);
    home_ = home;
}

void Scenery::crack(BodyId body) {
    if (body.index >= slots_.size()) return;
    Slot& slot = slots_[body.index];
    if (slot.is_cracked || !slot.source || looks_[slot.look].coverage != Coverage::blended) return;
    slot.is_cracked = true;
    batches_are_stale_ = true;
}

void Scenery::mark_cracks(const World& world, BodyId body) {
    if (body.index >= slots_.size() || slots_[body.index].body != body) return;
    const std::optional<Mesh> marked = with_crack_marks(world, body);
    if (!marked) return;
    slots_[body.index].mesh = meshes_.add(*marked, *world.info(body)->material, looks_);
    batches_are_stale_ = true;
}

void Scenery::fade(const World& world) {
    for (const FadingBody& fading : world.fading()) {
        float& opacity = set_.states[fading.body.index].opacity;
        batches_are_stale_ |= opacity == 1;
        opacity = float(fading.opacity);
        ++set_.state_revision;
    }
}

void Scenery::after_step(const World& world, double dt) {
    const Events& events = world.events();
    // A body with a new dent or hole has a new mesh, so it is taken in afresh.
    std::vector<BodyId> reshaped = mapped(events.dents, &DentEvent::body);
    for (const HoleEvent& hole : events.holes) reshaped.push_back(hole.body);
    for (const BodyId body : reshaped) {
        if (body.index < slots_.size()) slots_[body.index] = {};
    }
    if (followed_) ++followed_->steps;
    if (is_behind(world) || !events.added.empty() || !events.removed.empty() || !reshaped.empty()) follow(world);
    follow_vehicles(world);
    fade(world);
    std::vector<BodyId> cracked;
    for (const BreakEvent& event : events.breaks) cracked.insert(cracked.end(), {event.a, event.b});
    sort_unique(cracked);
    for (const BodyId body : cracked) {
        crack(body);
        mark_cracks(world, body);
    }
    raise_dust(world.events(), dt, world.gravity());
}

void Scenery::raise_dust(const Events& events, double dt, Vec3 gravity) {
    const double scale = is_finite(extent(home_)) ? length(extent(home_)) : 1;
    particles_.emit(events, std::min(scale, 15.0), looks_);
    particles_.advance(dt, gravity, ground_height_);
}

void Scenery::forget_poses() {
    if (!std::exchange(remembers_poses_, false)) return;
    for (Slot& slot : slots_) slot.remembered.reset();
    for (DrawnSkin& skin : skins_) skin.remembered.reset();
}

void Scenery::remember_poses(const World& world) {
    remembers_poses_ = true;
    for (DrawnSkin& skin : skins_) skin.remembered = skin.pose;
    for (Slot& slot : slots_) {
        if (!slot.body) continue;
        if (const auto state = world.state(slot.body)) slot.remembered = Pose{state->position, state->rotation};
    }
}

Pose Scenery::blended_pose(std::uint32_t index, const BodyState& state, double share) const {
    const Pose pose{state.position, state.rotation};
    if (share >= 1 || index >= body_slots()) return pose;
    const std::optional<Pose>& remembered = slots_[index].remembered;
    return remembered && *remembered != pose ? interpolate(*remembered, pose, share) : pose;
}

void Scenery::read_ropes(const World& world, double share) {
    ropes_.follow(world, [&](BodyId body) { return blended_pose(body.index, *world.state(body), share); });
}

void Scenery::read_poses(const World& world, double share) {
    pose_skins(share);
    read_ropes(world, share);
    for (std::uint32_t index = 0; index < body_slots(); ++index) {
        const Slot& slot = slots_[index];
        if (!slot.is_used) continue;
        const auto state = world.state(slot.body);
        if (!state) continue;
        const Pose pose = blended_pose(index, *state, share);
        set_.set_pose(index, pose * set_.pieces[index].centre.as<double>(), pose.rotation);
    }
    ++set_.pose_revision;
}

void Scenery::read_loads(const World& world) {
    const std::vector<float> loads = world.peak_utilisations();
    for (std::size_t i = 0; i < std::min(loads.size(), set_.states.size()); ++i) set_.states[i].load = loads[i];
    ++set_.state_revision;
}

void Scenery::highlight(BodyId body) {
    if (body == highlighted_) return;
    if (highlighted_ && highlighted_.index < slots_.size()) set_.states[highlighted_.index].highlight = 0;
    if (body && body.index < slots_.size()) set_.states[body.index].highlight = 1;
    highlighted_ = body;
    ++set_.state_revision;
}

void Scenery::show_hidden_faces(bool show) {
    batches_are_stale_ |= show != shows_hidden_faces_;
    shows_hidden_faces_ = show;
}

void Scenery::sort_into_batches() {
    InstancesByBatch sorted;
    for (std::uint32_t index = 0; index < slots_.size(); ++index) {
        const Slot& slot = slots_[index];
        if (!slot.is_used) continue;
        const auto batch = [&](std::uint32_t look) -> auto& {
            const Coverage coverage = set_.states[index].opacity < 1 ? Coverage::blended : looks_[look].coverage;
            return sorted[{coverage, !slot.mesh, look}];
        };
        if (!slot.mesh) {
            batch(slot.look).push_back({index, 0});
            continue;
        }
        for (const StoredMesh::Part& part : slot.mesh->parts) {
            const bool is_clear = looks_[part.look].coverage == Coverage::blended;
            if (part.is_fresh && is_clear && !slot.is_cracked && !shows_hidden_faces_) continue;
            auto& members = batch(!slot.source ? slot.look : part.look);
            for (std::uint32_t run = part.first_run; run < part.first_run + part.runs; ++run) {
                members.push_back({index, slot.mesh->first_index + run * run_length});
            }
        }
    }
    set_.set_batches(sorted);
}

void Scenery::arrange() {
    if (batches_are_stale_) {
        meshes_.tidy();
        std::erase_if(stored_, [](const auto& entry) { return entry.second.expired(); });
        sort_into_batches();
        batches_are_stale_ = false;
    }
    particles_.arrange(*shard_, looks_);
    ropes_.arrange(meshes_, looks_);
}

Bounds Scenery::bounds() const {
    Bounds all;
    for (std::size_t index = 0; index < slots_.size(); ++index) {
        const Slot& slot = slots_[index];
        if (!slot.is_used || slot.is_plane || (slot.mesh && slot.mesh->parts.empty())) continue;
        const DrawnPiece& piece = set_.pieces[index];
        const Bounds own = slot.mesh && piece.form < 1 ? slot.mesh->bounds : Bounds{{-1, -1, -1}, {1, 1, 1}};
        const Vec3 size = piece.size.as<double>();
        const auto& [at, present, turn] = set_.poses[index];
        const Mat3 axes = to_matrix(Quat{turn[0], turn[1], turn[2], turn[3]});
        const Vec3 middle =
            set_.origin + Vec3{at[0], at[1], at[2]} + axes * (scaled(centre(own), size) - piece.centre.as<double>());
        const Vec3 reach = turned_half_size(axes, scaled(extent(own), size * 0.5));
        all = merged(all, Bounds{middle - reach, middle + reach});
    }
    return all;
}

} // namespace spall::render
