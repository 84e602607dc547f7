// The records that every step streams through are read and written sixteen bytes at a time. A card moves a struct's
// members one by one, each at the cost of a whole quad. Compilers drop the reads of whatever is not used.

fn xyz_of(quad: vec4u) -> vec3f { return bitcast<vec3f>(quad.xyz); }

fn w_of(quad: vec4u) -> f32 { return bitcast<f32>(quad.w); }

fn floats(quad: vec4u) -> vec4f { return bitcast<vec4f>(quad); }

fn quad_of(xyz: vec3f, w: f32) -> vec4u { return bitcast<vec4u>(vec4f(xyz, w)); }

fn tagged(xyz: vec3f, w: u32) -> vec4u { return vec4u(bitcast<vec3u>(xyz), w); }

fn unpacked_shift(q: array<vec4u, 2>) -> Shift {
    return Shift(xyz_of(q[0]), w_of(q[0]), xyz_of(q[1]), q[1].w);
}

fn shift_at(slot: u32) -> Shift { return unpacked_shift(shifts[slot]); }

fn packed_shift(shift: Shift) -> array<vec4u, 2> {
    return array(quad_of(shift.linear, shift.deflection), tagged(shift.angular, shift.colour));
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
    let q = entries[LEVEL_ROWS + index];
    return Entry(xyz_of(q[0]), q[0].w, xyz_of(q[1]), q[1].w);
}

fn mover_at(slot: u32) -> Mover {
    let q = mover_quads[slot];
    return Mover(xyz_of(q[0]), w_of(q[0]), floats(q[1]), xyz_of(q[2]), w_of(q[2]), xyz_of(q[3]), q[3].w, xyz_of(q[4]),
                 w_of(q[4]), xyz_of(q[5]), w_of(q[5]), floats(q[6]).x, floats(q[6]).y, q[6].z, q[6].w,
                 Rest(xyz_of(q[7]), w_of(q[7]), xyz_of(q[8]), w_of(q[8])));
}

fn put_mover(slot: u32, m: Mover) {
    mover_quads[slot] = array(quad_of(m.position, m.mass), bitcast<vec4u>(m.rotation), quad_of(m.moments, m.reach),
                              tagged(m.products, m.kind), quad_of(m.velocity, m.linear_damping),
                              quad_of(m.spin, m.angular_damping),
                              vec4u(bitcast<vec2u>(vec2f(m.falling, m.idle)), m.colour, m.asleep),
                              quad_of(m.rest.shift, m.rest.last_speed), quad_of(m.rest.turn, m.rest.gaining));
}

fn part_at(index: u32) -> Part {
    let q = parts[index];
    return Part(xyz_of(q[0]), q[0].w, floats(q[1]), xyz_of(q[2]), w_of(q[2]), q[3].x, q[3].y, q[3].z, q[3].w, q[4].x,
                q[4].y, floats(q[4]).z, q[4].w, xyz_of(q[5]), q[5].w, floats(q[6]), xyz_of(q[7]), w_of(q[7]),
                xyz_of(q[8]), w_of(q[8]), xyz_of(q[9]), w_of(q[9]));
}

// Only what is found in each step.
fn put_placement(index: u32, p: Part) {
    parts[index][4] = vec4u(p.group, p.mask, bitcast<u32>(p.thickness), p.flags);
    parts[index][5] = tagged(p.position, p.mover);
    parts[index][6] = bitcast<vec4u>(p.rotation);
    parts[index][7] = quad_of(p.travel, p.sway);
    parts[index][8] = quad_of(p.low, p.friction);
    parts[index][9] = quad_of(p.high, p.restitution);
}

// Points, friction and slip are stored along these.
fn tangents_of(n: vec3f) -> mat2x3f {
    let side = select(1.0, -1.0, n.z < 0.0);
    let k = -1.0 / (side + n.z);
    return mat2x3f(1.0 + side * n.x * n.x * k, side * n.x * n.y * k, -side * n.x, n.x * n.y * k, side + n.y * n.y * k,
                   -n.y);
}

fn unpacked_manifold(q: array<vec4u, 8>, kept: array<vec4u, 2>) -> Manifold {
    let tangents = tangents_of(xyz_of(q[0]));
    let first = xyz_of(q[2]);
    let along = floats(q[3]);
    let slip = floats(q[5]);
    let forces = floats(q[7]);
    let arms = mat4x3f(first, first + tangents * along.xy, first + tangents * along.zw,
                       first + tangents * vec2f(w_of(q[2]), slip.w));
    return Manifold(kept[0].x, kept[0].y, kept[0].z, kept[0].w, xyz_of(q[0]), w_of(q[0]), xyz_of(q[1]), w_of(q[1]),
                    arms, floats(q[4]), floats(q[6]), max(forces.w, w_of(q[1])), tangents * forces.xy, forces.z,
                    tangents * slip.xy, slip.z, floats(kept[1]).x, floats(kept[1]).y, floats(kept[1]).z,
                    kept[1].w % CHAINED);
}

fn packed_manifold(m: Manifold) -> array<vec4u, 8> {
    let tangents = tangents_of(m.normal);
    let last = (m.arms[3] - m.arms[0]) * tangents;
    return array(quad_of(m.normal, m.friction), quad_of(m.offset, m.least_penalty), quad_of(m.arms[0], last.x),
                 bitcast<vec4u>(vec4f((m.arms[1] - m.arms[0]) * tangents, (m.arms[2] - m.arms[0]) * tangents)),
                 bitcast<vec4u>(m.gaps), bitcast<vec4u>(vec4f(m.slip * tangents, m.twist_slip, last.y)),
                 bitcast<vec4u>(m.pressure), bitcast<vec4u>(vec4f(m.drag * tangents, m.twist, m.penalty)));
}

fn manifold_at(index: u32) -> Manifold {
    return unpacked_manifold(manifolds[index / 4u].solved[index % 4u], manifolds[index / 4u].kept[index % 4u]);
}

fn old_manifold_at(index: u32) -> Manifold {
    return unpacked_manifold(old_manifolds[index / 4u].solved[index % 4u], old_manifolds[index / 4u].kept[index % 4u]);
}

fn put_manifold(index: u32, m: Manifold) {
    manifolds[index / 4u].solved[index % 4u] = packed_manifold(m);
    manifolds[index / 4u].kept[index % 4u] =
        array(vec4u(m.a, m.b, m.part_a, m.part_b), tagged(vec3f(m.overlap, m.approach, m.rebound), m.hit));
}

fn put_least_penalty(index: u32, penalty: f32) {
    manifolds[index / 4u].solved[index % 4u][1].w = bitcast<u32>(penalty);
}

fn put_forces(index: u32, m: Manifold) {
    manifolds[index / 4u].solved[index % 4u][6] = packed_manifold(m)[6];
    manifolds[index / 4u].solved[index % 4u][7] = packed_manifold(m)[7];
}

fn put_slip(index: u32, m: Manifold) { manifolds[index / 4u].solved[index % 4u][5] = packed_manifold(m)[5]; }

fn put_hit(index: u32, hit: u32) { manifolds[index / 4u].kept[index % 4u][1].w = hit; }

fn bodies_of(m: Manifold) -> vec2u { return vec2u(part_at(m.part_a).body, part_at(m.part_b).body); }
