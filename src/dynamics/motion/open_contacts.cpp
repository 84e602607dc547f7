#include "dynamics/motion/open_contacts.h"

#include "core/prefetch.h"
#include "dynamics/motion/contact_lanes.h"

namespace spall::cpu {
namespace {

constexpr std::size_t gap_batches_per_task = 32;

} // namespace

void OpenContacts::fill(const Group& group, std::size_t body_count) {
    const std::span<const std::uint32_t> open = group.islands.open_in[group.index];
    const std::vector<SolverContact>& contacts = group.islands.contacts;
    closed_.clear();
    members_.clear();
    free_from_.assign(open.empty() ? 0 : body_count, 0);
    first_with_room_ = 0;
    interval_ = law::watch_interval(group.substep());
    gaps_.resize((open.size() + batch_width - 1) / batch_width);
    parallel_each(group.tasks, gaps_.size(), gap_batches_per_task, [&](std::size_t index) {
        GapBatch& batch = gaps_[index] = {};
        for (GapBatch::Point& point : batch.points) point.gap.fill(law::far_limit);
        for (std::size_t i = index * batch_width; i < std::min(open.size(), (index + 1) * batch_width); ++i) {
            if (i + prefetch_distance < open.size())
                prefetch(group.state.contacts[contacts[open[i + prefetch_distance]].contact]);
            fill_gap_lane(group, contacts[open[i]], batch);
        }
    });
}

std::size_t OpenContacts::close(const Group& group, std::uint32_t contact, float time) {
    SolverContact& solved = group.islands.contacts[contact];
    solved.approach.time = time;
    const std::uint32_t a = group.islands.place(solved.a), b = group.islands.place(solved.b);
    while (first_with_room_ < closed_.size() && closed_[first_with_room_].used == batch_width) ++first_with_room_;
    std::size_t index = std::max<std::size_t>(first_with_room_, std::max(free_from_[a], free_from_[b]));
    while (index < closed_.size() && closed_[index].used == batch_width) ++index;
    if (index == closed_.size()) {
        closed_.emplace_back();
        members_.emplace_back();
    }
    for (const std::uint32_t place : {a, b}) {
        if (place >= group.bodies.first_dynamic()) free_from_[place] = static_cast<std::uint32_t>(index + 1);
    }
    members_[index][closed_[index].used] = contact;
    fill_contact_lane(group, solved, closed_[index]);
    return index;
}

void OpenContacts::watch(const Group& group, const BodyRows& bodies, int substep) {
    if (gaps_.empty() || substep % interval_ != 0) return;
    // One substep more, for what this one's sweep may add to the speeds.
    const float horizon = float(interval_ + 1) * group.substep();
    parallel_for(group.tasks, gaps_.size(), 4 * gap_batches_per_task, [&](std::size_t begin, std::size_t end, int) {
        watch_gaps(std::span(gaps_).subspan(begin, end - begin), bodies, horizon);
    });
    for (std::size_t index = 0; index < gaps_.size(); ++index) {
        GapBatch& batch = gaps_[index];
        for (std::size_t lane = 0; batch.any_closes && lane < batch.used; ++lane) {
            if (!(batch.least[lane] < 0)) continue;
            for (GapBatch::Point& point : batch.points) point.gap[lane] = law::far_limit;
            const std::uint32_t contact = group.islands.open_in[group.index][index * batch_width + lane];
            changed_.push_back(close(group, contact, float(substep) * group.substep()));
        }
    }
    std::ranges::sort(changed_);
    for (std::size_t i = 0; i < changed_.size(); ++i) {
        if (i == 0 || changed_[i] != changed_[i - 1]) prepare_contacts({&closed_[changed_[i]], 1}, bodies);
    }
    changed_.clear();
}

} // namespace spall::cpu
