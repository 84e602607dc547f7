// The load that each kind of link carries at a given strain. Every law is the gradient of a convex energy.
#pragma once

#include "solver/network.h"

namespace spall {

Vec6 link_load(const Network& network, const Link& link, const Vec6& strain);

/// The derivative of the load, stiffened where the last known load points another way than the present strain does.
/// That keeps Newton's method from overshooting when a link stops sliding or yielding.
Block link_stiffness(const Network& network, const Link& link, const Vec6& strain);

/// Stores a link's load at `strain`, and brings its friction limits up to date.
void accept_strain(Network& network, Link& link, const Vec6& strain);

/// Turns a bond into two faces that press and rub, starting from the load that it has.
void crack(Network& network, Link& link);

/// The part of `strain` that a link with its present load would keep if unloaded.
Vec6 lasting_strain(const Network& network, const Link& link, const Vec6& strain);

} // namespace spall
