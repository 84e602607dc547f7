// What is decided for a whole island: its substeps, whether it goes live, and what its loads say. These laws branch,
// so they are not for vector lanes. See laws/scalar.h.

/// Slivers break under almost anything, and would have every knock examined for their sake. These are the bonds with
/// less than this share of the mean area.
constexpr float sliver_share = 0.1F;
/// A free island's load solve takes a step so long that inertia only keeps the system well posed.
constexpr float free_solve_time = 0.3F;
/// An island that is moving has no standing loads to start from.
constexpr float settled_speed = 0.05F;
/// One that is this far past its strength would not have sagged elastically.
constexpr float hopeless_utilisation = 2.0F;
/// A piece that settles by a smaller turn than this has changed no lever enough to matter.
constexpr float linear_turn = 0.001F;
/// Joints have no material, so an island settles on springs that are this stiff against its inertia over a tick.
constexpr float joint_stiffness = 100000.0F;
/// Of a body's thickness: its centre stays this far from a fixed surface, which true contact never lets it reach.
constexpr float core_share = 0.1F;
/// A path that is turned aside by one face may run into the next, as in a valley. After this many the body stays put.
constexpr int most_deflections = 3;
/// Gaps are found in floats; narrower ones than this share of a body's size are rounding.
constexpr float gap_noise = 0.000002F;
/// Bounces are taken one at a time, as in Newton's cradle. What these sweeps leave is stopped without one.
constexpr int most_bounce_sweeps = 32;

/// Contacts are kept across gaps this wide, so that they do not flicker.
SPALL_LAW Real contact_margin(Real thickness) { return min(0.02F, 0.1F * thickness); }

/// Of two bodies that fly together, the one ahead may be stopped within the slice. Blocks then overlap and are pushed
/// apart, but plates would pass through each other, so theirs are the contacts that must span the `travel` of each.
SPALL_LAW Real following_margin(Real travel, Real thickness, Real reach) {
    return select(0.0F, min(travel, reach), travel > 0.5F * thickness && thickness < 0.1F * reach);
}

SPALL_LAW Crushing no_crushing() {
    return Crushing{far_limit * far_limit, 0.0F, 0.0F, far_limit * far_limit, far_limit, 0.0F};
}

/// A solid is compacted once it is crushed through. What has a limiting `section` but no `depth` at which it is crushed
/// through is thin-walled, and goes on folding.
SPALL_LAW Real crushing_bottom(Real thickness, Real section, Real depth) {
    return thickness * select(crushed_share, 1e6F, section < far_limit && depth >= far_limit);
}

/// Of the ball that dents a contact, given the radii of its bodies; those that are not round have none.
SPALL_LAW Real ball_radius(Real a, Real b) { return select(a + b, min(a, b), a > 0.0F && b > 0.0F); }

/// The least knock that makes an island live. If it is `flexible`, that may be one that merely deflects it under a
/// force like its weight on Earth.
SPALL_LAW Real threat_energy(Real break_energy, Real mass, Flag flexible) {
    return select(break_energy, min(break_energy, mass * 9.81F * rigid_deflection), flexible);
}

SPALL_LAW Real spring_rate(Real stiffness, Real inverse_mass) {
    return sqrt(stiffness * inverse_mass) / (4.0F * allowed_turn);
}

/// What one contact island holds and asks for.
struct Demand {
    Real work;
    /// For the mean rates.
    Real loaded_contacts;
    Real contact_rates;
    Real bonds;
    Real bond_rates;
    /// Those that bonds need to break truly, whatever their loads.
    Real breaking_rates;
    Real needed;
    Real wanted;
    Real weight;
    Real softness;
    /// Of the contacts between moving bodies.
    Real inverse_thinnest;
    Real thickest;
    /// Between its highest body and its lowest, times the strength of gravity.
    Real head;
    /// At which no bond is softened.
    Real true_rate;
    /// Of the fastest body with a bond or a joint.
    Real spin;
    /// The fastest closing of a contact or a joint.
    Real arrival;
    /// Of the jointed bodies.
    Real heaviest;
    Real inverse_lightest;
    Real inverse_shortest;
};

/// What an island counts for, in sharing out `shared_spare_work`. A large one can afford nothing that it merely wants,
/// but counts a little, so that the small ones beside a vast heap do not set the time of its step.
SPALL_LAW Real modest_work_of(Real work) {
    return select(0.02F * work, work, work * least_rate * longest_tick < spare_work);
}

struct Substeps {
    int count;
    Flag too_few;
};

/// For a slice of `time`. `modest_work` is the sum of `modest_work_of` over all islands. The user's budget would
/// give them all `allowed_rate`.
SPALL_LAW Substeps substeps_given(const Demand& demand, Real modest_work, Real time, Real effort, Real gravity,
                                  Real allowed_rate) {
    const Real work = max(demand.work, 1.0F);
    Real needed = demand.needed;
    Real wanted = demand.wanted;
    if (demand.bonds > 0.0F) {
        needed = max(needed, live_rate(demand.bond_rates, demand.bonds, demand.loaded_contacts));
    }
    Real for_linkage = 0.0F;
    if (demand.heaviest > 0.0F) {
        const Real ratio = demand.heaviest * demand.inverse_lightest;
        for_linkage =
            max(arrival_rate(demand.arrival, ratio, 1.0F / demand.inverse_shortest), linkage_rate(demand.spin, ratio));
    }
    // Bodies that arrive together meet each other at that speed, once the first is stopped.
    if (demand.inverse_thinnest > 0.0F) {
        wanted = max(wanted, arrival_rate(demand.arrival, 1.0F, 1.0F / demand.inverse_thinnest));
    }
    if (demand.arrival < calm_speed) {
        wanted = max(wanted, max(demand.true_rate, calm_rate(demand.weight, demand.softness)));
    }
    // A joint that opens is seen, so linkages have more, and a small one may take all that the others leave.
    const Real common_spare = select(shared_spare_work, shared_linkage_work, demand.heaviest > 0.0F) /
                              (max(modest_work, least_work) * longest_tick);
    const Real spare = min(spare_work / (max(work, least_work) * longest_tick), common_spare);
    // Searching for the contacts of a very short slice has cost far more than a few substeps do.
    const Real for_short = select(0.0F, short_slice_substeps / time, time * most_slices < 0.99F * longest_tick);
    const Real granted =
        max(min(wanted, max(spare, for_short)), min(for_linkage, select(spare, common_spare, work < linkage_work)));
    // Bonds that are much softer than this crack all over, so only the user's budget cuts it. What needs more than
    // `live_substeps` in a tick is live only for slices that short.
    const Real for_breaking =
        min(live_rate(demand.breaking_rates, max(demand.bonds, 1.0F), demand.loaded_contacts), live_substeps / time);
    const Real for_ties = max(select(0.0F, for_breaking * softest_share, demand.bonds > 0.0F), demand.needed);
    const Real affordable = min(max(needed_work / (work * longest_tick), for_breaking), max(allowed_rate, for_ties));
    const Real for_stack = stack_rate(demand.head * reciprocal(gravity * demand.thickest), gravity);
    const Real for_contacts = max(max(least_rate, for_stack), demand.contact_rates / max(demand.loaded_contacts, 1.0F));
    const Real rate = max(for_contacts, max(min(needed, affordable), min(granted, allowed_rate)));
    return Substeps{substeps_for(min(rate, greatest_rate) * effort, time), needed > affordable * effort};
}

/// A slice ends when the first knock has outrun its contacts, but leaves time for the slices after it, and no later
/// than the `latest` that a briefly live island allows. A sliver of time is not worth a search for contacts. A
/// striker that bores into pieces soon slows or is through, so its slices may start shorter, and grow.
SPALL_LAW Real slice_time(Real remaining, Real slices_left, Real knock_end, Real boring_end, Real latest) {
    const Real even = remaining / slices_left;
    const Real time = min(min(max(knock_end, even), max(boring_end, even / slices_left)), latest);
    return select(time, remaining, slices_left <= 1.0F || time > 0.99F * remaining);
}

/// The share of the way from one utilisation to another at which a bond fails, or `far_limit`. Utilisation is convex,
/// so a straight line between the two errs on the safe side.
SPALL_LAW Real failing_share(Real before, Real after) {
    const Real start = min(before, 1.0F);
    return select((1.0F + load_tolerance - start) / (after - start), far_limit, after <= 1.0F + load_tolerance);
}

/// By Clapeyron's theorem, the forces `pressing` on an island have moved by twice its elastic energy over their size.
SPALL_LAW Flag is_flexible(Real energy, Real pressing) {
    return pressing > 0.0F && 2.0F * energy > rigid_deflection * pressing;
}

/// A knock's force on a rigid body says more of the substep than of the knock, so only a steady load is trusted.
SPALL_LAW Flag is_steady(Real change, Real pressing) { return change <= 10.0F * load_tolerance * pressing; }
