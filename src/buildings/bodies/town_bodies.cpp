// Keeps a world's bodies in step with a town's damage.
#include "asset/checks.h"
#include "buildings/bodies/town_state.h"
#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "core/text.h"
#include "world/world_impl.h"

#include <spall/destructible.h>

namespace spall {
namespace {

using namespace buildings;

constexpr double section_scale = 0.98, lump_scale = 0.95; ///< Parts fit exactly, and would jam at full size.
constexpr double blast_lump_size = 0.8, landing_lump_size = 1.25, least_lump_volume = 0.004;
constexpr double blast_share = 0.55, breach_share = 0.6, edge_share = 0.25; ///< The rest goes to dust.
constexpr double blast_speed = 6;
constexpr double crushing_speed = 25, heaviest_crushed = 150; ///< Impulse over mass in m/s, and kg.
constexpr double breach_radius = 0.9;
/// A bonded piece that has sagged or leant by less than about half its width still stands in its place.
constexpr double standing_slack = 0.75;
constexpr std::uint64_t settling_steps = 300;

/// A pane is modelled 2 cm thick. With flaws of this size, the same blast breaks it as breaks 4 mm of glass.
constexpr DestructibleDef breaking_pane{.pattern = Pattern::shatter, .max_pieces = 16, .flaws = {.size = 0.002}};

/// A whole building that can bear itself is in equilibrium once its loads are found, so it is born asleep.
Status lay_to_rest(World& world, const Shown& shown) {
    SPALL_TRY_ASSIGN(const auto overstressed, world.overstressed_bonds(shown.instance));
    if (!overstressed.empty()) return {};
    const Asset& asset = shown.bonded->asset;
    DisjointSets islands(asset.pieces.size());
    for (const Bond& bond : asset.bonds) {
        if (!asset.pieces[bond.a].fixed && !asset.pieces[bond.b].fixed) islands.join(bond.a, bond.b);
    }
    for (std::uint32_t i = 0; i < asset.pieces.size(); ++i) {
        // A world whose sleep is off refuses.
        if (!asset.pieces[i].fixed && islands.root(i) == i && !world.put_to_sleep(shown.bodies[i])) break;
    }
    return {};
}

Status check_change(const Shown& shown, const Town::Site* site, const Town::Change& change) {
    if (site == nullptr || site->building.fingerprint() != shown.modeller->building().fingerprint())
        return Error{"the town does not hold the building that is shown"};
    for (const Release& release : change.timeline) {
        if (site->damage.of(release.part).state != PartState::gone)
            return Error{concat("the timeline releases part ", release.part, ", which is not gone")};
    }
    return {};
}

} // namespace

struct TownBodies::Impl : TownState {
    /// Of the world's debris, this town's lumps and sections, as an update finds them when it first needs to.
    std::optional<std::vector<DebrisBody>> loose;

    /// Whether it is a part, a section or a lump. What becomes of bonded pieces and their shards is up to the world.
    bool looks_after(const World& world, BodyId body) const {
        const auto& bodies = WorldAccess::of(world).state.bodies;
        return bodies.contains(body) && !bodies[body.index].instance && !bodies[body.index].shard &&
               owners.contains(body);
    }
    std::vector<DebrisBody>& loose_bodies(const World& world) {
        const auto is_own = [&](DebrisBody entry) { return looks_after(world, entry.body); };
        return loose ? *loose : loose.emplace(filtered(world.debris(), is_own));
    }
    Result<BodyId> add(World& world, const BodyDef& body, Part owner) {
        SPALL_TRY_ASSIGN(BodyId id, world.add_body(body));
        owners[id] = owner;
        if (body.motion != Motion::dynamic) return id;
        loose_bodies(world).push_back({id});
        SPALL_TRY(world.mark_debris(id));
        return id;
    }

    Status remove(World& world, BodyId body) {
        owners.erase(body);
        sections.erase(body);
        return world.contains(body) ? world.remove(body) : Status{};
    }

    /// Debris that has had time to settle does not count, since it can be removed to make room.
    bool room_for_debris(const World& world, std::size_t more = 1) {
        const auto is_settled = [](DebrisBody entry) { return entry.age > settling_steps; };
        const std::vector<DebrisBody>& all = loose_bodies(world);
        return std::size_t(all.end() - std::ranges::partition_point(all, is_settled)) + more <= def.max_debris;
    }

    static BodyDef loosened(const Shown& shown, BodyDef body, double scale, const Job& job, Random& chance) {
        body = shown.placed(shrunk(std::move(body), scale));
        body.motion = Motion::dynamic;
        // Nothing lets go evenly along all its edges, so it starts with a slight turn.
        body.angular_velocity = chance.direction() * (job.blast ? 2.0 : 0.35);
        if (job.blast) {
            const Vec3 away = body.position - job.blast->position;
            const double nearness = std::max(0.15, 1 - length(away) / job.blast->radius);
            body.velocity = normalized(normalized(away) + chance.direction() * 0.2) * (blast_speed * nearness);
        }
        return body;
    }

    Status scatter(World& world, const Job& job, const std::vector<Solids>& lumps, double share) {
        const Shown& shown = lots.at(job.lot);
        Random chance(hash_combine(shown.modeller->random(job.part, tick).bits(), job.lot));
        for (std::size_t i = 0; i < lumps.size() && room_for_debris(world); ++i) {
            if (chance.uniform() > share || !worth_a_body(lumps[i])) continue;
            const BodyDef body = loosened(shown, shown.modeller->body(job.part, lumps[i]), lump_scale, job, chance);
            SPALL_TRY(add(world, body, {job.lot, job.part}));
        }
        return {};
    }

    static bool worth_a_body(const Solids& lump) { return sum_of(lump, &Solid::volume) > least_lump_volume; }

    void queue_remodel(const Job& job) {
        if (awaiting_remodel.emplace(job.lot, job.part).second || job.blast) remodels.push_back(job);
    }

    /// Under true loads: takes out those of a part's pieces that still stand within `radius` of `point`, or else the
    /// nearest.
    Status knock_out(World& world, const Job& job, Vec3 point, double radius) {
        Shown& shown = lots.at(job.lot);
        const auto range = std::ranges::equal_range(shown.bonded->part_of_piece, job.part);
        const auto first = static_cast<std::size_t>(range.begin() - shown.bonded->part_of_piece.begin());
        double nearest = unlimited;
        for (const Piece& piece : std::span(shown.bonded->asset.pieces).subspan(first, range.size()))
            nearest = std::min(nearest, length(piece.pose.position - point));
        radius = std::max(radius, nearest);
        for (std::size_t piece = first; piece < first + range.size(); ++piece) {
            const Vec3 home = shown.bonded->asset.pieces[piece].pose.position;
            if (length(home - point) > radius) continue;
            const auto poses = world.poses({&shown.bodies[piece], 1});
            if (!poses || length(poses->front().position - shown.pose * home) > standing_slack) continue;
            SPALL_TRY(remove(world, shown.bodies[piece]));
            if (!job.blast) continue;
            const auto lumps = shown.modeller->lumps(job.part, shown.bonded->solids_of_piece[piece], blast_lump_size);
            SPALL_TRY(scatter(world, job, lumps, blast_share));
        }
        return {};
    }

    /// Under true loads, only what hits have done counts: the solver decides what has lost its support.
    Status take_out_hit(World& world, const Job& job) {
        const Shown& shown = lots.at(job.lot);
        const PartDamage damage = shown.damage.by_hits(job.part);
        if (damage.state == PartState::gone) return knock_out(world, job, {}, unlimited);
        if (damage.state != PartState::breached) return {};
        return knock_out(world, job, shown.modeller->spot(damage), breach_radius);
    }

    Status release(World& world, const Job& job, int& cuts_left) {
        Shown& shown = lots.at(job.lot);
        if (shown.bonded) return job.blast ? take_out_hit(world, job) : Status{};
        shown.released[job.part] = 1;
        for (const auto& link : BuildingIndex::of(shown.modeller->building()).graph.links(job.part)) {
            if (shown.damage.of(link.other).state != PartState::gone) queue_remodel({job.lot, link.other, {}});
        }
        if (!world.contains(shown.bodies[job.part])) return {};
        SPALL_TRY(remove(world, shown.bodies[job.part]));

        const std::shared_ptr<const PartModel> model = std::move(shown.models[job.part]);
        if (job.blast && cuts_left > 0 && room_for_debris(world)) {
            --cuts_left;
            return scatter(world, job, shown.modeller->lumps(job.part, model->solids, blast_lump_size), blast_share);
        }
        Random chance = shown.modeller->random(job.part, tick);
        SPALL_TRY_ASSIGN(const BodyId id,
                         add(world, loosened(shown, model->body, section_scale, job, chance), {job.lot, job.part}));
        sections[id] = model;
        return {};
    }

    Status remodel(World& world, const Job& job) {
        Shown& shown = lots.at(job.lot);
        if (shown.bonded) return take_out_hit(world, job);
        const PartDamage damage = shown.damage.of(job.part);
        // A part that is about to fall keeps the look that it has.
        if (damage.state == PartState::gone || !world.contains(shown.bodies[job.part])) return {};
        if (!job.blast && !shown.modeller->loses_cells(damage, shown.released, *shown.models[job.part])) return {};

        const Modeller& modeller = *shown.modeller;
        auto model = std::make_shared<const PartModel>(
            modeller.damaged(damage, shown.released, modeller.is_unglazed(shown.damage, job.part)));
        std::vector<Solids> chips = modeller.chips(job.part, *shown.models[job.part], *model);
        std::ranges::move(modeller.shards(job.part, *shown.models[job.part], *model), std::back_inserter(chips));
        SPALL_TRY(remove(world, shown.bodies[job.part]));
        SPALL_TRY(stand(world, shown, {job.lot, job.part}, std::move(model)));
        return scatter(world, job, chips, job.blast ? breach_share : edge_share);
    }

    Status stand(World& world, Shown& shown, Part owner, std::shared_ptr<const PartModel> model) {
        if (model->solids.empty()) return {};
        SPALL_TRY_ASSIGN(shown.bodies[owner.part], add(world, shown.placed(model->body), owner));
        shown.models[owner.part] = std::move(model);
        return {};
    }

    /// The lumps lie within the section, and move as it did.
    Status shatter(World& world, BodyId section) {
        const auto found = sections.find(section);
        const Result<BodyState> state = world.state(section);
        if (found == sections.end() || !state || !room_for_debris(world)) return {};
        const std::shared_ptr<const PartModel> model = found->second;
        sections.erase(found);
        const Part owner = owners.at(section);
        const Modeller& modeller = *lots.at(owner.lot).modeller;
        const std::vector<Solids> lumps = modeller.lumps(owner.part, model->solids, landing_lump_size);
        if (lumps.size() < 2 || !room_for_debris(world, lumps.size())) return {};

        const Pose pose{state->position, state->rotation};
        const Vec3 middle = pose * world.info(section)->mass.centre;
        SPALL_TRY(remove(world, section));
        for (const Solids& lump : lumps) {
            if (!worth_a_body(lump)) continue;
            BodyDef body = shrunk(modeller.body(owner.part, lump), lump_scale);
            body.position = pose * (body.position - model->body.position);
            body.rotation = pose.rotation;
            body.motion = Motion::dynamic;
            body.velocity = state->velocity + cross(state->angular_velocity, body.position - middle);
            body.angular_velocity = state->angular_velocity;
            SPALL_TRY(add(world, body, owner));
        }
        return {};
    }

    /// Light furniture under a falling wall is removed, since a rigid body could only be driven into the floor.
    bool is_crushed(const World& world, BodyId body, const HitEvent& hit) const {
        if (!looks_after(world, body)) return false;
        const BodyType& type = WorldAccess::of(world).type(body.index);
        return type.dynamic() && type.mass.mass < heaviest_crushed && hit.impulse > crushing_speed * type.mass.mass;
    }

    Status shatter_landed(World& world) {
        std::vector<BodyId> crushed;
        for (const HitEvent& hit : world.events().hits) {
            for (const BodyId body : {hit.a, hit.b}) {
                if (hit.speed > def.shatter_speed && sections.contains(body)) landed.insert(body);
                if (is_crushed(world, body, hit)) crushed.push_back(body);
            }
        }
        for (const BodyId body : crushed) SPALL_TRY(remove(world, body));
        for (int cuts = 0; cuts < def.cuts_per_update && !landed.empty(); ++cuts)
            SPALL_TRY(shatter(world, landed.extract(landed.begin()).value()));
        return {};
    }

    Status retire_debris(World& world) {
        if (!std::exchange(loose, {})) return {};
        const std::vector<DebrisBody>& all = loose_bodies(world);
        for (std::size_t i = 0; all.size() - i > def.max_debris; ++i) SPALL_TRY(remove(world, all[i].body));
        return {};
    }

    Status show_parts(World& world, Town::Lot lot, Shown& shown) {
        const Modeller& modeller = *shown.modeller;
        const std::size_t count = modeller.building().def().parts.size();
        shown.released.resize(count);
        shown.models.resize(count);
        shown.bodies.resize(count);
        for (const PartDamage& entry : shown.damage.parts) shown.released[entry.part] = entry.state == PartState::gone;
        for (std::uint32_t part = 0; part < count; ++part) {
            const PartDamage damage = shown.damage.of(part);
            std::shared_ptr<const PartModel> model = modeller.intact(part);
            if (damage.state == PartState::gone) {
                SPALL_TRY(add(world, shown.placed(modeller.body(part, modeller.rubble(part))), {lot, part}));
                continue;
            }
            const bool unglazed = modeller.is_unglazed(shown.damage, part);
            if (damage.state != PartState::intact || unglazed || modeller.loses_cells(damage, shown.released, *model)) {
                model = std::make_shared<const PartModel>(modeller.damaged(damage, shown.released, unglazed));
            }
            SPALL_TRY(stand(world, shown, {lot, part}, std::move(model)));
        }
        return {};
    }

    Status show_pieces(World& world, Town::Lot lot, Shown& shown) {
        SPALL_TRY_ASSIGN(BondedBuilding bonded, bonded_building(*shown.modeller));
        SPALL_TRY(strengthen(bonded.asset));
        shown.coursed = true;
        shown.bonded = std::make_shared<const BondedBuilding>(std::move(bonded));
        SPALL_TRY_ASSIGN(shown.instance, world.add(shown.bonded->asset, {shown.pose.position, shown.pose.rotation}));
        shown.bodies = *world.bodies(shown.instance);
        for (std::size_t i = 0; i < shown.bodies.size(); ++i) {
            owners[shown.bodies[i]] = {lot, shown.bonded->part_of_piece[i]};
            if (!shown.bonded->asset.pieces[i].fixed && shown.modeller->is_glass(shown.bonded->solids_of_piece[i][0]))
                SPALL_TRY(world.make_destructible(shown.bodies[i], breaking_pane));
        }
        for (const PartDamage& entry : shown.damage.parts) SPALL_TRY(take_out_hit(world, {lot, entry.part, {}}));
        return shown.damage.parts.empty() ? lay_to_rest(world, shown) : Status{};
    }
};

TownBodies::TownBodies(const TownBodiesDef& def) : impl_(std::make_unique<Impl>()) { impl_->def = def; }
TownBodies::TownBodies(const TownBodies& other) : impl_(std::make_unique<Impl>(*other.impl_)) {}
TownBodies& TownBodies::operator=(const TownBodies& other) {
    *impl_ = *other.impl_;
    return *this;
}
TownBodies::~TownBodies() = default;

Status TownBodies::show(World& world, Town::Lot lot, const Town::Site& site, BuildingRule rule) {
    if (shows(lot)) return Error{concat("lot ", lot, " is already shown")};
    SPALL_TRY(first_failure({check_range("cuts_per_update", impl_->def.cuts_per_update, 1, unlimited),
                             check_range("shatter_speed", impl_->def.shatter_speed, 0, unlimited),
                             check_damage(site.building, site.damage)}));
    SPALL_TRY_ASSIGN(auto modeller, impl_->modeller_of(site.building));
    Shown& shown = impl_->lots[lot];
    shown.modeller = std::move(modeller);
    shown.pose = {site.placement.position.as<double>() / 100,
                  rotation_about({0, 1, 0}, site.placement.heading % 360 * pi / 180)};
    shown.damage = site.damage;
    Status status =
        rule == BuildingRule::exact ? impl_->show_parts(world, lot, shown) : impl_->show_pieces(world, lot, shown);
    if (!status) static_cast<void>(hide(world, lot));
    return status;
}

Status TownBodies::hide(World& world, Town::Lot lot) {
    const auto shown = impl_->lots.extract(lot);
    if (!shown) return Error{concat("lot ", lot, " is not shown")};
    std::erase_if(impl_->releases, [&](const auto& entry) { return entry.second.lot == lot; });
    std::erase_if(impl_->remodels, [&](const Job& job) { return job.lot == lot; });
    std::erase_if(impl_->awaiting_remodel, [&](const auto& entry) { return entry.first == lot; });
    std::erase_if(impl_->sections, [&](const auto& entry) { return impl_->owners.at(entry.first).lot == lot; });
    if (world.contains(shown.mapped().instance)) SPALL_TRY(world.remove(shown.mapped().instance));
    const auto owned = filtered(bodies(lot), [&](BodyId body) { return world.contains(body); });
    std::erase_if(impl_->owners, [&](const auto& entry) { return entry.second.lot == lot; });
    return world.remove(owned);
}

bool TownBodies::shows(Town::Lot lot) const { return impl_->lots.contains(lot); }

Status TownBodies::follow(const Town& town, const DamageEvent& event, std::span<const Town::Change> changes) {
    SPALL_TRY(check_event(event));
    for (const Town::Change& change : changes) {
        if (!shows(change.lot)) continue;
        if (Status status = check_change(impl_->lots.at(change.lot), town.find(change.lot), change); !status)
            return in_place(concat("lot ", change.lot), status.error());
    }
    const Blast blast{event.position.as<double>() / 100, std::max(1, event.radius) / 100.0};
    for (const Town::Change& change : changes) {
        if (!shows(change.lot)) continue;
        const Town::Site* site = town.find(change.lot);
        Shown& shown = impl_->lots.at(change.lot);
        for (const PartDamage& entry : site->damage.parts) {
            const Job job{change.lot, entry.part, blast};
            if (entry.state != PartState::gone) {
                if (entry != shown.damage.of(entry.part)) impl_->queue_remodel(job);
            } else if (const PartDamage hit = site->damage.by_hits(entry.part);
                       shown.bonded && hit != shown.damage.by_hits(entry.part)) {
                // The timeline leaves out hits on parts that the rule counts as fallen.
                const bool on_timeline =
                    hit.state == PartState::gone && shown.damage.of(entry.part).state != PartState::gone;
                if (!on_timeline) impl_->releases.emplace(event.tick, job);
            }
        }
        for (const PartWear& worn : site->damage.wear) {
            if (!shown.bonded && site->damage.of(worn.part).state == PartState::intact &&
                shown.modeller->is_unglazed(site->damage, worn.part) &&
                !shown.modeller->is_unglazed(shown.damage, worn.part))
                impl_->queue_remodel({change.lot, worn.part, blast});
        }
        shown.damage = site->damage;
        for (const Release& release : change.timeline) {
            impl_->releases.emplace(
                release.tick, Job{change.lot, release.part, release.destroyed ? std::optional(blast) : std::nullopt});
        }
    }
    return {};
}

Status TownBodies::update(World& world, std::uint64_t tick) {
    Impl& self = *impl_;
    self.tick = tick;
    self.loose.reset();
    for (const Debris& old : std::exchange(self.debris, {})) (void)world.mark_debris(old.body);
    for (const FractureEvent& fracture : world.events().fractures) {
        const std::optional<Part> owner = part_of(fracture.body);
        for (std::size_t i = 0; owner && i < fracture.pieces.size(); ++i) self.owners[fracture.pieces[i]] = *owner;
    }
    for (const BodyId body : world.events().removed) SPALL_TRY(self.remove(world, body));
    SPALL_TRY(self.shatter_landed(world));
    for (int cuts_left = self.def.cuts_per_update; !self.releases.empty() && self.releases.begin()->first <= tick;)
        SPALL_TRY(self.release(world, self.releases.extract(self.releases.begin()).mapped(), cuts_left));
    for (int cuts = 0; cuts < self.def.cuts_per_update && !self.remodels.empty(); ++cuts) {
        const Job job = self.remodels.front();
        self.remodels.pop_front();
        self.awaiting_remodel.erase({job.lot, job.part});
        SPALL_TRY(self.remodel(world, job));
    }
    return self.retire_debris(world);
}

bool TownBodies::behind() const { return !impl_->releases.empty() || !impl_->remodels.empty(); }

std::vector<std::uint8_t> TownBodies::save() const { return encode_town(*impl_); }

Status TownBodies::resume(std::span<const std::uint8_t> save, const Town& town) {
    SPALL_TRY_ASSIGN(static_cast<TownState&>(*impl_), decode_town(save, town, *impl_));
    return {};
}

std::vector<BodyId> TownBodies::bodies(Town::Lot lot) const {
    std::vector<BodyId> found;
    for (const auto& [body, owner] : impl_->owners) {
        if (owner.lot == lot) found.push_back(body);
    }
    return found;
}

std::optional<TownBodies::Part> TownBodies::part_of(BodyId body) const {
    const auto found = impl_->owners.find(body);
    return found == impl_->owners.end() ? std::nullopt : std::optional(found->second);
}

} // namespace spall
