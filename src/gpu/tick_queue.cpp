#include "gpu/tick_queue.h"

namespace spall::gpu {
namespace {

/// Lists are sent for before their lengths are known.
constexpr Word spare_records = 256;

} // namespace

bool TickQueue::holds_a_change() const {
    const auto changes = [](const TickRequest& request) { return request.edited || request.wake_all; };
    return std::ranges::any_of(waiting_, changes) ||
           std::ranges::any_of(flying_, [&](const auto& report) { return changes(report->request); });
}

Status TickQueue::launch(const TickRequest& request) {
    SPALL_TRY(stepper_.record(request));
    const auto report = flying_.emplace_back(std::make_shared<TickReport>());
    report->request = request;
    report->serial = stepper_.memory.tries;
    // Without waiting there is no second read, and a lost break would be lost for good.
    const Population& population = space_.population();
    report->notes.resize(
        std::min(population.bodies + population.ties, spare_records + (machine_.can_wait() ? 0 : population.ties)));
    report->hits.swap(spare_hits_);
    report->hits.resize(std::min(expected_hits_ + spare_records, space_.params.hit_capacity));
    machine_.send_for(report, {machine_.reading<Counters>(Store::atoms, 0, {&report->counters, 1}),
                               machine_.reading<Note>(Store::notes, 0, report->notes),
                               machine_.reading<Hit>(Store::hits, 0, report->hits)});
    return {};
}

Status TickQueue::complete_lists(TickReport& report) {
    const std::size_t notes = report.counters.notes;
    const Word hits = report.counters.hits;
    expected_hits_ = std::max(hits + hits / 2, expected_hits_ - expected_hits_ / 8);
    if (!machine_.can_wait() || (notes <= report.notes.size() && hits <= report.hits.size())) {
        report.notes.resize(std::min(notes, report.notes.size()));
        report.hits.resize(std::min<std::size_t>(hits, report.hits.size()));
        return {};
    }
    report.notes.resize(notes);
    report.hits.resize(hits);
    return machine_.read(
        {machine_.reading<Note>(Store::notes, 0, report.notes), machine_.reading<Hit>(Store::hits, 0, report.hits)});
}

Status TickQueue::receive(TickReport& report) {
    SPALL_TRY(complete_lists(report));
    if (report.counters.halt != 0) {
        // The ticks in flight behind it will do nothing.
        for (auto later = flying_.rbegin(); later != flying_.rend(); ++later) waiting_.push_front((*later)->request);
        flying_.clear();
        waiting_.push_front(report.request);
    } else if (report.request.settling && report.counters.any_unsettled != 0) {
        ++waiting_.emplace_front(report.request).pass;
    }
    return stepper_.learn_from(report.request, report.counters);
}

Status TickQueue::advance(std::vector<TickReport>& reports) {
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
            status = launch(waiting_.front());
            waiting_.pop_front();
        }
    } while (status && machine_.can_wait() && !flying_.empty());
    if (!status) waiting_.clear();
    return status;
}

} // namespace spall::gpu
