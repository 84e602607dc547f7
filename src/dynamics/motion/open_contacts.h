// A group's contacts whose gaps are not expected to close. They are half of those in a collapse, and one in twenty does
// close, so they are only watched until then.
#pragma once

#include "dynamics/motion/contact_batch.h"
#include "dynamics/motion/group.h"

namespace spall::cpu {

class OpenContacts {
public:
    void fill(const Group& group, std::size_t body_count);
    /// Comes before the sweep of each `substep`, and adds to `closed` those that are about to close.
    void watch(const Group& group, const BodyRows& bodies, int substep);

    /// To be solved in order.
    std::span<ContactBatch> closed() { return closed_; }
    /// Into `ContactIslands::contacts`.
    std::span<const std::uint32_t> members(std::size_t batch) const { return members_[batch]; }

private:
    /// Returns its batch.
    std::size_t close(const Group& group, std::uint32_t contact, float time);

    std::vector<GapBatch> gaps_;
    std::vector<ContactBatch> closed_;
    std::vector<std::array<std::uint32_t, batch_width>> members_;
    std::vector<std::uint32_t> free_from_; ///< By body: the batch after the last that it is in.
    std::vector<std::size_t> changed_;
    std::size_t first_with_room_ = 0;
    int interval_ = 1;
};

} // namespace spall::cpu
