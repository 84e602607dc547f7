// How short a substep each part of a contact island asks for, and how a step is cut into slices. A substep h makes
// every link a spring of about m / h², so each rate, in substeps a second, bounds how far that spring gives.
// See laws/scalar.h.

// Budgets, in contacts times substeps for each sixtieth of a second. Effort multiplies them.

/// What a bond and a joint cost, in contacts.
constexpr float bond_work = 0.4F;
constexpr float joint_work = 10.0F;
/// A substep costs at least this, however little is in it.
constexpr float least_work = 32.0F;
/// One island may spend this on accuracy that it wants, and all together this.
constexpr float spare_work = 50000.0F;
constexpr float shared_spare_work = 70000.0F;
/// Linkages may share this, and one that costs less than `linkage_work` in a substep may have it all.
constexpr float shared_linkage_work = 200000.0F;
constexpr float linkage_work = 256.0F;
/// The user's budget may cut the rate of live bonds to this share. The showcases then break at most a tenth more.
constexpr float softest_share = 0.25F;
/// One with bonds or joints may spend this on what it needs.
constexpr float needed_work = 600000.0F;
constexpr float greatest_loose_rate = 1920.0F;
constexpr float greatest_rate = 500000.0F;

/// Contacts are found, and loads are judged, at least this often, whatever the step.
constexpr float longest_tick = 0.016667F;
/// An island stays live for this many of its substeps after the last sign of damage: waves then cross it several times.
constexpr float live_substeps = 256.0F;
/// Its pieces must move within it no faster than this for all that time, as a root mean square, so that it is not
/// made rigid at the end of a swing.
constexpr float calm_speed = 0.03F;
/// Ringing dies away at this rate, in 1/s (Rayleigh damping in proportion to mass, of deformation
/// alone). It is 14% of critical at 1 Hz, as for riveted steel or nailed timber that has yielded (Newmark and Hall),
/// and less above that.
constexpr float ringing_decay = 1.8F;
/// An island whose bonds need a higher rate than this is followed only through the short slices of its hits.
constexpr float brief_rate = 15000.0F;
/// One with fewer bonds than this for each contact gives way to the needs of its heap.
constexpr float minor_share = 0.1F;
/// Mass scaling makes no piece heavier than this share of its island's mean.
constexpr float sliver_mass_share = 0.25F;
/// An island of no more bonds than this can afford their true stiffness.
constexpr int small_island = 256;
/// The slices of one tick: as many as this many contacts and bonds allow, within these bounds.
constexpr float slice_work = 12000.0F;
constexpr float fewest_slices = 3.0F;
constexpr float most_slices = 12.0F;
/// What a slice may have that is shorter than an even share of those.
constexpr float short_slice_substeps = 4.0F;
/// In radians. Twice this gives a wall 4% too much of a ball's momentum, and four times this 8%.
constexpr float allowed_ploughing = 0.06F;
/// As a share of the striker's reach. Halving it changes a ball's speed behind a shattered block by under a tenth.
constexpr float allowed_boring = 0.25F;

/// An impulse says nothing of how long it takes; this is about a blast's or a hammer's time.
constexpr float impulse_time = 0.002F;
/// Slower contacts start no impact.
constexpr float slowest_hit = 0.3F;
/// An island that deflects by more than this is not rigid.
constexpr float rigid_deflection = 0.001F;
/// A standing island goes live if it moves faster than this, or moves what it touches by more than this in a tick.
constexpr float standing_speed = 0.25F;
constexpr float standing_shift = 0.0001F;
/// The loads of a calm island are known to within this share.
constexpr float load_tolerance = 0.01F;

/// What an island asks for.
struct Pace {
    Real needed;
    Real wanted;
};

SPALL_LAW Pace contact_pace(Real force, Real inverse_mass, Real thickness) {
    const Real give = contact_give(force, inverse_mass, 1.0F);
    return Pace{min(sqrt(give / min(allowed_give, thickness * allowed_give_share)), greatest_loose_rate),
                sqrt(give / (thickness * wanted_give_share))};
}

/// The gives of a stack of n `layers` add up, to that of one contact under n² / 2 of them. It is known before the first
/// substep, and a stack that began too soft would fall through that distance and jam.
SPALL_LAW Real stack_rate(Real layers, Real gravity) {
    return min(layers * sqrt(contact_give(gravity, 1.0F, 1.0F) / allowed_sinking), greatest_loose_rate);
}

/// What stands calmly may be near to a mechanism, like an arch, and a first soft tick would already fell it. So any
/// contact is taken to bear the island's whole `weight`. `softness` is the greatest inverse mass over thickness of
/// those between moving bodies.
SPALL_LAW Real calm_rate(Real weight, Real softness) {
    return sqrt(contact_give(weight, softness, 1.0F) / calm_give_share);
}

/// A body that arrives at `speed` drives one `ratio` times lighter by speed × h × √ratio into whatever is behind it.
SPALL_LAW Real arrival_rate(Real speed, Real ratio, Real thickness) {
    return speed * sqrt(ratio) / min(allowed_give, thickness * allowed_give_share);
}

/// The rate at which a bond can be as stiff as `stiffness`. `inverse_mass` is the sum for its ends, each times its
/// number of bonds; turning adds half as much again.
SPALL_LAW Real rate_for_stiffness(Real stiffness, Real inverse_mass) {
    return sqrt(stiffness * inverse_mass * (1.5F / stable_product));
}

/// So that it is either as stiff as it truly is, or stiff enough to break within `allowed_strain`.
SPALL_LAW Real breaking_rate(Real stiffness, Real capacity, Real span, Real inverse_mass, Flag ductile) {
    const Real stretch = span * select(allowed_strain, allowed_ductile_strain, ductile);
    return rate_for_stiffness(min(stiffness * dynamic_modulus, capacity / stretch), inverse_mass);
}

/// `acceleration` is the greater of those that its force and its torque would give the lighter end, over its size.
SPALL_LAW Pace bond_pace(Real acceleration) {
    return Pace{rate_for_stiffness(acceleration / (4.0F * allowed_strain), 1.0F),
                rate_for_stiffness(acceleration / wanted_give_share, 1.0F)};
}

/// Mass scaling, as in explicit finite elements. A spring's stable stiffness follows its lighter end, so a sliver that
/// carries part of a building would sag and crack. While it is live it has this many times its inertia, though not its
/// weight: enough to hold its lasting load within `allowed_strain`, up to the `greatest` factor. `acceleration` is as
/// for `bond_pace`. A small island needs none, since it can afford a shorter substep.
SPALL_LAW Real mass_scaling(Real acceleration, Real rate, Real greatest) {
    const Real shortfall = rate_for_stiffness(acceleration / allowed_strain, 1.0F) / rate;
    return clamp(shortfall * shortfall, 1.0F, greatest);
}

/// Only slivers are scaled, and stay light beside the mean piece of their island.
SPALL_LAW Real greatest_mass_scaling(Real mass, Real mean_mass) { return sliver_mass_share * mean_mass / mass; }

/// What the live bonds of a contact island need on average. A few among many contacts cannot speak for them all.
SPALL_LAW Real live_rate(Real sum_of_rates, Real bonds, Real contacts) {
    return max(sum_of_rates / (bonds + contacts * minor_share), least_live_rate);
}

SPALL_LAW Real joint_rate(Real acceleration, Real spin) {
    return max(max(sqrt(acceleration * joint_creep / allowed_stretch), spin / allowed_turn), least_joint_rate);
}

/// A linkage may snap taut within a slice, with no warning in its loads. Its heaviest body then pulls on its lightest,
/// which is `ratio` times lighter, and perhaps off its centre. So it wants four times what it needs.
SPALL_LAW Real linkage_rate(Real spin, Real ratio) { return 4.0F * joint_rate(0.0F, spin * sqrt(ratio)); }

/// Substeps come in few numbers, so that islands can share vector lanes: 1, 2, 3, 4, 6, 8, 12...
SPALL_LAW int substeps_for(Real rate, Real time) {
    const Real wanted = rate * time * 0.999F;
    int count = 1;
    for (int i = 0; i < 24 && Real(count) < wanted; ++i) {
        count = count * 2;
    }
    const int fewer = count / 4 * 3;
    return select(count, fewer, count >= 4 && Real(fewer) >= wanted);
}

/// For how many substeps the arms, axes and inertia of bonded or jointed bodies may be held still.
SPALL_LAW int substeps_per_stage(Real substep, Real spin) {
    const Real longest = min(1.001F / least_rate, 2.0F * allowed_turn / max(spin, 1.0F));
    int count = 1;
    for (int i = 0; i < 4 && Real(2 * count) * substep <= longest; ++i) {
        count = count * 2;
    }
    return count;
}

/// Open contacts are looked at no less often than a heap of loose bodies is ever swept, and every fourth substep.
SPALL_LAW int watch_interval(Real substep) { return int(clamp(1.0F / (substep * greatest_loose_rate), 1.0F, 4.0F)); }

SPALL_LAW Real vibration_kept(Real time) { return 1.0F / (1.0F + ringing_decay * time); }

SPALL_LAW int ticks_for(Real step) { return int(floor(step / longest_tick)) + 1; }

/// `size` counts the awake bodies and their contacts.
SPALL_LAW int slices_for(Real size, Real effort) {
    return int(clamp(slice_work / max(size, 1.0F), fewest_slices, most_slices) * max(effort, 1.0F));
}

/// Whether a rate is too high to keep up for whole ticks.
SPALL_LAW Flag is_brief(Real rate, Real bonds, Real contacts) {
    return rate > brief_rate && bonds > contacts * minor_share * 0.1F &&
           rate * longest_tick * (bonds * bond_work + contacts) > needed_work;
}

/// A knock that lands at `time` has moved things by the heavier body's `reach` when this says. One that would not
/// within the `horizon` needs no slice.
SPALL_LAW Real knock_end(Real speed, Real time, Real reach, Real horizon) {
    return select(far_limit, time + reach / speed, speed * horizon > reach);
}

/// A heavy ball goes on through pieces that are smaller than it, which slide round its side. Their contacts are planes
/// for the length of a slice, and would shovel them ahead of it, so a slice ends once they have turned by
/// `allowed_ploughing`. The speed that counts is what it would keep after an elastic hit. A larger piece meets it with
/// a face, which is a plane indeed.
SPALL_LAW Real ploughing_end(const Real3& velocity, const Real3& struck_velocity, Real mass, Real struck_mass,
                             Real radius, Real time, Real horizon) {
    const Real3 passing = velocity - struck_velocity;
    const Real speed = sqrt(min(dot(velocity, velocity), dot(passing, passing)));
    return knock_end(speed * (mass - struck_mass) / (mass + struck_mass), time, radius * allowed_ploughing, horizon);
}

/// What a ball has met already goes on sliding round it, and takes about 4% too much of its momentum in whole ticks.
/// That is followed too, in a world that can afford more than the fewest slices.
SPALL_LAW Flag can_follow_sliding(Real contacts) { return contacts * fewest_slices < slice_work; }

/// Whether a loose body may be far from its hit by the end of the tick.
SPALL_LAW Flag is_swift_hit(Real speed, Real reach) { return speed * longest_tick > reach * allowed_boring; }

/// A striker of any shape among pieces of its own size wedges them apart, and soon meets others than it did at first.
SPALL_LAW Real boring_end(Real speed, Real time, Real reach, Real horizon) {
    return knock_end(speed, time, reach * allowed_boring, horizon);
}

/// What merely stops against a fixed body knocks nothing on. But a plate that lands on a corner is spun so fast that
/// its others would sink in unseen, and catch in a seam. It has turned by about half a radian in this distance.
SPALL_LAW Real slapping_reach(Real thickness, Real reach) {
    return select(far_limit, 0.3F * reach, thickness < 0.25F * reach);
}

// Tolerances of sleep.

/// Rest is judged by distance, not speed, so that a shard that trembles in place does not keep its neighbours awake.
constexpr float resting_distance = 0.005F;
constexpr float time_to_sleep = 0.5F;
/// A slender rocker loses almost nothing at each landing (Housner), and would go on for minutes. So once a body has
/// lingered below this speed for this long, the distance grows by this much a second, for this long at most. What hangs
/// on joints is exempt.
constexpr float lingering_speed = 0.4F;
constexpr float lingering_time = 1.5F;
constexpr float resting_growth = 0.01F;
constexpr float longest_lingering = 8.0F;
/// A body that a neighbour woke, and that has not moved since, may sleep again after this long.
constexpr float time_to_sleep_again = 0.2F;
/// A body that has not slowed in any step for this long is drifting, or starting to topple, however slowly it moves.
constexpr float creeping_time = 0.15F;
constexpr float creeping_speed = 0.0001F;
/// A sleeper wakes if what it touches moves this fast, if a knock could give it this speed, or if a contact's force
/// changes by this share of that force and its own weight.
constexpr float waking_speed = 0.02F;
constexpr float waking_share = 0.05F;
/// A knock is taken to pass this share of its energy on through each contact.
constexpr float knock_share = 0.6F;

/// A sleeper is immovable, so it can come to bear a `force` that would have thrown it out. This is the share of that
/// with which it wakes: what it fell asleep under, and what pushing out might have added.
SPALL_LAW Real share_borne_awake(Real force, Real sleeping_force, Real mass) {
    return min((sleeping_force + mass * push_out_acceleration) / max(force, 1e-20F), 1.0F);
}

/// How long a body has rested.
struct Rest {
    Real time;
    Real creeping;
    Real last_speed;
    /// Counted from when it first gained speed, so not for what only rolls or drifts to a stop.
    Real lingering;
};

/// `travel` is how far any point of it has come since `time` began.
SPALL_LAW Rest rest_after(const Rest& before, Real travel, Real speed, Real step, Flag jointed) {
    const Flag creeps = speed > max(before.last_speed * 0.9999F, creeping_speed);
    const Flag lingers = !jointed && (before.lingering > 0.0F || (creeps && before.last_speed > 0.0F));
    // A brief peak of a swing only sets it back.
    const Real lingering =
        before.lingering + step * select(-5.0F * speed / lingering_speed, 1.0F, speed < lingering_speed);
    const Real distance = resting_distance + resting_growth * max(before.lingering - lingering_time, 0.0F);
    return Rest{select(0.0F, before.time + step, travel < distance), select(0.0F, before.creeping + step, creeps),
                speed, select(0.0F, clamp(lingering, 0.0F, longest_lingering), lingers)};
}

SPALL_LAW Flag has_rested(const Rest& rest) { return rest.time > time_to_sleep && rest.creeping < creeping_time; }
