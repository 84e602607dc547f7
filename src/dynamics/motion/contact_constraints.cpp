#include "dynamics/motion/contact_constraints.h"

#include "core/prefetch.h"
#include "dynamics/motion/contact_lanes.h"
#include "dynamics/motion/restitution.h"

#include <bit>

namespace spall::cpu {
namespace {

constexpr std::size_t batches_per_task = 8;
/// With fewer, passing the bodies between caches at each colour costs more than the threads save.
constexpr std::size_t least_shared_batches = 192;
/// Contacts are coloured in a scrambled order. In the order of building, a sweep would visit each brick's left side
/// before its right, and that bias drives a wave that runs round a ring of bricks for ever.
constexpr std::size_t colouring_rounds = 64;
/// Within a colour, contacts are sorted by how many of their points bear a load: none to four.
constexpr std::size_t kinds = 5;

} // namespace

void ContactConstraints::colour(const Group& group, std::size_t body_count) {
    const std::span<const std::uint32_t> contacts = group.islands.contacts_in[group.index];
    const std::uint32_t first_dynamic = group.bodies.first_dynamic();
    taken_.assign(body_count, 0);
    colours_.resize(contacts.size());
    places_.resize(contacts.size());
    for (std::size_t i = 0; i < contacts.size(); ++i) {
        const SolverContact& contact = group.islands.contacts[contacts[i]];
        places_[i] = {group.islands.place(contact.a), group.islands.place(contact.b)};
        colours_[i] = static_cast<std::uint8_t>(contact.scramble % colouring_rounds);
    }
    by_round_.fill(colouring_rounds, [&](const auto& put) {
        for (std::uint32_t i = 0; i < contacts.size(); ++i) put(colours_[i], i);
    });
    for (std::size_t round = 0; round < colouring_rounds; ++round) {
        for (const std::uint32_t i : by_round_[round]) {
            const auto [a, b] = places_[i];
            const std::uint64_t taken = taken_[a] | taken_[b], bit = ~taken & (taken + 1);
            colours_[i] = static_cast<std::uint8_t>(std::countr_one(taken));
            if (a >= first_dynamic) taken_[a] |= bit;
            if (b >= first_dynamic) taken_[b] |= bit;
        }
    }
    by_colour_.fill(colour_count * kinds, [&](const auto& put) {
        for (std::size_t i = 0; i < contacts.size(); ++i)
            put(colours_[i] * kinds + group.islands.contacts[contacts[i]].loaded, contacts[i]);
    });
    members_.clear();
    colour_starts_.clear();
    for (std::size_t colour = 0; colour < colour_count; ++colour) {
        const std::span<const std::uint32_t> members(by_colour_[colour * kinds].data(),
                                                     std::to_address(by_colour_[(colour + 1) * kinds - 1].end()));
        const bool leftovers = colour + 1 == colour_count;
        const std::size_t width = leftovers ? 1 : batch_width;
        if (!members.empty() || leftovers) colour_starts_.push_back(members_.size());
        for (std::size_t i = 0; i < members.size(); i += width)
            members_.push_back(members.subspan(i, std::min(width, members.size() - i)));
    }
}

void ContactConstraints::fill(const Group& group, const BodyRows& bodies) {
    colour(group, bodies.count);
    if (room_ < members_.size()) {
        room_ = members_.size() + members_.size() / 2;
        batches_ = std::make_unique_for_overwrite<ContactBatch[]>(room_); // NOLINT(modernize-avoid-c-arrays)
    }
    tasks_ = if_many(group.tasks, members_.size(), least_shared_batches);
    const std::vector<SolverContact>& contacts = group.islands.contacts;
    bouncer_list_.assign(group.tasks, members_.size(), batches_per_task, bouncers_, [&](std::size_t i, auto& bouncers) {
        for (std::size_t k = 0; i + 1 < members_.size() && k < members_[i + 1].size(); ++k)
            prefetch(group.state.contacts[contacts[members_[i + 1][k]].contact]);
        ContactBatch& batch = batches_[i] = {};
        for (const std::uint32_t member : members_[i]) {
            const Contact& contact = group.state.contacts[contacts[member].contact];
            const double restitution =
                std::max(group.state.bodies[contact.a].restitution, group.state.bodies[contact.b].restitution);
            if (restitution > 0) bouncers.push_back({&batch, batch.used, static_cast<float>(restitution), member});
            fill_contact_lane(group, contacts[member], batch);
        }
        prepare_contacts({&batch, 1}, bodies);
    });
    open_.fill(group, bodies.count);
}

template <class Pass> void ContactConstraints::for_each_colour(const Pass& pass) {
    if (tasks_ == nullptr) pass(batches());
    for (std::size_t colour = 0; tasks_ != nullptr && colour < colour_starts_.size(); ++colour) {
        const bool leftovers = colour + 1 == colour_starts_.size();
        const std::size_t first = colour_starts_[colour];
        parallel_for(leftovers ? nullptr : tasks_, (leftovers ? members_.size() : colour_starts_[colour + 1]) - first,
                     batches_per_task, [&](std::size_t begin, std::size_t end, int) {
                         pass(batches().subspan(first + begin, end - begin));
                     });
    }
    pass(open_.closed());
}

void ContactConstraints::prepare(const BodyRows& bodies) {
    parallel_for(tasks_, members_.size(), batches_per_task, [&](std::size_t begin, std::size_t end, int) {
        prepare_contacts(batches().subspan(begin, end - begin), bodies);
    });
    prepare_contacts(open_.closed(), bodies);
}

void ContactConstraints::bounce(BodyRows& bodies, float substep) {
    bool bounced = true;
    for (int sweep = 0; sweep < law::most_bounce_sweeps && std::exchange(bounced, false); ++sweep) {
        for (Bouncer& bouncer : bouncers_) {
            const float impulse = bounce_contact(*bouncer.batch, bouncer.lane, bouncer.restitution, bodies, substep);
            bouncer.impulse += impulse;
            bounced = bounced || impulse > 0;
        }
    }
}

void ContactConstraints::warm_start(BodyRows& bodies) {
    for_each_colour([&](std::span<ContactBatch> some) { warm_start_contacts(some, bodies); });
}

void ContactConstraints::solve(BodyRows& bodies, float substep, float past_mid) {
    for_each_colour([&](std::span<ContactBatch> some) { solve_contacts(some, bodies, substep, past_mid); });
}

void ContactConstraints::store(const Group& group, const BodyRows& bodies, std::span<std::uint8_t> pressed,
                               MotionOutcome& outcome) {
    std::vector<SolverContact>& contacts = group.islands.contacts;
    const auto store_batch = [&](const ContactBatch& batch, std::span<const std::uint32_t> members, auto& crushed) {
        for (std::size_t lane = 0; lane < batch.used; ++lane) {
            const Slot body = store_contact_lane(group, bodies, batch, lane, contacts[members[lane]]);
            if (body != no_slot) crushed.push_back(body);
        }
    };
    slot_list_.append(group.tasks, members_.size(), batches_per_task, outcome.crushed,
                      [&](std::size_t i, auto& crushed) {
                          for (std::size_t k = 0; i + 1 < members_.size() && k < members_[i + 1].size(); ++k)
                              prefetch(group.state.contacts[contacts[members_[i + 1][k]].contact]);
                          store_batch(batches_[i], members_[i], crushed);
                      });
    for (std::size_t i = 0; i < open_.closed().size(); ++i)
        store_batch(open_.closed()[i], open_.members(i), outcome.crushed);
    for (const std::span<ContactBatch> some : {batches(), open_.closed()}) {
        for (const ContactBatch& batch : some) {
            for (std::size_t lane = 0; lane < batch.used; ++lane) {
                if (batch.total[lane] > 0) pressed[batch.a[lane]] = pressed[batch.b[lane]] = 1;
            }
        }
    }
    for (const Bouncer& bouncer : bouncers_) contacts[bouncer.contact].impulse += bouncer.impulse;
}

} // namespace spall::cpu
