#include "gpu/step_queue.h"

namespace spall::gpu {
namespace {

constexpr Word most_settling_passes = 8;
/// Lists are sent for before their lengths are known.
constexpr Word spare_records = 256;

} // namespace

bool StepQueue::holds_a_change() const {
    const auto changes = [](const StepRequest& request) { return request.edited || request.wake_all; };
    return std::ranges::any_of(waiting_, changes) ||
           std::ranges::any_of(flying_, [&](const auto& report) { return changes(report->request); });
}

void StepQueue::launch(const StepRequest& request) {
    const auto report = flying_.emplace_back(std::make_shared<StepReport>());
    report->request = request;
    report->manifolds_swapped = machine_.manifolds_swapped();
    stepper_.record(request);
    report->serial = stepper_.memory.tries;
    // Without waiting there is no second read, and a lost break would be lost for good.
    const Population& population = space_.population();
    report->notes.resize(
        std::min(population.bodies + population.bonds, spare_records + (machine_.can_wait() ? 0 : population.bonds)));
    report->hits.swap(spare_hits_);
    report->hits.resize(std::min(expected_hits_ + spare_records, space_.params.hit_capacity));
    machine_.send_for(report, {machine_.reading<Counters>(Store::atoms, 0, {&report->counters, 1}),
                               machine_.reading<Note>(Store::notes, 0, report->notes),
                               machine_.reading<Hit>(Store::hits, 0, report->hits)});
    machine_.set_manifolds_swapped(!report->manifolds_swapped);
    if (machine_.can_wait()) stepper_.record_ahead(request);
}

Status StepQueue::complete_lists(StepReport& report) {
    const std::size_t notes = report.counters.notes;
    const Word hits = report.counters.strike_hits + report.counters.contact_hits;
    expected_hits_ = std::max(hits + hits / 2, expected_hits_ - expected_hits_ / 8);
    const bool overflowed = hits > space_.params.hit_capacity;
    if (overflowed) {
        if (Status status = space_.provide_for_hits(2 * hits); !status) return status;
    }
    if (!machine_.can_wait() || (notes <= report.notes.size() && hits <= report.hits.size())) {
        report.notes.resize(std::min(notes, report.notes.size()));
        report.hits.resize(std::min<std::size_t>(hits, report.hits.size()));
        return {};
    }
    if (overflowed) {
        machine_.set_manifolds_swapped(report.manifolds_swapped);
        stepper_.report_hits_again(report.counters.manifolds);
        machine_.set_manifolds_swapped(!report.manifolds_swapped);
    }
    report.notes.resize(notes);
    report.hits.resize(hits);
    return machine_.read(
        {machine_.reading<Note>(Store::notes, 0, report.notes), machine_.reading<Hit>(Store::hits, 0, report.hits)});
}

Status StepQueue::receive(StepReport& report) {
    if (Status status = complete_lists(report); !status) return status;
    if (report.counters.halt != 0) {
        // The steps in flight behind it will do nothing.
        for (auto later = flying_.rbegin(); later != flying_.rend(); ++later) waiting_.push_front((*later)->request);
        flying_.clear();
        waiting_.push_front(report.request);
        machine_.set_manifolds_swapped(report.manifolds_swapped);
    } else {
        StepRequest next = report.request;
        if (next.settling && report.counters.any_pending != 0 && ++next.pass < most_settling_passes)
            waiting_.push_front(next);
    }
    return stepper_.learn_from(report.request, report.counters);
}

Status StepQueue::advance(std::vector<StepReport>& reports) {
    Status status;
    do {
        status = machine_.collect();
        while (status && !flying_.empty() && flying_.front()->arrived) {
            reports.push_back(std::move(*flying_.front()));
            flying_.pop_front();
            status = receive(reports.back());
        }
        // Nothing may move until the structures have settled.
        while (status && !waiting_.empty() && (flying_.empty() || !flying_.back()->request.settling)) {
            launch(waiting_.front());
            waiting_.pop_front();
        }
    } while (status && machine_.can_wait() && !flying_.empty());
    if (!status) waiting_.clear();
    return status;
}

} // namespace spall::gpu
