// The calls that change a GPU world between its steps.
#include "gpu/backend.h"

#include "laws/joint_rule.h"

#include <cstddef>
#include <utility>

namespace spall::gpu {
namespace {

/// The argument of `edit_ties`.
enum : Word { remove_tie, break_tie, renew_tie };

/// More new bodies than this go up at once, rather than take room on the host.
constexpr std::size_t most_arrivals = 4096;

/// Leaves one edit for each slot, with their impulses summed.
void merge_by_slot(std::vector<Edit>& edits) {
    std::ranges::stable_sort(edits, {}, &Edit::slot);
    std::size_t kept = 0;
    for (const Edit& edit : edits) {
        if (kept > 0 && edits[kept - 1].slot == edit.slot) {
            Edit& sum = edits[kept - 1];
            sum.linear += edit.linear;
            sum.angular.value += edit.angular.value;
            sum.position.value += edit.position.value;
            sum.rotation = {sum.rotation.x + edit.rotation.x, sum.rotation.y + edit.rotation.y,
                            sum.rotation.z + edit.rotation.z, 0};
        } else {
            edits[kept++] = edit;
        }
    }
    edits.resize(kept);
}

} // namespace

Status GpuBackend::start() {
    SPALL_TRY(machine_.start());
    return space_.provide_for(Population{});
}

Status GpuBackend::add_bodies(std::span<const BodySetup> bodies) {
    if (edit_kind_ != EditKind::renew_tie) flush_all_but_pushes();
    Catalogue& catalogue = host_.catalogue;
    const Catalogue::Extent before = catalogue.extent();
    const auto placements = mapped(bodies, [&](const BodySetup& body) { return catalogue.add_body(body); });
    Status status = machine_.reserve(Store::geometry,
                                     std::uint64_t{catalogue.extent().geometry} * sizeof(GeometryEntry), "the hulls");
    if (status) status = space_.provide_for(catalogue.population());
    if (!status) {
        for (const BodySetup& body : bodies) catalogue.remove_body(body.slot);
        catalogue.shrink_to(before);
        return status;
    }
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        const BodySetup& body = bodies[i];
        arrivals_.add(body, placements[i]);
        show_motion(body.slot, body.kind == Motion::fixed ? BodyMotion{body.motion.pose} : body.motion);
        if (!machine_.can_wait()) newcomers_.add(body);
    }
    const Population population = catalogue.population();
    graph_stale_ =
        graph_stale_ || (population.ties > 0 && graph_ranges(population.bodies) != graph_ranges(before.bodies));
    host_.edited = true;
    forget_surroundings();
    if (arrivals_.size() > most_arrivals) send_comings_and_goings();
    return machine_.device().status();
}

Status GpuBackend::add_ties(std::span<const Tie> records, std::span<const Catalogue::TieEntry> entries) {
    if (edit_kind_ != EditKind::renew_tie) flush();
    // An index that is about to be used again must first have been emptied.
    if (!removed_ties_.empty()) send_comings_and_goings();
    const Catalogue::Extent before = host_.catalogue.extent();
    const auto indices = mapped(entries, [&](const auto& entry) { return host_.catalogue.add_tie(entry); });
    if (Status status = space_.provide_for(host_.catalogue.population()); !status) {
        for (const Word index : indices) host_.catalogue.remove_tie(index);
        host_.catalogue.shrink_to(before);
        return status;
    }
    Runs<Tie> runs;
    for (std::size_t i = 0; i < records.size(); ++i) {
        runs.put(indices[i], records[i]);
        if (!machine_.can_wait()) readings_.amend(indices[i], {});
        queue(EditKind::renew_tie, {.slot = indices[i]});
    }
    runs.send(machine_, Store::ties);
    graph_stale_ = true;
    return {};
}

Status GpuBackend::add_bonds(std::span<const BondSetup> bonds) {
    const auto record = [&](const BondSetup& b) { return bond_record(b, !host_.catalogue.passes_filters(b.a, b.b)); };
    const auto entry = [](const BondSetup& bond) { return Catalogue::TieEntry{bond.slot, bond.a, bond.b}; };
    SPALL_TRY(add_ties(mapped(bonds, record), mapped(bonds, entry)));
    if (bonds.empty()) return {};
    bonds_added_ = true;
    for (const BondSetup& bond : machine_.can_wait() ? bonds.first(0) : bonds) newcomers_.add(bond);
    host_.settled = false;
    return {};
}

Status GpuBackend::add_joints(std::span<const JointSetup> joints) {
    const auto entry = [](const JointSetup& joint) -> Catalogue::TieEntry {
        return {joint.slot, joint.a, joint.b, true, float(joint.law.break_force), float(joint.law.break_torque)};
    };
    return add_ties(mapped(joints, joint_record), mapped(joints, entry));
}

void GpuBackend::remove_bodies(std::span<const Slot> slots) {
    for (const Slot slot : slots) {
        if (arrivals_.holds(slot)) send_comings_and_goings();
        queue_going(removed_bodies_, slot);
        host_.catalogue.remove_body(slot);
        newcomers_.remove_body(slot);
        note_renewal(body_renewals_, slot);
    }
    const auto is_gone = [&](const auto& push) { return !host_.catalogue.has_body(push.slot); };
    std::erase_if(host_.forces, is_gone);
    if (edit_kind_ == EditKind::push) std::erase_if(edits_, is_gone);
}

void GpuBackend::remove_ties(std::span<const Slot> slots, bool joints) {
    for (const Slot slot : slots) {
        const Word index = host_.catalogue.index_of(slot, joints);
        queue_going(removed_ties_, index);
        host_.catalogue.remove_tie(index);
        if (!joints) newcomers_.remove_bond(slot);
        note_renewal(tie_renewals_, index);
    }
}

void GpuBackend::break_ties(std::span<const Slot> slots, bool joints) {
    for (const Slot slot : slots) queue_going(broken_ties_, host_.catalogue.index_of(slot, joints));
}

void GpuBackend::set_bond_law(Slot slot, std::shared_ptr<const BondGeometry> geometry) {
    const Word index = host_.catalogue.index_of(slot, false);
    queue(EditKind::renew_tie, {.slot = index});
    write_tie(index, offsetof(Tie, law), law_record(*geometry));
}

void GpuBackend::set_motor(Slot joint, const Motor& motor) {
    const Word index = host_.catalogue.index_of(joint, true);
    const law::JointRule rule = rule_of({.motor = motor});
    write_tie(index, offsetof(Tie, law) + offsetof(TieLaw, rule) + offsetof(law::JointRule, motor_speed),
              std::array{rule.motor_speed, rule.motor_force, rule.motor_goal});
    // A brake may have been holding them.
    for (const Slot body : {host_.catalogue.tie(index).a, host_.catalogue.tie(index).b}) {
        if (body != no_slot) wake_body(body);
    }
}

Status GpuBackend::change_shape(const BodySetup& setup) {
    Catalogue& catalogue = host_.catalogue;
    const auto [first, count] = catalogue.set_filter(setup.slot, setup.filter);
    const std::vector<Part> vacant(count, Part{.body = no_slot});
    machine_.write<Part>(Store::parts, first, vacant);
    catalogue.remove_body(setup.slot);
    const Catalogue::Placement placement = catalogue.add_body(setup);
    SPALL_TRY(machine_.reserve(Store::geometry, std::uint64_t{catalogue.extent().geometry} * sizeof(GeometryEntry),
                               "the hulls"));
    SPALL_TRY(space_.provide_for(catalogue.population()));
    arrivals_.add_shape(setup, placement);
    send_comings_and_goings();
    return {};
}

void GpuBackend::change_bodies(std::span<const BodySetup> bodies) {
    flush();
    for (const BodySetup& setup : bodies) {
        if (failure_ && !host_.catalogue.has_shape(setup.slot, *setup.shape)) failure_ = change_shape(setup);
        if (!failure_) return;
        // The card owns the flags, and all that follows the material.
        const Body record = body_record(setup);
        const auto bytes = std::as_bytes(std::span(&record, 1));
        constexpr std::size_t material = offsetof(Body, friction);
        write_body(setup.slot, 0, bytes.first(offsetof(Body, flags)));
        write_body(setup.slot, material, bytes.subspan(material, offsetof(Body, island) - material));
        const auto [first, count] = host_.catalogue.set_filter(setup.slot, setup.filter);
        const std::array filter{setup.filter.group, setup.filter.mask};
        for (std::uint64_t part = first; part < first + count; ++part) {
            machine_.device().write(machine_.buffer(Store::parts), part * sizeof(Part) + offsetof(Part, group),
                                    std::as_bytes(std::span(filter)));
        }
        // A float holds the flags exactly.
        queue(EditKind::change_body, {setup.motion.velocity.as<float>(),
                                      setup.slot,
                                      {setup.motion.angular_velocity.as<float>()},
                                      {{float(record.flags)}}});
        if (!machine_.can_wait()) show_motion(setup.slot, setup.motion);
    }
}

void GpuBackend::wake_body(Slot body) { queue(EditKind::push, {.slot = body, .rotation = {0, 0, 0, 0}}); }

void GpuBackend::put_to_sleep(Slot body, const StepSettings& settings) {
    // Or else the first step would take gravity for new, and wake it again.
    if (!stepper_.memory.any_asleep) host_.gravity = settings.gravity;
    queue(EditKind::sleep, {.slot = body});
}

void GpuBackend::apply_presses(std::span<Press> presses) {
    presses_ = presses;
    send_comings_and_goings();
    for (const Press& press : presses) {
        host_.forces.push_back(press.force);
        const std::array speed_and_idle_time{std::max(float(press.speed), law::slowest_hit), 0.0F};
        write_body<float>(press.force.slot, offsetof(Body, press_speed), speed_and_idle_time);
    }
}

void GpuBackend::show_motion(Slot body, const BodyMotion& motion) {
    poses_.amend(body, pose_record(motion.pose));
    velocities_.amend(body, velocity_record(motion));
}

void GpuBackend::set_motion(Slot body, const BodyMotion& motion) {
    // The pose that the host knows may be some steps old, and a new velocity must not take the body back to it.
    const auto is_known = [&](const Pose& known) {
        return known.position == motion.pose.position && known.rotation == motion.pose.rotation;
    };
    const bool keeps_pose = !machine_.can_wait() && is_known(this->motion(body).pose);
    queue(EditKind::move, {motion.velocity.as<float>(),
                           body,
                           {motion.angular_velocity.as<float>()},
                           {motion.pose.position.as<float>()},
                           keeps_pose ? Quatf{0, 0, 0, 0} : motion.pose.rotation.as<float>()});
    if (!machine_.can_wait()) show_motion(body, motion);
}

void GpuBackend::apply_forces(std::span<const BodyPush> forces) {
    host_.forces.insert(host_.forces.end(), forces.begin(), forces.end());
}

void GpuBackend::apply_impulses(std::span<const BodyPush> impulses) {
    for (const BodyPush& push : impulses) {
        const Vec3f angular = push.angular.as<float>();
        queue(EditKind::push, {{}, push.slot, {}, {push.linear.as<float>()}, {angular.x, angular.y, angular.z, 0}});
        host_.blasted = true;
    }
}

void GpuBackend::queue(EditKind kind, const Edit& edit) {
    if (kind != edit_kind_ && !edits_.empty()) flush();
    edit_kind_ = kind;
    edits_.push_back(edit);
    host_.edited = true;
    // A pose that is asked for between pushes need not be fetched again.
    if (kind == EditKind::push) {
        velocities_.forget();
    } else {
        forget_copies();
    }
}

/// It changes no motion and no load, so the host's copies of those still hold.
void GpuBackend::queue_going(std::vector<Edit>& list, Word index) {
    flush_all_but_pushes();
    list.push_back({.slot = index});
    host_.edited = goings_wake_ = true;
    forget_surroundings();
}

Word GpuBackend::write_edits(std::vector<Edit>& edits) const {
    const auto count = Word(edits.size());
    edits.insert(edits.begin(), Edit{.slot = count, .rotation = {0, 0, 0, 0}});
    const Status room = machine_.reserve(Store::edits, edits.size() * sizeof(Edit), "the changes");
    if (room) {
        machine_.write<Edit>(Store::edits, 0, edits);
    } else {
        failure_ = room;
    }
    edits.clear();
    return room ? count : 0;
}

/// What goes makes room for what comes.
void GpuBackend::send_comings_and_goings() const {
    const Population population = host_.catalogue.population();
    const bool parts_islands = !broken_ties_.empty() || !removed_ties_.empty();
    if (!broken_ties_.empty()) machine_.run("edit_ties", write_edits(broken_ties_), break_tie);
    if (!removed_ties_.empty()) machine_.run("edit_ties", write_edits(removed_ties_), remove_tie);
    if (!removed_bodies_.empty()) {
        machine_.run("remove_bodies", write_edits(removed_bodies_));
        machine_.run("remove_parts", population.parts);
    }
    arrivals_.send(machine_, population.bodies);
    if (std::exchange(graph_stale_, false))
        machine_.write<std::array<Word, 2>>(Store::graph, 0, host_.catalogue.graph());
    if (parts_islands) stepper_.regroup(Regrouping::split);
}

void GpuBackend::send_edits() const {
    if (edit_kind_ != EditKind::move && edit_kind_ != EditKind::change_body) merge_by_slot(edits_);
    const Word count = write_edits(edits_);
    if (count == 0) return;
    const Population population = host_.catalogue.population();
    switch (edit_kind_) {
    case EditKind::push:
        machine_.run("push_bodies", count);
        if (population.bonded && host_.blasted) {
            machine_.run("plan", 1, between_steps);
            machine_.run("show_kicks", Over::islands);
        }
        break;
    case EditKind::move:
        machine_.clear_atoms(space_.params.tallies, space_.params.cursors + space_.params.body_count);
        machine_.run("choose_moves", count);
        machine_.run("move_bodies", population.bodies);
        break;
    case EditKind::change_body:
        machine_.run("mark_changes", count);
        machine_.run("change_bodies", count);
        if (population.ties > 0) stepper_.regroup(Regrouping::anew);
        break;
    case EditKind::sleep:
        machine_.clear_atoms(space_.params.tallies, space_.params.tallies + space_.params.body_count);
        machine_.run("choose_sleepers", count);
        machine_.run("lull_bodies", population.bodies);
        break;
    case EditKind::renew_tie:
        machine_.run("edit_ties", count, renew_tie);
        stepper_.regroup(std::exchange(bonds_added_, false) ? Regrouping::anew : Regrouping::new_laws);
        break;
    }
}

void GpuBackend::flush() const {
    send_comings_and_goings();
    if (!edits_.empty()) send_edits();
}

void GpuBackend::flush_all_but_pushes() const {
    if (!edits_.empty() && edit_kind_ != EditKind::push) flush();
}

} // namespace spall::gpu
