// Takes one contact into a lane of a batch, and back.
#pragma once

#include "dynamics/motion/contact_batch.h"
#include "dynamics/motion/group.h"

namespace spall::cpu {

/// Uses the batch's next lane.
void fill_contact_lane(const Group& group, const SolverContact& solved, ContactBatch& batch);
/// Returns the body that it has crushed through, if any.
Slot store_contact_lane(const Group& group, const BodyRows& bodies, const ContactBatch& batch, std::size_t lane,
                        SolverContact& solved);

/// Also leaves the contact as a slice without force would.
void fill_gap_lane(const Group& group, const SolverContact& solved, GapBatch& batch);

} // namespace spall::cpu
