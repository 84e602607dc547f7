// The steps of a GPU world.
#include "gpu/backend.h"

#include <utility>

namespace spall {
namespace gpu {
namespace {

bool was_renewed(const std::vector<Word>& renewals, Word index, const TickReport& report) {
    return index < renewals.size() && renewals[index] >= report.serial;
}

} // namespace

TickRequest GpuBackend::request_for(const StepSettings& settings) {
    return {.gravity = settings.gravity,
            .dt = settings.dt / law::ticks_for(static_cast<float>(settings.dt)),
            .effort = settings.effort,
            .hit_speed = settings.hit_speed,
            .push_time = std::min<double>(law::impulse_time, settings.dt),
            .sleep = settings.sleep,
            .wake_all = std::exchange(host_.gravity, settings.gravity) != settings.gravity ||
                        (!settings.sleep && stepper_.memory.any_asleep),
            .edited = host_.edited};
}

Status GpuBackend::run(const TickRequest& request) {
    if (request.edited) SPALL_TRY(space_.provide_for(host_.catalogue.population()));
    forget_copies();
    host_.at_rest = false;
    ticks_.push(request);
    return ticks_.advance(reports_);
}

Status GpuBackend::run_ticks(const StepSettings& settings) {
    TickRequest request = request_for(settings);
    request.pushed = host_.blasted;
    for (int left = law::ticks_for(static_cast<float>(settings.dt)); left > 0; --left) {
        request.ends_step = left == 1;
        SPALL_TRY(run(request));
        request.edited = request.wake_all = request.pushed = false;
    }
    return {};
}

Status GpuBackend::settle_on_card(const StepSettings& settings) {
    if (host_.settled) return {};
    flush();
    if (!failure_) return failure_;
    TickRequest request = request_for(settings);
    request.settling = true;
    Status status = run(request);
    host_.settled = bool(status);
    return status;
}

Status GpuBackend::settle(const StepSettings& settings) {
    if (machine_.can_wait()) return settle_on_card(settings);
    SPALL_TRY_ASSIGN(const auto loads, newcomers_.standing_loads(settings));
    for (const auto& [slot, found] : loads) {
        const Spatial load = spatial_record(found.load);
        readings_.amend(host_.catalogue.index_of(slot, false), {load.linear.value, 0, load.angular.value});
    }
    newcomers_.forget();
    return {};
}

Status GpuBackend::step(const StepSettings& settings, StepRecords& records) {
    const std::span<Press> presses = std::exchange(presses_, {});
    const bool backed_up = is_backed_up();
    if (!late_failure_) return std::exchange(late_failure_, {});
    SPALL_TRY(settle_on_card(settings));
    for (const BodyPush& force : std::span(host_.forces).first(backed_up ? 0 : host_.forces.size())) {
        queue(EditKind::push, {force.linear.as<float>(), force.slot, {force.angular.as<float>()}, {}, {0, 0, 0, 0}});
    }
    host_.forces.clear();
    newcomers_.forget();
    flush();
    if (!failure_) return failure_;
    const bool idle = host_.at_rest && !host_.edited && host_.gravity == settings.gravity && settings.sleep;
    skipped_ = idle && machine_.can_wait();
    if (!idle && !backed_up) {
        SPALL_TRY(run_ticks(settings));
        host_.edited = host_.blasted = false;
        ++steps_unread_;
    }
    if (!backed_up && read_interval_ > 0 && steps_unread_ >= (idle ? 1 : read_interval_)) request_state();
    fill_records(records);
    return read_presses(presses, settings.dt);
}

Status GpuBackend::read_presses(std::span<Press> presses, double dt) {
    if (presses.empty()) return machine_.device().status();
    const auto [first, last] =
        std::ranges::minmax(mapped(presses, [](const Press& press) { return press.force.slot; }));
    std::vector<Body> bodies(last - first + 1);
    SPALL_TRY(machine_.read({machine_.reading<Body>(Store::bodies, first, bodies)}));
    for (Press& press : presses) press.taken = std::max(0.0, 1 - bodies[press.force.slot - first].idle_time / dt);
    return {};
}

bool GpuBackend::is_backed_up() {
    receive();
    return ticks_.is_backed_up();
}

void GpuBackend::request_state() {
    if (machine_.can_wait()) return;
    take_readings();
    const Catalogue::Extent extent = host_.catalogue.extent();
    poses_.send_for(extent.bodies);
    velocities_.send_for(extent.bodies);
    readings_.send_for(extent.ties);
    steps_unread_ = 0;
}

void GpuBackend::receive() {
    if (machine_.can_wait()) return;
    flush();
    const Word tries = stepper_.memory.tries;
    if (Status status = ticks_.advance(reports_); !status) late_failure_ = status;
    steps_unread_ += stepper_.memory.tries - tries;
    poses_.take_arrivals();
    velocities_.take_arrivals();
    readings_.take_arrivals();
}

void GpuBackend::note_renewal(std::vector<Word>& renewals, Word index) const {
    if (index >= renewals.size()) renewals.resize(std::size_t{index} + 1);
    renewals[index] = stepper_.memory.tries;
}

void GpuBackend::take_notes(const TickReport& report, StepRecords& records) const {
    for (const Note& note : report.notes) {
        const Word index = note.subject & ~Word{failed_body_mark | crushed_body_mark};
        if (was_renewed(index != note.subject ? body_renewals_ : tie_renewals_, index, report)) continue;
        if (index != note.subject) {
            ((note.subject & failed_body_mark) != 0 ? records.failed_bodies : records.crushed_bodies).push_back(index);
        } else if (const Catalogue::TieEntry& tie = host_.catalogue.tie(index); tie.joint) {
            records.broken_joints.push_back(tie.slot);
        } else {
            records.broken_bonds.push_back({tie.slot, note.force});
        }
    }
}

void GpuBackend::fill_records(StepRecords& records) {
    std::vector<Hit> hits;
    for (TickReport& report : reports_) {
        take_notes(report, records);
        // What is some steps old cannot be taken back.
        take_touches(report.hits, double(&report - reports_.data()), is_prompt() ? &records.touches : nullptr);
        std::erase_if(report.hits, [&](const Hit& hit) {
            return was_renewed(body_renewals_, hit.a, report) || was_renewed(body_renewals_, hit.b, report);
        });
        if (hits.empty()) hits.swap(report.hits);
        hits.insert(hits.end(), report.hits.begin(), report.hits.end());
        const Counters& counters = report.counters;
        add_to(records.report, {counters.load_solves, counters.unconverged_solves, counters.slices, counters.substeps,
                                counters.out_of_substeps != 0, counters.out_of_slices != 0});
        if (counters.halt != 0 || report.request.settling) continue;
        awake_ = counters.awake;
        contacts_ = counters.solved_contacts;
        host_.at_rest = awake_ == 0 && report.notes.empty() && !ticks_.holds_a_change();
    }
    reports_.clear();
    sort_unique(records.failed_bodies);
    sort_unique(records.crushed_bodies);
    std::ranges::sort(records.broken_joints);
    std::ranges::sort(records.broken_bonds, {}, &BreakRecord::slot);
    hit_sorter_.merge(hits, records.hits);
    ticks_.take_back(std::move(hits));
    records.awake_bodies = awake_;
    records.contacts = contacts_;
}

GpuDevice::Buffer GpuBackend::pose_buffer() {
    flush();
    machine_.device().submit();
    return machine_.buffer(Store::poses);
}

Result<GpuPoseBuffer> GpuBackend::share_poses() {
    const GpuDevice::Buffer buffer = pose_buffer();
    SPALL_TRY(machine_.device().status());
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
        SPALL_TRY_ASSIGN(device, open_gpu());
    }
    auto backend = std::make_shared<gpu::GpuBackend>(std::move(device));
    SPALL_TRY(backend->start());
    return std::shared_ptr<Backend>(std::move(backend));
}

Result<GpuPoseBuffer> gpu_poses(Backend& backend) {
    auto* on_gpu = dynamic_cast<gpu::GpuBackend*>(&backend);
    if (on_gpu == nullptr) return Error{"only the GPU back end keeps its poses in a GPU buffer"};
    return on_gpu->share_poses();
}

} // namespace spall
