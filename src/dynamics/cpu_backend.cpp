// The CPU back end's edits and readings. The step itself is in stepper.cpp.
#include "collision/part_pairs.h"
#include "dynamics/contacts/cracks.h"
#include "dynamics/contacts/pair_contacts.h"
#include "dynamics/impulses.h"
#include "dynamics/islands/liveness.h"
#include "dynamics/islands/nudges.h"
#include "dynamics/islands/sleep.h"
#include "dynamics/stepper.h"
#include "dynamics/warm_state.h"

namespace spall::cpu {
namespace {

template <class T> T& slot_in(std::vector<T>& items, Slot slot) {
    if (items.size() <= slot) items.resize(std::size_t{slot} + 1);
    return items[slot];
}

class CpuBackend final : public Backend {
public:
    std::string_view name() const override { return "cpu"; }
    bool counts_work() const override { return true; }
    bool make_one_way(Slot slot) override {
        if (std::exchange(state_.bodies[slot].one_way, true)) return false;
        state_.pairs_of.for_each(slot, [&](Slot, Slot other) {
            if (!state_.bodies[other].one_way) return;
            // One of them may have borne the other.
            rouse(state_, other);
            forget_pair(state_, slot, other);
        });
        return true;
    }

    Status add_bodies(std::span<const BodySetup> bodies) override {
        for (const BodySetup& setup : bodies) {
            Body& body = slot_in(state_.bodies, setup.slot);
            // A slot that was freed since the last step is still on the lists that these two flags stand for.
            body = {{.listed = body.listed, .needs_pairing = body.needs_pairing}, setup};
            body.round = std::ranges::any_of(setup.shape->parts, is_round);
            if (setup.kind == Motion::fixed) body.motion.velocity = body.motion.angular_velocity = {};
            if (setup.shape->kind == ShapeKind::plane) state_.planes.push_back(setup.slot);
            pair_again(state_, setup.slot);
            wake(state_, setup.slot);
        }
        return {};
    }

    Status add_bonds(std::span<const BondSetup> bonds) override {
        for (const BondSetup& setup : bonds) {
            slot_in(state_.bonds, setup.slot) = {setup, {}, {}, true};
            state_.bonds_of.add(setup.slot, setup.a, setup.b);
            tie(setup.a, setup.b);
            state_.newly_bonded.push_back(state_.bodies[setup.a].dynamic() ? setup.a : setup.b);
        }
        return {};
    }

    Status add_joints(std::span<const JointSetup> joints) override {
        for (const JointSetup& setup : joints) {
            slot_in(state_.joints, setup.slot) = {setup, {}, {}, {}, 0, true};
            state_.joints_of.add(setup.slot, setup.a, setup.b);
            tie(setup.a, setup.b);
        }
        return {};
    }

    void remove_bodies(std::span<const Slot> slots) override {
        for (const Slot slot : slots) {
            wake_around(state_, slot);
            forget_body(state_, slot);
            std::erase(state_.planes, slot);
            state_.bodies[slot].shape = nullptr;
        }
        drop_impulses([&](Slot slot) { return !state_.bodies[slot].exists(); });
        regroup(state_);
    }

    void remove_bonds(std::span<const Slot> slots) override {
        for (const Slot slot : slots) {
            // Its island may still list it, and the slot may be used again.
            state_.regroup_from.insert(state_.regroup_from.end(), {state_.bonds[slot].a, state_.bonds[slot].b});
            release_bond(state_, slot);
            state_.bonds[slot].geometry = nullptr;
        }
    }

    void remove_joints(std::span<const Slot> slots) override {
        for (const Slot slot : slots) release_joint(state_, slot);
    }

    void break_bonds(std::span<const Slot> slots) override {
        for (const Slot slot : slots) crack(state_, slot);
    }

    void break_joints(std::span<const Slot> slots) override { remove_joints(slots); }

    void set_bond_law(Slot slot, std::shared_ptr<const BondGeometry> geometry) override {
        Bond& bond = state_.bonds[slot];
        bond.geometry = std::move(geometry);
        state_.regroup_from.insert(state_.regroup_from.end(), {bond.a, bond.b});
        wake(state_, bond.a);
        wake(state_, bond.b);
    }

    void set_motor(Slot slot, const Motor& motor) override {
        state_.joints[slot].law.motor = motor;
        wake(state_, state_.joints[slot].a);
        wake(state_, state_.joints[slot].b);
    }

    void change_bodies(std::span<const BodySetup> bodies) override {
        for (const BodySetup& setup : bodies) wake_around(state_, setup.slot);
        for (const BodySetup& setup : bodies) {
            Body& body = state_.bodies[setup.slot];
            forget_body(state_, setup.slot);
            static_cast<BodySetup&>(body) = setup;
            body.round = std::ranges::any_of(setup.shape->parts, is_round);
            if (!body.dynamic()) body.force = body.torque = {};
            state_.regroup_from.push_back(setup.slot);
            state_.bonds_of.for_each(setup.slot, [&](Slot, Slot other) { state_.regroup_from.push_back(other); });
            pair_again(state_, setup.slot);
            wake(state_, setup.slot);
        }
        drop_impulses([&](Slot slot) { return !state_.bodies[slot].dynamic(); });
        regroup(state_);
    }

    void wake_body(Slot slot) override { wake(state_, slot); }

    void put_to_sleep(Slot slot, const StepSettings& settings) override {
        // Or else the next step would take gravity for new, and wake it again.
        if (std::exchange(state_.gravity, settings.gravity) != settings.gravity) wake_all(state_);
        regroup(state_);
        lull(state_, slot);
        drop_impulses([&](Slot body) { return state_.bodies[body].asleep; });
    }

    void set_motion(Slot slot, const BodyMotion& motion) override {
        regroup(state_);
        const std::span<const Slot> bodies = bodies_with(state_, slot);
        const Pose before = state_.bodies[slot].motion.pose;
        const bool displaced = before != motion.pose;
        // As a character moves: the contacts that it has go with it.
        const Body& moved = state_.bodies[slot];
        const bool steps = moved.dynamic() && !moved.asleep && moved.island == no_slot &&
                           before.rotation == motion.pose.rotation &&
                           length(motion.pose.position - before.position) < moved.shape->thickness / 2;
        for (const Slot member : bodies) {
            steps ? rouse_around(state_, member) : wake_around(state_, member);
            BodyMotion& own = state_.bodies[member].motion;
            if (displaced) own.pose = member == slot ? motion.pose : motion.pose * (inverse(before) * own.pose);
            own.velocity = motion.velocity + cross(motion.angular_velocity, own.pose.position - motion.pose.position);
            own.angular_velocity = motion.angular_velocity;
            wake(state_, member);
            if (displaced) pair_again(state_, member);
        }
        if (displaced && !state_.bodies[slot].dynamic()) {
            // Only live bonds feel that their anchor has been moved.
            std::vector<Slot> changed;
            state_.bonds_of.for_each(slot, [&](Slot, Slot other) {
                if (!state_.bodies[other].dynamic()) return;
                make_live(state_, state_.bodies[other].island, law::time_to_sleep, changed);
            });
        }
        drop_impulses([&](Slot body) { return std::ranges::binary_search(bodies, body); });
        stepper_.moved.assign(bodies.begin(), bodies.end());
    }

    void apply_forces(std::span<const BodyPush> forces) override {
        for (const BodyPush& force : forces) {
            if (!state_.bodies[force.slot].dynamic()) continue;
            nudge_or_wake(state_, force.slot);
            state_.bodies[force.slot].force += force.linear;
            state_.bodies[force.slot].torque += force.angular;
        }
    }

    void apply_impulses(std::span<const BodyPush> impulses) override {
        regroup(state_);
        deliver_impulses(state_, impulses);
    }

    void apply_presses(std::span<Press> presses) override {
        for (const Press& press : presses) wake(state_, press.force.slot);
        stepper_.presses = presses;
    }

    Status settle(const StepSettings& settings) override {
        stepper_.settle(state_, settings);
        return {};
    }

    Status step(const StepSettings& settings, StepRecords& records) override {
        stepper_.step(state_, settings, records);
        return {};
    }

    BodyMotion motion(Slot body) const override { return state_.bodies[body].motion; }
    bool asleep(Slot body) const override { return state_.bodies[body].asleep; }
    BondReading bond_reading(Slot slot) const override {
        const Bond& bond = state_.bonds[slot];
        return {bond.intact ? bond.load : BondVector{},
                bond.geometry->law.ductile ? length(angular_part(bond.history().plastic)) : 0, bond.history().work};
    }
    Load joint_load(Slot slot) const override {
        return state_.joints[slot].intact ? state_.joints[slot].reading : Load{};
    }
    std::vector<ContactReading> contacts(Slot body) const override {
        std::vector<ContactReading> found;
        state_.pairs_of.for_each(body, [&](Slot pair, Slot other) {
            for (Slot slot = state_.pairs[pair].first_contact; slot != no_slot; slot = state_.contacts[slot].next) {
                const Contact& contact = state_.contacts[slot];
                if (!is_touching(state_, contact)) continue;
                const double sign = contact.b == body ? 1 : -1;
                const Vec3f force = contact.normal * contact.force() + contact.friction_force;
                const Vec3 arm = centre_of_pressure(contact).first.as<double>();
                found.push_back({other, state_.bodies[contact.b].motion.pose.position + arm,
                                 contact.normal.as<double>() * sign, force.as<double>() * sign});
            }
        });
        return found;
    }
    std::span<const Slot> moved_bodies() const override { return stepper_.moved; }

    Result<std::shared_ptr<const BackendState>> snapshot() const override {
        return std::shared_ptr<const BackendState>(std::make_shared<State>(state_));
    }

    Status restore(const BackendState& state) override {
        const auto* own = dynamic_cast<const State*>(&state);
        if (own == nullptr) return Error{"this snapshot is of another back end than the CPU"};
        state_ = *own;
        stepper_.moved.clear();
        return {};
    }

    Status complete(SolverSave& save) const override {
        for (Slot slot = 0; slot < save.bonds.size(); ++slot)
            save.bonds[slot].plastic = state_.bonds[slot].history().plastic;
        for (Slot slot = 0; slot < save.joint_angles.size(); ++slot)
            save.joint_angles[slot] = state_.joints[slot].angle;
        save.warm_state = encode_warm_state(state_);
        return {};
    }

    Result<Continuation> resume(const SolverContents& contents, const SolverSave& save) override {
        stepper_.moved.clear();
        if (auto warm = save.backend == name() ? decode_warm_state(save.warm_state, contents) : Error{}) {
            state_ = std::move(*warm);
            return Continuation::exact;
        }
        state_ = {};
        if (const Status status = add_contents(*this, contents); !status) return status.error();
        state_.bonds.resize(save.bonds.size());
        state_.joints.resize(save.joint_angles.size());
        // Contacts take the place of cracks, and bonds that carry a load need no settling.
        remove_bonds(contents.broken_bonds);
        state_.newly_bonded.clear();
        for (const BondSetup& setup : contents.bonds) {
            Bond& bond = state_.bonds[setup.slot];
            bond.geometry = setup.geometry;
            bond.load = save.bonds[setup.slot].load;
            if (save.bonds[setup.slot].plastic != BondVector{}) bond.set_history({save.bonds[setup.slot].plastic});
        }
        for (const JointSetup& setup : contents.joints) state_.joints[setup.slot].angle = save.joint_angles[setup.slot];
        return Continuation::approximate;
    }

private:
    template <class Applies> void drop_impulses(const Applies& applies) {
        const auto is_dropped = [&](const auto& item) { return applies(item.slot); };
        std::erase_if(state_.impulses, is_dropped);
        std::erase_if(state_.shown_kicks, is_dropped);
    }

    void tie(Slot a, Slot b) {
        forget_pair(state_, a, b);
        for (const Slot end : {a, b}) {
            if (end == no_slot || !state_.bodies[end].dynamic()) continue;
            state_.bodies[end].one_way = false;
            wake(state_, end);
            pair_again(state_, end);
            state_.regroup_from.push_back(end);
        }
    }

    State state_;
    Stepper stepper_;
};

} // namespace
} // namespace spall::cpu

std::shared_ptr<spall::Backend> spall::make_cpu_backend() { return std::make_shared<cpu::CpuBackend>(); }
