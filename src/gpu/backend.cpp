// Steps, questions and snapshots of a GPU world.
#include "gpu/backend.h"

#include "core/algebra.h"
#include "solver/solver_save.h"

#include <bit>
#include <numeric>
#include <tuple>
#include <utility>

namespace spall {
namespace gpu {
namespace {

/// The buffers that hold state. The rest are worked out afresh in each step.
constexpr std::array saved_stores{Store::poses, Store::velocities, Store::bodies,        Store::movers,
                                  Store::parts, Store::geometry,   Store::old_manifolds, Store::bonds,
                                  Store::graph, Store::nodes,      Store::islands,       Store::sheets};

/// Their indices, in the order of their first bodies. A collapse has tens of thousands in a step, so it goes by digits.
std::vector<std::array<Word, 2>> order_of(const std::vector<Hit>& hits) {
    constexpr Word digit_bits = 9, digit_mask = (1U << digit_bits) - 1;
    std::vector<std::array<Word, 2>> order(hits.size()), dealt(hits.size());
    Word bits = 0;
    for (Word i = 0; i < hits.size(); ++i) {
        order[i] = {hits[i].a, i};
        bits |= hits[i].a;
    }
    for (Word shift = 0; shift < Word(std::bit_width(bits)); shift += digit_bits) {
        std::array<Word, digit_mask + 2> starts{};
        for (const auto& item : order) ++starts[(item[0] >> shift & digit_mask) + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (const auto& item : order) dealt[starts[item[0] >> shift & digit_mask]++] = item;
        order.swap(dealt);
    }
    for (auto first = order.begin(); first != order.end();) {
        const auto last = std::find_if(first, order.end(), [&](const auto& item) { return item[0] != (*first)[0]; });
        std::ranges::sort(first, last, {}, [&](const auto& item) {
            const Hit& hit = hits[item[1]];
            return std::tuple(hit.b, -hit.impulse, hit.point.x, hit.point.y, hit.point.z, hit.speed);
        });
        first = last;
    }
    return order;
}

/// Compounds can touch at several manifolds at once, which count as one hit.
void merge_hits(std::vector<Hit>& hits, std::vector<HitRecord>& records) {
    for (Hit& hit : hits) {
        if (hit.a < hit.b) continue;
        std::swap(hit.a, hit.b);
        hit.normal = -hit.normal;
    }
    records.reserve(hits.size());
    for (const auto& item : order_of(hits)) {
        const Hit& hit = hits[item[1]];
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
    decltype(Counters::lasting) counters{};
    std::array<std::vector<std::byte>, saved_stores.size()> buffers;
};

StepRequest GpuBackend::request_for(const StepSettings& settings) {
    return {.gravity = settings.gravity,
            .dt = settings.dt,
            .effort = settings.effort,
            .hit_speed = settings.hit_speed,
            .sleep = settings.sleep,
            .wake_all = std::exchange(host_.gravity, settings.gravity) != settings.gravity,
            .edited = host_.edited,
            .blasted = host_.blasted};
}

Status GpuBackend::run(const StepRequest& request) {
    if (request.edited) {
        if (Status status = stepper_.provide_for(host_.catalogue.population()); !status) return status;
    }
    forget_copies();
    host_.at_rest = false;
    steps_.push(request);
    return steps_.advance(reports_);
}

Status GpuBackend::settle_on_card(const StepSettings& settings) {
    flush();
    if (!failure_) return failure_;
    StepRequest request = request_for(settings);
    request.settling = true;
    Status status = run(request);
    host_.settled = host_.settled || bool(status);
    return status;
}

Status GpuBackend::settle(const StepSettings& settings) {
    if (machine_.can_wait()) return settle_on_card(settings);
    const auto loads = newcomers_.standing_loads(settings);
    if (!loads) return loads.error();
    for (const auto& [slot, found] : *loads) {
        const BondVector& load = found.load;
        readings_.amend(
            host_.catalogue.index_of(slot, false),
            {Vec3{load[0], load[1], load[2]}.as<float>(), 0, {Vec3{load[3], load[4], load[5]}.as<float>()}});
    }
    newcomers_.forget();
    return {};
}

Status GpuBackend::step(const StepSettings& settings, StepRecords& records) {
    const bool backed_up = is_backed_up();
    if (!late_failure_) return std::exchange(late_failure_, {});
    if (!host_.settled) {
        if (Status status = settle_on_card(settings); !status) return status;
    }
    for (const BodyPush& force : std::span(host_.forces).first(backed_up ? 0 : host_.forces.size())) {
        queue(EditKind::push,
              {(force.linear * settings.dt).as<float>(), force.slot, {(force.angular * settings.dt).as<float>()}});
    }
    host_.forces.clear();
    newcomers_.forget();
    flush();
    if (!failure_) return failure_;
    const bool idle = host_.at_rest && !host_.edited && host_.gravity == settings.gravity && settings.sleep;
    if (!idle && !backed_up) {
        if (Status status = run(request_for(settings)); !status) return status;
        host_.edited = host_.blasted = false;
        ++steps_unread_;
    }
    if (!backed_up && read_interval_ > 0 && steps_unread_ >= (idle ? 1 : read_interval_)) request_state();
    fill_records(records);
    return machine_.device().status();
}

bool GpuBackend::is_backed_up() {
    receive();
    return steps_.is_backed_up();
}

void GpuBackend::request_state() {
    if (machine_.can_wait()) return;
    flush();
    const Catalogue::Extent extent = host_.catalogue.extent();
    machine_.run("read_bonds", extent.ties);
    poses_.send_for(extent.bodies);
    velocities_.send_for(extent.bodies);
    readings_.send_for(extent.ties);
    steps_unread_ = 0;
}

void GpuBackend::receive() {
    if (machine_.can_wait()) return;
    flush();
    const Word tries = stepper_.memory.tries;
    if (Status status = steps_.advance(reports_); !status) late_failure_ = status;
    steps_unread_ += stepper_.memory.tries - tries;
    poses_.take_arrivals();
    velocities_.take_arrivals();
    readings_.take_arrivals();
}

void GpuBackend::note_renewal(std::vector<Word>& renewals, Word index) const {
    if (index >= renewals.size()) renewals.resize(std::size_t{index} + 1);
    renewals[index] = stepper_.memory.tries;
}

void GpuBackend::fill_records(StepRecords& records) {
    std::vector<Hit> hits;
    for (StepReport& report : reports_) {
        const auto is_gone = [&](const std::vector<Word>& renewals, Word index) {
            return index < renewals.size() && renewals[index] >= report.serial;
        };
        for (const Note& note : report.notes) {
            const Word index = note.subject & ~Word{failed_body_mark};
            if (is_gone(index != note.subject ? body_renewals_ : tie_renewals_, index)) continue;
            if (index != note.subject) {
                records.failed_bodies.push_back(index);
            } else if (const Catalogue::Tie& tie = host_.catalogue.tie(index); tie.joint) {
                records.broken_joints.push_back(tie.slot);
            } else {
                records.broken_bonds.push_back({tie.slot, note.force});
            }
        }
        std::erase_if(report.hits,
                      [&](const Hit& hit) { return is_gone(body_renewals_, hit.a) || is_gone(body_renewals_, hit.b); });
        if (hits.empty()) hits.swap(report.hits);
        hits.insert(hits.end(), report.hits.begin(), report.hits.end());
        if (report.counters.halt != 0 || report.request.settling) continue;
        awake_ = report.counters.awake;
        host_.at_rest =
            awake_ == 0 && report.counters.any_pending == 0 && report.notes.empty() && !steps_.holds_a_change();
    }
    reports_.clear();
    std::ranges::sort(records.failed_bodies);
    std::ranges::sort(records.broken_joints);
    std::ranges::sort(records.broken_bonds, {}, &BreakRecord::slot);
    merge_hits(hits, records.hits);
    records.awake_bodies = awake_;
    records.contacts = stepper_.memory.manifolds;
}

void GpuBackend::forget_copies() const {
    poses_.forget();
    velocities_.forget();
    readings_.forget();
}

BodyMotion GpuBackend::motion(Slot body) const {
    if (poses_.must_fetch() || velocities_.must_fetch()) flush();
    const std::size_t count = host_.catalogue.extent().bodies;
    const GpuPose& pose = poses_.at(body, count);
    const Velocity& velocity = velocities_.at(body, count);
    return {{{pose.position[0], pose.position[1], pose.position[2]},
             {pose.rotation[0], pose.rotation[1], pose.rotation[2], pose.rotation[3]}},
            velocity.linear.as<double>(),
            velocity.angular.value.as<double>()};
}

bool GpuBackend::asleep(Slot body) const {
    if (velocities_.must_fetch()) flush();
    return velocities_.at(body, host_.catalogue.extent().bodies).asleep != 0;
}

const Reading& GpuBackend::reading(Word index) const {
    const Word count = host_.catalogue.extent().ties;
    if (readings_.must_fetch()) {
        flush();
        machine_.run("read_bonds", count);
    }
    return readings_.at(index, count);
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
    if (!machine_.can_wait())
        return Error{"a GPU world in a browser cannot be copied; use the CPU back end", ErrorKind::unavailable};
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
    reports_.clear();
    body_renewals_.clear();
    tie_renewals_.clear();
    awake_ = 0;
    graph_stale_ = bonds_added_ = false;
    failure_ = {};
    forget_copies();
    return machine_.device().status();
}

Status GpuBackend::complete(SolverSave& /*save*/) const {
    const auto state = snapshot();
    return state ? Status{} : state.error();
}

Result<Continuation> GpuBackend::resume(const SolverContents& contents, const SolverSave& /*save*/) {
    Status status = restore(Saved{});
    if (status) status = add_contents(*this, contents);
    if (!status) return status.error();
    return Continuation::approximate;
}

GpuDevice::Buffer GpuBackend::pose_buffer() {
    flush();
    machine_.device().submit();
    return machine_.buffer(Store::poses);
}

Result<GpuPoseBuffer> GpuBackend::share_poses() {
    const GpuDevice::Buffer buffer = pose_buffer();
    if (const Status status = machine_.device().status(); !status) return status.error();
    GpuPoseBuffer shared = machine_.device().share(buffer);
    shared.count = host_.catalogue.extent().bodies;
    return shared;
}

std::vector<GpuDevice::Lap> GpuBackend::take_times(bool by_kernel) {
    by_kernel ? machine_.time_kernels() : stepper_.time_phases();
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
