// What each part of a CPU step costs, in sweeps over one contact. Fitted to the times of the collapse benchmarks.
#pragma once

namespace spall::cpu::work {

/// In each slice: an awake body, an awake pair, a contact and a live bond.
inline constexpr float body = 30, pair = 6, contact = 20, live_bond = 8;
/// A pair whose contacts are found afresh, and each manifold that this finds between boxes or balls, and with a hull.
inline constexpr float search = 10, plain_manifold = 20, hull_manifold = 110;
/// In each substep: a group, and in it an open contact, a body and a bond.
inline constexpr float group = 20, open_contact = 0.1F, moved_body = 0.25F, strained_bond = 0.7F;
/// A round of a load solve, and each bond in it.
inline constexpr float load_solve = 100, loaded_bond = 60;

} // namespace spall::cpu::work
