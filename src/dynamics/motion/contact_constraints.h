// A group's contacts, coloured and in batches.
#pragma once

#include "dynamics/motion/open_contacts.h"

#include <memory>

namespace spall::cpu {

class ContactConstraints {
public:
    void fill(const Group& group, const BodyRows& bodies);
    void prepare(const BodyRows& bodies);
    /// Reverses the contacts that have restitution, if the coming substep would close them.
    void bounce(BodyRows& bodies, float substep);
    void watch(const Group& group, const BodyRows& bodies, int substep) { open_.watch(group, bodies, substep); }
    void warm_start(BodyRows& bodies);
    void solve(BodyRows& bodies, float substep, float past_mid);
    /// Raises `pressed` for each body on which a contact has acted, but for bouncing.
    void store(const Group& group, const BodyRows& bodies, std::span<std::uint8_t> pressed, MotionOutcome& outcome);

    /// Null unless there are enough contacts to share among threads.
    TaskSystem* tasks() const { return tasks_; }

private:
    /// The contacts of a colour share no dynamic body. Those of the last may, and get a batch each.
    static constexpr std::size_t colour_count = 65;

    struct Bouncer {
        ContactBatch* batch;
        std::size_t lane;
        float restitution;
        std::uint32_t contact; ///< Into `ContactIslands::contacts`.
        float impulse = 0;
    };

    void colour(const Group& group, std::size_t body_count);
    template <class Pass> void for_each_colour(const Pass& pass);
    std::span<ContactBatch> batches() const { return {batches_.get(), members_.size()}; }

    std::vector<std::uint64_t> taken_; ///< By body: a bit for each colour of its contacts.
    std::vector<std::uint8_t> colours_;
    std::vector<std::array<std::uint32_t, 2>> places_; ///< By contact: those of its two bodies.
    Buckets by_round_, by_colour_;
    std::vector<std::span<const std::uint32_t>> members_; ///< Of each batch.
    std::vector<std::size_t> colour_starts_;              ///< In `batches_`.
    /// Not a vector, in which one thread would first touch every page.
    std::unique_ptr<ContactBatch[]> batches_; // NOLINT(modernize-avoid-c-arrays)
    std::size_t room_ = 0;
    OpenContacts open_;
    std::vector<Bouncer> bouncers_;
    ParallelList<Bouncer> bouncer_list_;
    ParallelList<Slot> slot_list_;
    TaskSystem* tasks_ = nullptr;
};

} // namespace spall::cpu
