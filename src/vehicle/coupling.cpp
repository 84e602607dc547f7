#include "vehicle/coupling.h"

#include "asset/rotation_locks.h"
#include "core/disjoint_sets.h"
#include "core/parallel.h"
#include "core/random.h"
#include "core/try.h"
#include "dynamics/lump.h"
#include "laws/scalar.h"
#include "vehicle/substeps.h"

#include <map>

namespace spall::soft {
namespace {

/// The search for nearby bodies allows for this speed. A faster body is missed, unless it is a projectile.
constexpr double fastest_approach = 150;
/// A loose body whose speed changes by less than this gets a force over the step, and otherwise an impulse.
constexpr double least_impact_speed = 1;
/// A struck body is moved to where the substeps left it, if the back end is further out than this.
constexpr double greatest_lag = 0.01;
/// Of a blow's energy, the share that a destructible body takes. The vehicle, being far softer, takes the rest.
constexpr double hard_share = 0.05;
constexpr double impulse_tolerance = 10; ///< N·s. If the two solvers disagree by more, the vehicles step again.
constexpr double fastest_point = 1e4;

bool is_sound(const Vehicle& vehicle) {
    for (Index point = 0; point < vehicle.positions.size(); ++point) {
        if (!(length(vehicle.velocity(point)) < fastest_point) || !is_finite(vehicle.place(point))) return false;
    }
    return true;
}

class CoupledStep {
    /// What keeps a body near a vehicle from moving freely.
    enum class Hold : std::uint8_t { immovable, loose, jointed, bonded, anchored };

    /// Vehicles that may meet within the step, and what lies near them.
    struct ContactIsland {
        std::vector<Slot> slots;
        std::vector<Slot> bodies; ///< One for each obstacle.
        std::vector<Hold> holds;
        Surroundings start, end;
        std::vector<std::shared_ptr<Vehicle>> vehicles; ///< As the substeps left them.
        std::vector<EventList> events;
        std::vector<Knock> knocks;
    };

public:
    explicit CoupledStep(const Coupling& coupling)
        : coupling_(coupling), world_(coupling.world), backend_(coupling.backend), settings_(coupling.settings),
          vehicles_(coupling.vehicles), dt_(settings_.dt) {}

    Status run(const std::function<Status()>& step_bodies) {
        gather();
        move_all();
        Status judged;
        const auto first_hits = hit_events();
        if (judge_hits(judged)) {
            // The second pass no longer meets what has shattered.
            std::ranges::copy_if(first_hits, std::back_inserter(coupling_.events.vehicle_hits),
                                 [&](const VehicleHitEvent& hit) { return hit.body && !world_.contains(hit.body); });
            gather();
            move_all();
        }
        load_bodies();
        SPALL_TRY(step_bodies());
        for (ContactIsland& island : islands_) {
            const Surroundings given = island.end;
            if (revise(island)) move(island);
            catch_up(island, given);
            commit(island);
        }
        std::ranges::copy(hit_events(), std::back_inserter(coupling_.events.vehicle_hits));
        return judged;
    }

private:
    const Vehicle& vehicle(Slot slot) const { return *vehicles_[slot].vehicle; }

    /// In rising order.
    std::vector<Slot> bodies_near(const Vehicle& vehicle, const Bounds& reach) const {
        std::vector<Slot> near;
        const auto consider = [&](Slot slot, double speed_limit) {
            const BodyType& type = world_.type(slot);
            if (!type.filter.collides_with(vehicle.filter)) return;
            const BodyMotion motion = backend_.motion(slot);
            const Bounds bounds = world_bounds(type.collision(), motion.pose);
            const Vec3 travel = motion.velocity * dt_;
            if (overlaps(merged(bounds, Bounds{bounds.low + travel, bounds.high + travel}), reach) &&
                overlaps(bounds, grown(reach, speed_limit * dt_)))
                near.push_back(slot);
        };
        for (const Slot slot : world_.bodies_near(grown(reach, fastest_approach * dt_)))
            consider(slot, fastest_approach);
        for (const BodyId ball : coupling_.projectiles) {
            if (world_.contains(ball)) consider(ball.index, unlimited);
        }
        sort_unique(near);
        return near;
    }

    void wake_if_disturbed(Slot slot, std::span<const Slot> near) {
        std::uint64_t hash = hash_real(0, settings_.gravity);
        for (const Slot body : near) {
            const BodyMotion motion = backend_.motion(body);
            hash = hash_real(hash_real(hash_real(hash, motion.pose.position), motion.pose.rotation), motion.velocity);
        }
        if (hash == vehicle(slot).surroundings) return;
        Vehicle& disturbed = vehicles_[slot].changed();
        disturbed.surroundings = hash;
        if (disturbed.asleep) disturbed.wake();
    }

    void gather() {
        const std::vector<Slot> slots = mapped(vehicles_.ids(), &VehicleId::index);
        const auto reaches = mapped(slots, [&](Slot slot) { return reach_of(vehicle(slot), dt_); });
        DisjointSets groups(slots.size());
        for (Slot a = 0; a < slots.size(); ++a) {
            for (Slot b = 0; b < a; ++b) {
                if (overlaps(reaches[a], reaches[b])) groups.join(a, b);
            }
        }
        islands_.assign(slots.size(), {});
        for (Slot i = 0; i < slots.size(); ++i) {
            const std::vector<Slot> near = bodies_near(vehicle(slots[i]), reaches[i]);
            wake_if_disturbed(slots[i], near);
            ContactIsland& island = islands_[groups.root(i)];
            island.slots.push_back(slots[i]);
            island.bodies.insert(island.bodies.end(), near.begin(), near.end());
        }
        std::erase_if(islands_, [&](const ContactIsland& island) {
            return std::ranges::all_of(island.slots, [&](Slot slot) { return vehicle(slot).asleep; });
        });
        for (ContactIsland& island : islands_) surround(island);
    }

    SolverBody solver_body_of(std::span<const Slot> bodies) const {
        struct Member {
            BodyMotion motion;
            double mass;
            Mat3 inertia;
        };
        const spall::Lump lump = lump_together(bodies, [&](Slot body) {
            const MassProperties& own = world_.type(body).mass;
            return Member{backend_.motion(body), own.mass, own.inertia};
        });
        return {{lump.centre},
                lump.velocity,
                lump.spin,
                1 / lump.mass,
                free_inverse(lump.inertia, world_.type(bodies.front()).locks),
                true};
    }

    void surround(ContactIsland& island) {
        sort_unique(island.bodies);
        const auto dynamic = filtered(island.bodies, [&](Slot body) { return world_.type(body).dynamic(); });
        std::vector<SolverBody>& solver_bodies = island.start.solver_bodies;
        std::map<Slot, std::pair<Index, Hold>> free;
        for (const PartSearch::Part& part : world_.free_islands(dynamic)) {
            const Hold hold = part.size() > 1 ? Hold::bonded : world_.is_jointed(part[0]) ? Hold::jointed : Hold::loose;
            for (const Slot body : part) free[body] = {static_cast<Index>(solver_bodies.size()), hold};
            solver_bodies.push_back(solver_body_of(part));
        }
        for (const Slot body : island.bodies) {
            const BodyType& type = world_.type(body);
            const BodyMotion motion = backend_.motion(body);
            const auto [entry, is_held] = free.try_emplace(body, static_cast<Index>(solver_bodies.size()),
                                                           type.dynamic() ? Hold::anchored : Hold::immovable);
            if (is_held) solver_bodies.push_back({motion.pose, motion.velocity, motion.angular_velocity});
            const auto [solver_body, hold] = entry->second;
            island.holds.push_back(hold);
            island.start.obstacles.push_back({&world_.shape(body), solver_body,
                                              inverse(solver_bodies[solver_body].pose) * motion.pose,
                                              type.material.friction, type.filter, motion.velocity});
        }
    }

    void move(ContactIsland& island) const {
        island.end = island.start;
        island.vehicles = mapped(island.slots, [&](Slot slot) { return std::make_shared<Vehicle>(vehicle(slot)); });
        const auto moving = mapped(island.vehicles, [](const auto& copy) { return copy.get(); });
        island.events = advance(moving, island.end, settings_, island.knocks);
        if (std::ranges::all_of(moving, [](const Vehicle* moved) { return is_sound(*moved); })) return;
        // Like a body whose motion stops being finite, they are put back, at rest.
        island.end = island.start;
        island.events.assign(moving.size(), {});
        island.knocks.clear();
        for (std::size_t i = 0; i < moving.size(); ++i) stop(*moving[i] = vehicle(island.slots[i]));
    }

    void move_all() {
        parallel_for(settings_.tasks, islands_.size(), 1, [&](std::size_t begin, std::size_t end, int /*worker*/) {
            for (std::size_t i = begin; i < end; ++i) move(islands_[i]);
        });
    }

    std::vector<VehicleHitEvent> hit_events() const {
        std::vector<VehicleHitEvent> hits;
        for (const ContactIsland& island : islands_) {
            for (const auto& [vehicle, obstacle, other, impulse, point, normal, speed] : island.knocks) {
                if (speed <= settings_.hit_speed * impulse) continue;
                hits.push_back({vehicles_.id(island.slots[vehicle]),
                                obstacle == no_index ? BodyId{} : world_.id(island.bodies[obstacle]),
                                other == no_index ? VehicleId{} : vehicles_.id(island.slots[other]), point / impulse,
                                normalized(normal), speed / impulse, impulse});
            }
        }
        return hits;
    }

    /// Tells the damage rules of the hits. Returns whether anything broke.
    bool judge_hits(Status& outcome) {
        const std::size_t broken = world_.bond_graph().cut_count();
        std::vector<std::pair<BodyId, Obstacle>> hits;
        for (const ContactIsland& island : islands_) {
            for (std::size_t i = 0; i < island.bodies.size(); ++i) {
                const Obstacle& obstacle = island.end.obstacles[i];
                if (obstacle.weighted_speed > settings_.hit_speed * obstacle.normal_impulse)
                    hits.emplace_back(world_.id(island.bodies[i]), obstacle);
            }
        }
        bool shattered = false;
        for (const auto& [body, hit] : hits) {
            if (!world_.contains(body)) continue;
            const damage::Impact impact{body, hit.weighted_point / hit.normal_impulse, hit.impulse,
                                        hard_share * hit.weighted_speed / 2};
            if (Status status = judge(world_, impact); !status) outcome = status;
            shattered = shattered || !world_.contains(body);
        }
        return shattered || world_.bond_graph().cut_count() != broken;
    }

    void load_bodies() {
        std::vector<BodyPush> forces, impulses;
        std::map<Slot, Press> presses;
        for (const ContactIsland& island : islands_) {
            for (std::size_t i = 0; i < island.bodies.size(); ++i) {
                const Obstacle& obstacle = island.end.obstacles[i];
                const Slot body = island.bodies[i];
                if (obstacle.normal_impulse == 0 || island.holds[i] == Hold::immovable) continue;
                const BodyPush force{body, obstacle.impulse / dt_, obstacle.angular_impulse / dt_};
                if (island.holds[i] >= Hold::bonded) {
                    Press& press = presses[body];
                    press = {{body, press.force.linear + force.linear, press.force.angular + force.angular},
                             std::max(press.speed, obstacle.weighted_speed / obstacle.normal_impulse)};
                } else if (length(obstacle.impulse) < least_impact_speed * world_.type(body).mass.mass) {
                    forces.push_back(force);
                } else {
                    impulses.push_back({body, obstacle.impulse, obstacle.angular_impulse});
                }
            }
        }
        for (const auto& entry : presses) presses_.push_back(entry.second);
        backend_.apply_forces(forces);
        if (!impulses.empty()) backend_.apply_impulses(impulses);
        backend_.apply_presses(presses_);
    }

    /// Corrects the surroundings to what the back end found. Returns whether the vehicles must step again.
    bool revise(ContactIsland& island) const {
        double impulse_error = 0;
        for (std::size_t i = 0; i < island.bodies.size(); ++i) {
            Obstacle& obstacle = island.start.obstacles[i];
            SolverBody& solver_body = island.start.solver_bodies[obstacle.solver_body];
            const double normal_impulse = island.end.obstacles[i].normal_impulse;
            const BodyMotion now = backend_.motion(island.bodies[i]);
            if (island.holds[i] == Hold::jointed && normal_impulse > 0) {
                // It goes where its joints let it.
                impulse_error += length(now.velocity - island.end.solver_bodies[obstacle.solver_body].velocity) /
                                 solver_body.inverse_mass;
                solver_body = {solver_body.pose, (now.pose.position - solver_body.pose.position) / dt_,
                               to_rotation_vector(now.pose.rotation * inverse(obstacle.offset.rotation)) / dt_};
            } else if (island.holds[i] >= Hold::bonded && normal_impulse > 0) {
                const double taken = std::ranges::lower_bound(presses_, island.bodies[i], {}, [](const Press& press) {
                                         return press.force.slot;
                                     })->taken;
                if (taken < 1) obstacle.resistance = taken * normal_impulse;
                impulse_error += (1 - taken) * normal_impulse;
            } else if (island.holds[i] == Hold::anchored &&
                       length(now.velocity - solver_body.velocity) > least_impact_speed) {
                obstacle.resistance = 0;
            }
        }
        return impulse_error > impulse_tolerance;
    }

    /// The back end applies an impulse at the start of its step, though it came later. This moves a loose body to where
    /// the substeps left it, and adds any change of velocity from the second pass.
    void catch_up(const ContactIsland& island, const Surroundings& given) {
        for (std::size_t i = 0; i < island.bodies.size(); ++i) {
            const Obstacle& obstacle = island.end.obstacles[i];
            const SolverBody &first = given.solver_bodies[obstacle.solver_body],
                             &last = island.end.solver_bodies[obstacle.solver_body];
            if (island.holds[i] != Hold::loose || !(first.touched || last.touched)) continue;
            BodyMotion motion = backend_.motion(island.bodies[i]);
            const Pose pose = island.end.pose_of(obstacle);
            const double lag = length(pose.position - motion.pose.position);
            // If it also hit something else in the back end's step, the back end's result stands.
            const bool agrees = length(motion.velocity - first.velocity) * dt_ < lag / 2;
            if (agrees && lag > greatest_lag) {
                motion = {pose, motion.velocity + last.velocity - first.velocity,
                          motion.angular_velocity + last.spin - first.spin};
                world_.set_motion(island.bodies[i], motion);
            }
        }
    }

    void commit(ContactIsland& island) {
        // A sleeping vehicle would stop bearing on what can move.
        bool may_sleep = settings_.sleep;
        for (std::size_t i = 0; i < island.bodies.size(); ++i)
            may_sleep =
                may_sleep && (island.holds[i] == Hold::immovable || island.end.obstacles[i].normal_impulse == 0);
        for (const auto& moved : island.vehicles) may_sleep = may_sleep && moved->rest_time > law::time_to_sleep;
        for (std::size_t i = 0; i < island.slots.size(); ++i) {
            island.vehicles[i]->asleep = may_sleep;
            if (may_sleep) stop(*island.vehicles[i]);
            vehicles_[island.slots[i]].vehicle = std::move(island.vehicles[i]);
            for (VehicleEvent event : island.events[i]) {
                event.vehicle = vehicles_.id(island.slots[i]);
                coupling_.events.vehicles.push_back(event);
            }
        }
    }

    const Coupling& coupling_;
    damage::Target& world_;
    Backend& backend_;
    const StepSettings& settings_;
    SlotPool<VehicleId, VehicleRecord>& vehicles_;
    double dt_;
    std::vector<ContactIsland> islands_;
    std::vector<Press> presses_; ///< By rising slot.
};

} // namespace

Status step(const Coupling& coupling, const std::function<Status()>& step_bodies) {
    return CoupledStep(coupling).run(step_bodies);
}

} // namespace spall::soft
