// The records that every step streams through are read and written sixteen bytes at a time. A card moves a struct's
// members one by one, each at the cost of a whole quad. Compilers drop the reads of whatever is not used.

fn xyz_of(quad: vec4u) -> vec3f { return bitcast<vec3f>(quad.xyz); }

fn w_of(quad: vec4u) -> f32 { return bitcast<f32>(quad.w); }

fn floats(quad: vec4u) -> vec4f { return bitcast<vec4f>(quad); }

fn quad_of(xyz: vec3f, w: f32) -> vec4u { return bitcast<vec4u>(vec4f(xyz, w)); }

fn tagged(xyz: vec3f, w: u32) -> vec4u { return vec4u(bitcast<vec3u>(xyz), w); }

fn shift_at(slot: u32) -> Shift {
    let q = shifts[slot];
    return Shift(xyz_of(q[0]), w_of(q[0]), xyz_of(q[1]));
}

fn packed_shift(shift: Shift) -> array<vec4u, 2> {
    return array(quad_of(shift.linear, shift.deflection), quad_of(shift.angular, 0.0));
}

fn aim_at(slot: u32) -> Aim {
    let q = aims[slot];
    return Aim(xyz_of(q[0]), w_of(q[0]), xyz_of(q[1]), xyz_of(q[2]), xyz_of(q[3]));
}

fn put_aim(slot: u32, aim: Aim) {
    aims[slot] = array(quad_of(aim.linear, aim.mass), quad_of(aim.angular, 0.0), quad_of(aim.moments, 0.0),
                       quad_of(aim.products, 0.0));
}

fn entry_at(index: u32) -> Entry {
    let q = entries[index];
    return Entry(xyz_of(q[0]), q[0].w, xyz_of(q[1]), q[1].w);
}

fn mover_at(slot: u32) -> Mover {
    let q = mover_quads[slot];
    return Mover(xyz_of(q[0]), w_of(q[0]), floats(q[1]), xyz_of(q[2]), w_of(q[2]), xyz_of(q[3]), q[3].w, xyz_of(q[4]),
                 w_of(q[4]), xyz_of(q[5]), w_of(q[5]), floats(q[6]).x, floats(q[6]).y, q[6].z, q[6].w);
}

fn put_mover(slot: u32, m: Mover) {
    mover_quads[slot] = array(quad_of(m.position, m.mass), bitcast<vec4u>(m.rotation), quad_of(m.moments, m.reach),
                              tagged(m.products, m.kind), quad_of(m.velocity, m.linear_damping),
                              quad_of(m.spin, m.angular_damping),
                              vec4u(bitcast<vec2u>(vec2f(m.falling, m.idle)), m.colour, m.asleep));
}

fn part_at(index: u32) -> Part {
    let q = parts[index];
    return Part(xyz_of(q[0]), q[0].w, floats(q[1]), xyz_of(q[2]), w_of(q[2]), q[3].x, q[3].y, q[3].z, q[3].w, q[4].x,
                q[4].y, floats(q[4]).z, q[4].w, xyz_of(q[5]), q[5].w, floats(q[6]), xyz_of(q[7]), w_of(q[7]),
                xyz_of(q[8]), q[8].w, xyz_of(q[9]), q[9].w);
}

// Only what is found in each step.
fn put_placement(index: u32, p: Part) {
    parts[index][4] = vec4u(p.group, p.mask, bitcast<u32>(p.thickness), p.flags);
    parts[index][5] = tagged(p.position, p.mover);
    parts[index][6] = bitcast<vec4u>(p.rotation);
    parts[index][7] = quad_of(p.travel, p.sway);
    parts[index][8] = tagged(p.low, p.rank);
    parts[index][9] = tagged(p.high, p.moving);
}

fn unpacked_manifold(q: array<vec4u, 12>) -> Manifold {
    return Manifold(q[0].x, q[0].y, floats(q[0]).z, q[0].w, q[1].x, q[1].y, q[1].z, q[1].w, xyz_of(q[2]), w_of(q[2]),
                    xyz_of(q[3]), w_of(q[3]), array(floats(q[4]), floats(q[5]), floats(q[6]), floats(q[7])),
                    floats(q[8]), xyz_of(q[9]), w_of(q[9]), xyz_of(q[10]), w_of(q[10]), floats(q[11]).x,
                    floats(q[11]).y, floats(q[11]).z, q[11].w);
}

fn packed_manifold(m: Manifold) -> array<vec4u, 12> {
    return array(vec4u(m.a, m.b, bitcast<u32>(m.friction), m.count), vec4u(m.part_a, m.part_b, m.body_a, m.body_b),
                 quad_of(m.normal, m.penalty), quad_of(m.offset, m.least_penalty), bitcast<vec4u>(m.points[0]),
                 bitcast<vec4u>(m.points[1]), bitcast<vec4u>(m.points[2]), bitcast<vec4u>(m.points[3]),
                 bitcast<vec4u>(m.pressure), quad_of(m.drag, m.twist), quad_of(m.slip, m.twist_slip),
                 tagged(vec3f(m.overlap, m.approach, m.rebound), m.hit));
}

fn manifold_at(index: u32) -> Manifold { return unpacked_manifold(manifolds[index]); }

fn old_manifold_at(index: u32) -> Manifold { return unpacked_manifold(old_manifolds[index]); }

fn put_penalties(index: u32, m: Manifold) {
    manifolds[index][2] = packed_manifold(m)[2];
    manifolds[index][3] = packed_manifold(m)[3];
}

fn put_forces(index: u32, m: Manifold) {
    manifolds[index][2] = packed_manifold(m)[2];
    manifolds[index][8] = packed_manifold(m)[8];
    manifolds[index][9] = packed_manifold(m)[9];
}

fn put_outcome(index: u32, m: Manifold) {
    manifolds[index][10] = packed_manifold(m)[10];
    manifolds[index][11] = packed_manifold(m)[11];
}
