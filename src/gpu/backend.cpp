// Steps, questions and snapshots of a GPU world.
#include "gpu/backend.h"

#include "core/algebra.h"

#include <tuple>
#include <utility>

namespace spall {
namespace gpu {
namespace {

/// The buffers that hold state. The rest are worked out afresh in each step.
constexpr std::array saved_stores{Store::poses, Store::velocities, Store::bodies,        Store::movers,
                                  Store::parts, Store::geometry,   Store::old_manifolds, Store::bonds,
                                  Store::graph, Store::nodes,      Store::islands};

/// Compounds can touch at several manifolds at once, which count as one hit.
void merge_hits(std::vector<Hit>& hits, std::vector<HitRecord>& records) {
    for (Hit& hit : hits) {
        if (hit.a < hit.b) continue;
        std::swap(hit.a, hit.b);
        hit.normal = -hit.normal;
    }
    const auto order = [](const Hit& hit) {
        return std::tuple(hit.a, hit.b, -hit.impulse, hit.point.x, hit.point.y, hit.point.z, hit.speed);
    };
    std::ranges::sort(hits, {}, order);
    for (const Hit& hit : hits) {
        if (records.empty() || records.back().a != hit.a || records.back().b != hit.b) {
            records.push_back({hit.a, hit.b, hit.point.as<double>(), hit.normal.as<double>(), hit.speed, hit.impulse});
            continue;
        }
        HitRecord& record = records.back();
        record.speed = std::max<double>(record.speed, hit.speed);
        record.impulse += hit.impulse;
        record.point += (hit.point.as<double>() - record.point) * (hit.impulse / record.impulse);
    }
}

} // namespace

struct GpuBackend::Saved final : BackendState {
    HostState host;
    StepMemory memory;
    std::array<Word, 4> counters{};
    std::array<std::vector<std::byte>, saved_stores.size()> buffers;
};

StepRequest GpuBackend::request_for(const StepSettings& settings) {
    return {.gravity = settings.gravity,
            .dt = settings.dt,
            .effort = settings.effort,
            .hit_speed = settings.hit_speed,
            .sleep = settings.sleep,
            .wake_all = std::exchange(host_.gravity, settings.gravity) != settings.gravity,
            .edited = host_.edited};
}

Status GpuBackend::settle(const StepSettings& settings) {
    constexpr int most_passes = 8;
    flush();
    if (!failure_) return failure_;
    if (Status status = stepper_.provide_for(host_.catalogue.population()); !status) return status;
    StepRequest request = request_for(settings);
    request.settling = true;
    forget_copies();
    for (int pass = 0; pass < most_passes; ++pass) {
        if (Status status = stepper_.step(request, outcome_); !status) return status;
        if (outcome_.counters.any_pending == 0) break;
    }
    host_.settled = true;
    host_.at_rest = false;
    return {};
}

Status GpuBackend::step(const StepSettings& settings, StepRecords& records) {
    if (!host_.settled) {
        if (Status status = settle(settings); !status) return status;
    }
    for (BodyPush& force : host_.forces) force = {force.slot, force.linear * settings.dt, force.angular * settings.dt};
    apply_impulses(host_.forces);
    host_.forces.clear();
    flush();
    if (!failure_) return failure_;
    const StepRequest request = request_for(settings);
    records.contacts = stepper_.memory.manifolds;
    if (host_.at_rest && !request.edited && !request.wake_all && request.sleep) return machine_.device().status();

    if (request.edited) {
        if (Status status = stepper_.provide_for(host_.catalogue.population()); !status) return status;
    }
    forget_copies();
    if (Status status = stepper_.step(request, outcome_); !status) return status;
    fill_records(records);
    host_.edited = false;
    host_.at_rest = outcome_.counters.awake == 0 && outcome_.counters.any_pending == 0 && outcome_.notes.empty();
    // Only now, since a step that failed may have broken bonds, which the next must report.
    outcome_.notes.clear();
    outcome_.hits.clear();
    return {};
}

void GpuBackend::fill_records(StepRecords& records) {
    for (const Note& note : outcome_.notes) {
        if ((note.subject & failed_body_mark) != 0) {
            records.failed_bodies.push_back(note.subject & ~Word{failed_body_mark});
        } else if (const Catalogue::Tie& tie = host_.catalogue.tie(note.subject); tie.joint) {
            records.broken_joints.push_back(tie.slot);
        } else {
            records.broken_bonds.push_back({tie.slot, note.force});
        }
    }
    std::ranges::sort(records.failed_bodies);
    std::ranges::sort(records.broken_joints);
    std::ranges::sort(records.broken_bonds, {}, &BreakRecord::slot);
    merge_hits(outcome_.hits, records.hits);
    records.awake_bodies = outcome_.counters.awake;
    records.contacts = outcome_.counters.manifolds;
}

void GpuBackend::forget_copies() const {
    poses_.forget();
    velocities_.forget();
    readings_.forget();
}

BodyMotion GpuBackend::motion(Slot body) const {
    if (poses_.empty() || velocities_.empty()) flush();
    const std::size_t count = host_.catalogue.extent().bodies;
    const GpuPose& pose = poses_.at(machine_, body, count);
    const Velocity& velocity = velocities_.at(machine_, body, count);
    return {{{pose.position[0], pose.position[1], pose.position[2]},
             {pose.rotation[0], pose.rotation[1], pose.rotation[2], pose.rotation[3]}},
            velocity.linear.as<double>(),
            velocity.angular.value.as<double>()};
}

bool GpuBackend::asleep(Slot body) const {
    if (velocities_.empty()) flush();
    return velocities_.at(machine_, body, host_.catalogue.extent().bodies).asleep != 0;
}

const Reading& GpuBackend::reading(Word index) const {
    const Word count = host_.catalogue.extent().ties;
    if (readings_.empty()) {
        flush();
        machine_.run("read_bonds", count);
    }
    return readings_.at(machine_, index, count);
}

BondReading GpuBackend::bond_reading(Slot bond) const {
    const Reading& found = reading(host_.catalogue.index_of(bond, false));
    const Vec3f torque = found.torque.value;
    return {{found.force.x, found.force.y, found.force.z, torque.x, torque.y, torque.z}, found.bend};
}

Load GpuBackend::joint_load(Slot joint) const {
    const Word index = host_.catalogue.index_of(joint, true);
    const Catalogue::Tie& tie = host_.catalogue.tie(index);
    const Reading found = reading(index);
    const Pose pose = motion(tie.a).pose;
    return {pose.rotation * found.force.as<double>(), pose.rotation * found.torque.value.as<double>(),
            pose * found.point.value.as<double>(),
            std::max(length(found.force) / tie.break_force, length(found.torque.value) / tie.break_torque)};
}

std::span<const Slot> GpuBackend::moved_bodies() const {
    moved_.clear();
    for (Slot slot = 0; slot < host_.catalogue.extent().bodies; ++slot) {
        if (host_.catalogue.has_body(slot)) moved_.push_back(slot);
    }
    return moved_;
}

Result<std::shared_ptr<const BackendState>> GpuBackend::snapshot() const {
    flush();
    if (!failure_) return failure_.error();
    auto saved = std::make_shared<Saved>();
    saved->host = host_;
    saved->memory = stepper_.memory;
    Status status = machine_.read({machine_.reading<Word>(Store::atoms, 0, saved->counters)});
    for (std::size_t i = 0; i < saved_stores.size() && status; ++i) {
        saved->buffers[i].resize(machine_.bytes(saved_stores[i]));
        status = machine_.read({machine_.reading<std::byte>(saved_stores[i], 0, saved->buffers[i])});
    }
    if (!status) return status.error();
    return std::shared_ptr<const BackendState>(std::move(saved));
}

Status GpuBackend::restore(const BackendState& state) {
    const auto* saved = dynamic_cast<const Saved*>(&state);
    if (saved == nullptr) return Error{"the snapshot was not taken on the GPU back end"};
    for (std::size_t i = 0; i < saved_stores.size(); ++i) {
        if (Status room = machine_.reserve(saved_stores[i], saved->buffers[i].size(), "the snapshot"); !room)
            return room;
    }
    if (Status room = stepper_.provide_for(saved->host.catalogue.population(), saved->memory.manifolds); !room)
        return room;
    for (std::size_t i = 0; i < saved_stores.size(); ++i) {
        machine_.device().clear(machine_.buffer(saved_stores[i]), 0, machine_.bytes(saved_stores[i]));
        machine_.write<std::byte>(saved_stores[i], 0, saved->buffers[i]);
    }
    machine_.write<Word>(Store::atoms, 0, saved->counters);
    host_ = saved->host;
    stepper_.memory = saved->memory;
    edits_.clear();
    graph_stale_ = bonds_added_ = false;
    failure_ = {};
    forget_copies();
    return machine_.device().status();
}

Result<GpuPoseBuffer> GpuBackend::share_poses() {
    flush();
    machine_.device().submit();
    if (const Status status = machine_.device().status(); !status) return status.error();
    GpuPoseBuffer shared = machine_.device().share(machine_.buffer(Store::poses));
    shared.count = host_.catalogue.extent().bodies;
    return shared;
}

std::vector<GpuDevice::Lap> GpuBackend::take_phase_times() {
    stepper_.time_phases();
    return machine_.device().take_laps();
}

} // namespace gpu

Result<std::shared_ptr<Backend>> make_gpu_backend(std::shared_ptr<GpuDevice> device) {
    if (!device) {
        auto opened = open_gpu();
        if (!opened) return opened.error();
        device = std::move(*opened);
    }
    auto backend = std::make_shared<gpu::GpuBackend>(std::move(device));
    if (const Status started = backend->start(); !started) return started.error();
    return std::shared_ptr<Backend>(std::move(backend));
}

Result<GpuPoseBuffer> gpu_poses(Backend& backend) {
    auto* on_gpu = dynamic_cast<gpu::GpuBackend*>(&backend);
    if (on_gpu == nullptr) return Error{"only the GPU back end keeps its poses in a GPU buffer"};
    return on_gpu->share_poses();
}

} // namespace spall
