// The contacts of the motion solve. Their geometry is linearised once for a slice.

// The fields of a contact's row.
const CONTACT_ENDS = 0u;   // Its movers, its manifold and its number of points, which may be marked OPEN.
const NORMAL = 1u;         // With the friction.
const ARM_A = 2u;          // To the centre of pressure, with the radius of twisting.
const ARM_B = 3u;          // With the radius of rolling.
const POINTS_Y = 4u;       // From that centre, along the two tangents.
const POINTS_Z = 5u;
const GAPS = 6u;
const PUSHES = 7u;
const CRUSHING = 8u;       // Two fields, which end with the inverse limit of pushing and the restitution.
const TOTALS = 10u;        // The rate of slip that a's turning adds; the normal impulse so far; what crushing withheld.
const IMPULSES = 11u;
const CREPT = 12u;
const RUBBING = 13u;       // Sliding, then rolling.
const TWISTING = 14u;      // Then the sum of its bounces.
const CONTACT_FIELDS = 15u;

const OPEN = 8u;

fn weaker_of(m: Manifold) -> u32 { return select(m.b, m.a, bodies[m.a].strength < bodies[m.b].strength); }

fn squash_load_at(m: Manifold) -> f32 { return bitcast<f32>(m.marks & SQUASH_LOAD); }

fn face_strength(slot: u32, normal: vec3f) -> f32 {
    return strength_along(min(bodies[slot].strength, far_limit), turn(poses[slot].rotation, bodies[slot].grain), normal);
}

fn crushing_at(m: Manifold, substep: f32) -> Crushing {
    let a = &bodies[m.a];
    let b = &bodies[m.b];
    let weaker = &bodies[weaker_of(m)];
    if weaker.strength >= HUGE { return no_crushing(); }
    let size = min(a.radius, b.radius);
    var shape = ContactShape(0.0, 0.0, ball_radius(a.roundness, b.roundness), f32(m.count));
    if m.count > 1u {
        shape = flat_shape(shape, array(m.points[0].xyz, m.points[1].xyz, m.points[2].xyz, m.points[3].xyz), m.normal,
                           flat_share(largest4(gaps_of(m)) - least_gap(m), -least_gap(m), size));
    }
    let strength = min(face_strength(m.a, m.normal), face_strength(m.b, m.normal));
    return crushing_of(max(strength, 1.0), shape, min(weaker.section, far_limit), squash_load_at(m), size,
                       max(min(a.spring_back, b.spring_back), m.speed),
                       crushing_bottom(m.thickness, weaker.section, weaker.crushed_depth), substep);
}

// A piece of a free island rolls with all of it, as a ball of the island's mass would.
fn rolling_diameter(m: Manifold) -> f32 {
    var diameter = HUGE;
    for (var side = 0u; side < 2u; side++) {
        let slot = select(m.a, m.b, side == 1u);
        let body = &bodies[slot];
        if body.free_mass == 0.0 { continue; }
        if !has_flag(slot, NETWORKED) { return m.thickness; }
        diameter = min(diameter, 2.0 * body.radius * pow(body.free_mass / body.mass, 1.0 / 3.0));
    }
    return select(m.thickness, max(diameter, m.thickness), diameter < HUGE);
}

@compute @workgroup_size(GROUP)
fn fill_contacts(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(MANIFOLD_COUNT) { return; }
    let entry = tables[params.lists + id.x];
    if entry.x == NONE { return; }
    let row = row_start(place_of(entry), CONTACT_FIELDS);
    let m = manifolds[id.x];
    let open = entry.x % BINS == OPEN_BIN;
    let colour = select(entry.x % BINS - CONTACT_BINS, SPARE, open);
    manifolds[id.x].marks = (m.marks & ~COLOUR_MARKS) | colour;
    let pair = vec2u(bodies[m.a].mover, bodies[m.b].mover);
    let a = &movers[pair.x];
    let b = &movers[pair.y];
    let step = substep_of(0u, groups[entry.x / BINS].substeps, 0u);
    let h = step.length;
    let axes = axes_along(m.normal);
    let centre = centre_of_pressure(m);
    let force = sum4(m.forces);
    let faceted = bodies[m.a].roundness == 0.0 && bodies[m.b].roundness == 0.0;
    let position = poses[m.b].position;
    let point = (position - b.centre) + centre.xyz;
    // A loaded contact's arms are those of the middle of the slice. Arms that lag would feed whatever swings on them,
    // and carry a body outwards on a turntable.
    var lead = m.lead;
    var swing = vec3f();
    var slip_rate = vec3f();
    if force > 0.0 {
        let across = (b.velocity - a.velocity) - m.normal * dot(b.velocity - a.velocity, m.normal);
        if faceted && pair.y != still_slot() { swing = arm_swing(point, b.spin, m.normal, 0.5 * step.slice); }
        lead = across * (0.5 * step.slice) + swing;
        slip_rate = to_basis(axes, cross(across, a.spin));
    }
    let arm_a = select((position - a.centre) + centre.xyz + lead, vec3f(), pair.x == still_slot());
    let arm_b = select(point + swing, vec3f(), pair.y == still_slot());
    // A sleeper's give still counts. If it were pushed out, it would come back as a kick when the sleeper wakes.
    let inverse_mass = select(a.inverse_mass, reciprocal(bodies[m.a].free_mass), has_flag(m.a, ASLEEP))
        + select(b.inverse_mass, reciprocal(bodies[m.b].free_mass), has_flag(m.b, ASLEEP));
    let split = a.inverse_mass * max(a.splits - 1.0, 0.0) + b.inverse_mass * max(b.splits - 1.0, 0.0);
    let explained = m.dent + contact_slop(m.thickness)
        + contact_give(force * h, inverse_mass + select(0.0, split, colour == SPARE), h);
    // Positions are floats too, and are rounded by more the further out they are.
    let noise = gap_noise * bodies[m.b].reach + 2.4e-7 * largest(abs(position));
    let gaps = gaps_of(m);
    let offsets = arms_of(m) - mat4x3f(centre.xyz, centre.xyz, centre.xyz, centre.xyz);
    let overlaps = -gaps - explained;
    let crushing = crushing_at(m, h);
    // What rests on a face cannot roll.
    let rolls = f32(sum4(vec4f(m.forces > vec4f())) <= 2.0);
    let resistance = select(0.0, max(bodies[m.a].rolling_resistance, bodies[m.b].rolling_resistance),
                            has_flag(m.a, MAY_ROLL) || has_flag(m.b, MAY_ROLL));
    let longer = max(select(0.0, bodies[m.a].reach, is_dynamic(m.a)),
                     select(0.0, bodies[m.b].reach, is_dynamic(m.b)));
    let corner = force > 0.0 && faceted && centre.w < point_like_share * longer;
    let rolling_radius = rolls
        * seat_radius(resistance, rolling_diameter(m), m.dent, min(bodies[m.a].radius, bodies[m.b].radius), corner);
    let warm = h * warm_share(force, sum4(m.crept), bodies[select(m.a, m.b, b.inverse_mass > 0.0)].last_rate, h);
    let rubbing = to_axes(axes, Spatial(m.friction_force * warm, m.friction_torque * warm));
    put_row_words(row, CONTACT_ENDS, vec4u(pair, id.x, m.count | select(0u, OPEN, open)));
    let passing = (b.velocity - a.velocity) + cross(b.spin, arm_b) - cross(a.spin, arm_a);
    put_row(row, NORMAL,
            vec4f(m.normal, friction_between(bodies[m.a].friction, bodies[m.b].friction, passing, m.normal)));
    put_row(row, ARM_A, vec4f(arm_a, max(centre.w, rolling_radius)));
    put_row(row, ARM_B, vec4f(arm_b, rolling_radius));
    put_row(row, POINTS_Y, axes.y * offsets);
    put_row(row, POINTS_Z, axes.z * offsets);
    put_row(row, GAPS, select(min(gaps, vec4f()), gaps, gaps > vec4f(noise)));
    var pushes = vec4f(push_out(overlaps.x), push_out(overlaps.y), push_out(overlaps.z), push_out(overlaps.w));
    if a.inverse_mass > 0.0 && b.inverse_mass > 0.0 {
        let heap = movers[a.root].velocity;
        pushes *= push_share(max(dot(b.velocity - heap, m.normal), dot(heap - a.velocity, m.normal)));
    }
    put_row(row, PUSHES, pushes);
    put_row(row, CRUSHING, vec4f(crushing.base, crushing.slope, crushing.curve, crushing.most));
    put_row(row, CRUSHING + 1u,
            vec4f(crushing.spring_back, crushing.bottom, inverse_push_limit_of(max(a.mass, b.mass), inverse_mass, h),
                  max(bodies[m.a].restitution, bodies[m.b].restitution)));
    put_row(row, TOTALS, vec4f(slip_rate.yz, 0.0, 0.0));
    put_row(row, IMPULSES, m.forces * warm);
    put_row(row, CREPT, m.crept * h * select(1.0, 1.0 - creep_share(step.slice), open));
    put_row(row, RUBBING, vec4f(rubbing.linear.yz, rubbing.angular.yz * rolls) * f32(!open));
    put_row(row, TWISTING, vec4f(rubbing.angular.x * f32(!open), 0.0, 0.0, 0.0));
}

// A contact and its two ends, with what it has done to their velocities in this sweep.
struct Pressing { axes: Basis, arm_a: vec3f, arm_b: vec3f, a: End, b: End, on_b: Spatial }

fn change_of(end: End, arm: vec3f, impulse: Spatial) -> Spatial {
    return response_to(end.mobility, about_centre(impulse, arm));
}

fn relative_now(p: Pressing) -> Spatial {
    return relative_motion(spatial_difference(p.a.velocity, change_of(p.a, p.arm_a, p.on_b)), p.arm_a,
                           spatial_sum(p.b.velocity, change_of(p.b, p.arm_b, p.on_b)), p.arm_b);
}

fn pressing_at(row: u32, step: Substep, spare: bool) -> Pressing {
    let pair = row_words(row, CONTACT_ENDS);
    let time = f32(step.index) * step.length;
    return Pressing(axes_along(row_at(row, NORMAL).xyz), row_at(row, ARM_A).xyz, row_at(row, ARM_B).xyz,
                    end_of(pair.x, time, spare), end_of(pair.y, time, spare), Spatial());
}

fn gaps_now(row: u32, p: Pressing) -> vec4f {
    let moved = pressing_part(p.axes, relative_motion(p.a.travel, p.arm_a, p.b.travel, p.arm_b));
    return row_at(row, GAPS) + (moved.x + row_at(row, POINTS_Z) * moved.y - row_at(row, POINTS_Y) * moved.z);
}

// A contact's points, and what its sweep has made of them so far.
struct Points {
    y: vec4f, z: vec4f, gaps: vec4f, pushes: vec4f, before: vec4f, crept: vec4f,
    pressing: Tensor, crushing: Crushing, inverse_push_limit: f32,
    speeds: vec3f, added: vec3f, withheld: f32,
}

// Returns its new impulse. `i` is a constant at each call, so that the vectors stay in registers.
fn solve_point(points: ptr<function, Points>, i: u32, substep: f32) -> f32 {
    let p = *points;
    let lever = point_lever(p.y[i], p.z[i]);
    let response = tensor_times(p.pressing, lever);
    let mass = reciprocal(dot(lever, response));
    let speed = dot(lever, p.speeds);
    let rate = 1.0 / substep;
    let wanted = pressing_impulse(p.before[i], p.crept[i], mass, p.gaps[i], speed, p.pushes[i], p.inverse_push_limit,
                                  rate, creep_share(substep));
    let after = crushed_impulse(p.crushing, wanted, p.before[i], p.crept[i], mass, p.gaps[i], speed, substep, rate);
    points.speeds += response * (after - p.before[i]);
    points.added += lever * (after - p.before[i]);
    points.withheld = max(p.withheld, wanted - after);
    return after;
}

// Returns whether it bears, or did. All is read before any of it is needed, so that the reads are under way together.
fn solve_contact(row: u32, step: Substep, p: ptr<function, Pressing>) -> bool {
    let count = row_words(row, CONTACT_ENDS).w;
    let y = row_at(row, POINTS_Y);
    let z = row_at(row, POINTS_Z);
    let pushes = row_at(row, PUSHES);
    let before = row_at(row, IMPULSES);
    let crept = row_at(row, CREPT);
    let gaps = gaps_now(row, *p);
    let arriving = pressing_part(p.axes, relative_motion(p.a.velocity, p.arm_a, p.b.velocity, p.arm_b));
    let closes = arriving.x + z * arriving.y - y * arriving.z < pushes - max(gaps, vec4f()) / step.length;
    if !any(closes) && all(before == vec4f()) && all(crept == vec4f()) { return false; }
    let crushing = crushing_in(row);
    let inverse_push_limit = row_at(row, CRUSHING + 1u).z;
    let totals = row_at(row, TOTALS);
    let rubbed = row_at(row, RUBBING);
    let twisted = row_at(row, TWISTING);
    let masses = contact_masses(p.a.mobility, p.arm_a, p.b.mobility, p.arm_b, p.axes);
    var points = Points(y, z, gaps, pushes, before, crept, masses.pressing, crushing, inverse_push_limit, arriving,
                        vec3f(), totals.w);
    var after = vec4f(solve_point(&points, 0u, step.length), vec3f());
    if count > 1u { after.y = solve_point(&points, 1u, step.length); }
    if count > 2u { after.z = solve_point(&points, 2u, step.length); }
    if count > 3u { after.w = solve_point(&points, 3u, step.length); }
    let pressed = sum4(after);
    let speeds = points.speeds;
    let added = points.added;
    let rolling = within_circle(Planar(rubbed.z - masses.rolling * speeds.y, rubbed.w - masses.rolling * speeds.z),
                                pressed * row_at(row, ARM_B).w);
    p.on_b = from_axes(p.axes,
        Spatial(vec3f(added.x, 0.0, 0.0), vec3f(0.0, added.yz + vec2f(rolling.y, rolling.z) - rubbed.zw)));

    let relative = to_axes(p.axes, relative_now(*p));
    let limit = pressed * row_at(row, NORMAL).w;
    let twist_limit = limit * row_at(row, ARM_A).w;
    let twist_before = twisted.x;
    let twist = clamp(twist_before - masses.twisting * relative.angular.x, -twist_limit, twist_limit);
    let past_mid = (f32(step.index) + 0.5 - 0.5 * f32(step.count)) * step.length;
    let slip = relative.linear.yz + vec2f(masses.twisting_slip.y, masses.twisting_slip.z) * (twist - twist_before)
        + totals.xy * past_mid;
    let sliding = friction_impulse(Planar(rubbed.x, rubbed.y), Planar(slip.x, slip.y), masses.sliding,
                                   masses.least_sliding, limit);
    p.on_b = spatial_sum(p.on_b, Spatial(p.axes.y * (sliding.y - rubbed.x) + p.axes.z * (sliding.z - rubbed.y),
                                         p.axes.x * (twist - twist_before)));
    put_row(row, TOTALS, vec4f(totals.xy, totals.z + pressed, points.withheld));
    put_row(row, IMPULSES, after);
    put_row(row, CREPT, crept + (after - crept) * creep_share(step.length));
    put_row(row, RUBBING, vec4f(sliding.y, sliding.z, rolling.y, rolling.z));
    put_row(row, TWISTING, vec4f(twist, twisted.yzw));
    return true;
}

// An open contact takes no share of its bodies' mass until it is about to close, and acts from the substep after.
fn watch_gap(row: u32, step: Substep, p: Pressing) {
    let pair = row_words(row, CONTACT_ENDS);
    let arriving = pressing_part(p.axes, relative_motion(p.a.velocity, p.arm_a, p.b.velocity, p.arm_b));
    let speeds = arriving.x + row_at(row, POINTS_Z) * arriving.y - row_at(row, POINTS_Y) * arriving.z;
    if all(gaps_now(row, p) + speeds * (f32(watch_interval(step.length) + 2) * step.length) >= vec4f()) { return; }
    put_row_words(row, CONTACT_ENDS, vec4u(pair.xyz, pair.w & ~OPEN));
    if p.a.mobility.inverse_mass > 0.0 { atomicAdd(&atoms[word_of(SPARE_COUNT, pair.x)], 1u); }
    if p.b.mobility.inverse_mass > 0.0 { atomicAdd(&atoms[word_of(SPARE_COUNT, pair.y)], 1u); }
}

fn sweep_contact(place: u32, step: Substep, kind: u32, spare: bool) {
    let row = row_start(place, CONTACT_FIELDS);
    let pair = row_words(row, CONTACT_ENDS);
    if pair.w >= OPEN && (kind == WARM_START || step.index % u32(watch_interval(step.length)) != 0u) { return; }
    var p = pressing_at(row, step, spare);
    if pair.w >= OPEN {
        watch_gap(row, step, p);
        return;
    }
    if kind == WARM_START {
        let impulses = row_at(row, IMPULSES);
        let rubbed = row_at(row, RUBBING);
        let tilting = vec2f(dot(impulses, row_at(row, POINTS_Z)), -dot(impulses, row_at(row, POINTS_Y)));
        p.on_b = from_axes(p.axes,
            Spatial(vec3f(sum4(impulses), rubbed.xy), vec3f(row_at(row, TWISTING).x, tilting + rubbed.zw)));
    } else if !solve_contact(row, step, &p) {
        return;
    }
    add_velocity(pair.x, p.a, spatial_scaled(change_of(p.a, p.arm_a, p.on_b), -1.0));
    add_velocity(pair.y, p.b, change_of(p.b, p.arm_b, p.on_b));
}

// A change that is not to be repeated.
fn kick_mover(slot: u32, change: Spatial) {
    if movers[slot].inverse_mass == 0.0 { return; }
    movers[slot].velocity += change.linear;
    movers[slot].spin += change.angular;
}

fn bounce_contact(place: u32, step: Substep) -> bool {
    let row = row_start(place, CONTACT_FIELDS);
    let restitution = row_at(row, CRUSHING + 1u).w;
    if restitution == 0.0 { return false; }
    let pair = row_words(row, CONTACT_ENDS);
    let p = pressing_at(row, step, false);
    // Gravity closes the gap too.
    let falling = dot(p.axes.x, movers[pair.y].acceleration - movers[pair.x].acceleration) * step.length * step.length;
    let gaps = select(vec4f(far_limit), gaps_now(row, p) + falling, used_points(pair.w));
    let points = transpose(mat3x4f(row_at(row, POINTS_Z), -row_at(row, POINTS_Y), gaps));
    let bounce = Bounce(p.axes, p.arm_a, p.arm_b, restitution, row_at(row, NORMAL).w,
                        array(points[0], points[1], points[2], points[3]));
    let impulse = bounce_impulse(bounce, p.a.mobility, p.a.velocity, p.b.mobility, p.b.velocity, step.length);
    let pressed = dot(impulse.linear, p.axes.x);
    if !(pressed > 0.0) { return false; }
    kick_mover(pair.x, spatial_scaled(change_of(p.a, p.arm_a, impulse), -1.0));
    kick_mover(pair.y, change_of(p.b, p.arm_b, impulse));
    put_row(row, TWISTING, row_at(row, TWISTING) + vec4f(0.0, pressed, 0.0, 0.0));
    return true;
}

fn crushing_in(row: u32) -> Crushing {
    let limits = row_at(row, CRUSHING);
    return Crushing(limits.x, limits.y, limits.z, limits.w, row_at(row, CRUSHING + 1u).x, row_at(row, CRUSHING + 1u).y);
}

fn update_dent(row: u32, p: Pressing, m: Manifold, step: Substep) -> f32 {
    let time = step.slice;
    let crept = sum4(row_at(row, CREPT)) / step.length;
    let overlap = max(largest4(-gaps_now(row, p)), 0.0);
    let opened = -least_gap(m) - overlap;
    let crushed = row_at(row, TOTALS).w > 0.0;
    let thinner = select(m.b, m.a, is_dynamic(m.a) && bodies[m.a].thickness < bodies[m.b].thickness);
    let pinned = select(weaker_of(m), thinner, has_flag(thinner, MAY_FLATTEN));
    let frailer = select(m.b, m.a, (m.marks & A_IS_FRAILER) != 0u);
    let force = min(sum4(row_at(row, IMPULSES)) / step.length, crept);
    if crushed && overlap >= bodies[weaker_of(m)].crushed_depth
        && has_crushed(crushing_in(row), overlap, crept, m.speed, step.length) {
        signal(weaker_of(m), CRUSHED);
    } else if is_squashed(overlap, m.thickness, force, squash_load_at(m), bodies[frailer].mass, opened / time) {
        signal(frailer, CRUSHED);
    } else if has_flag(pinned, MAY_FLATTEN)
        && is_flattened(overlap, bodies[pinned].thickness, has_flag(pinned, ONE_PART), bodies[pinned].section,
                        sum4(m.crept) / bodies[pinned].mass, opened / time) {
        signal(pinned, CRUSHED);
    }
    let push = largest4(row_at(row, PUSHES));
    if is_bedded(crushed, bodies[weaker_of(m)].section, push, opened / time) { return overlap; }
    let dent = wedged_dent(m.dent, push, opened, time);
    return dent_after(dent, overlap, length(cross(m.normal, p.b.travel.linear - p.a.travel.linear)), crushed,
                      m.thickness);
}

fn bits_of(xyz: vec3f, w: f32) -> vec4u { return bitcast<vec4u>(vec4f(xyz, w)); }

fn record_hit(p: Pressing, m: Manifold, centre: vec3f, impulse: f32) {
    let arm = select(centre, arms_of(m) * (m.crept / max(sum4(m.crept), 1e-30)), sum4(m.crept) > 0.0);
    let arm_a = p.arm_a + arm - centre;
    let arm_b = p.arm_b + arm - centre;
    // A contact that closes late in a slice has stopped the body only in part; the rest follows in the next.
    let closing = -dot(m.normal, relative_motion(p.a.velocity, arm_a, p.b.velocity, arm_b).linear);
    let mobility = contact_masses(p.a.mobility, arm_a, p.b.mobility, arm_b, p.axes).pressing.diagonal.x;
    let count = hit_records(m);
    let first = atomicAdd(&atoms[HIT_COUNT], count);
    let point = poses[m.b].position + arm;
    hits[first] = array(bits_of(point + p.b.travel.linear, m.speed),
                        bits_of(m.normal, impulse + max(closing, 0.0) / mobility),
                        vec4u(m.a, m.b, bitcast<u32>(select(-1.0, horizon(), count > 1u)), 0u));
    if count == 1u { return; }
    let a = velocity_of(m.a);
    let b = velocity_of(m.b);
    hits[first + 1u] = array(bits_of(poses[m.a].position, 1.0), bitcast<vec4u>(poses[m.a].rotation),
                             bits_of(poses[m.b].position, 1.0));
    hits[first + 2u] = array(bitcast<vec4u>(poses[m.b].rotation), bits_of(a.linear, 0.0), bits_of(a.angular, 0.0));
    hits[first + 3u] = array(bits_of(b.linear, 0.0), bits_of(b.angular, 0.0), bits_of(point, m.time));
}

@compute @workgroup_size(GROUP)
fn store_contacts(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(CONTACT_PLACES) { return; }
    let row = row_start(id.x, CONTACT_FIELDS);
    let pair = row_words(row, CONTACT_ENDS);
    let own = select(pair.x, pair.y, movers[pair.y].inverse_mass > 0.0);
    let count = counter(word_of(SUBSTEPS, movers[own].root));
    let step = substep_of(count, count, 0u);
    let totals = row_at(row, TOTALS);
    var m = manifolds[pair.z];
    let stored = &manifolds[pair.z];
    let centre = centre_of_pressure(m).xyz;
    let p = pressing_at(row, step, false);
    if m.dent > 0.0 || totals.w > 0.0 || any(row_at(row, PUSHES) > vec4f()) {
        stored.dent = update_dent(row, p, m, step);
    }
    let rubbed = row_at(row, RUBBING) / step.length;
    m.crept = row_at(row, CREPT) / step.length;
    stored.forces = row_at(row, IMPULSES) / step.length;
    // What has crept away to a trace of the bodies' weight is gone, so that an open contact costs little.
    stored.crept = select(m.crept, vec4f(),
                          m.crept * (p.a.mobility.inverse_mass + p.b.mobility.inverse_mass) < vec4f(1e-6));
    stored.friction_force = from_basis(p.axes, vec3f(0.0, rubbed.xy));
    stored.friction_torque = from_basis(p.axes, vec3f(row_at(row, TWISTING).x / step.length, rubbed.zw));
    if totals.z > 0.0 {
        signal(pair.x, PRESSED);
        signal(pair.y, PRESSED);
    }
    let impulse = totals.z + row_at(row, TWISTING).y;
    if (m.marks & ARRIVING) != 0u && m.speed >= params.hit_speed && impulse > 0.0 { record_hit(p, m, centre, impulse); }
}
