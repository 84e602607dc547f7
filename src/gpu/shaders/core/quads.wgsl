// The records that every step streams through are read and written sixteen bytes at a time. A card moves a struct's
// members one by one, each at the cost of a whole quad. Compilers drop the reads of whatever is not used.

fn xyz_of(quad: vec4u) -> vec3f { return bitcast<vec3f>(quad.xyz); }

fn w_of(quad: vec4u) -> f32 { return bitcast<f32>(quad.w); }

fn floats(quad: vec4u) -> vec4f { return bitcast<vec4f>(quad); }

fn quad_of(xyz: vec3f, w: f32) -> vec4u { return bitcast<vec4u>(vec4f(xyz, w)); }

fn tagged(xyz: vec3f, w: u32) -> vec4u { return vec4u(bitcast<vec3u>(xyz), w); }

fn entry_at(index: u32) -> Entry {
    let q = entries[LEVEL_ROWS + index];
    return Entry(xyz_of(q[0]), q[0].w, xyz_of(q[1]), q[1].w);
}

fn part_at(index: u32) -> Part {
    let q = parts[index];
    return Part(xyz_of(q[0]), q[0].w, floats(q[1]), xyz_of(q[2]), w_of(q[2]), q[3].x, q[3].y, q[3].z, q[3].w, q[4].x,
                q[4].y, floats(q[4]).z, q[4].w, xyz_of(q[5]), w_of(q[5]), floats(q[6]), xyz_of(q[7]), w_of(q[7]),
                xyz_of(q[8]), xyz_of(q[9]));
}

// Only what is found in each slice.
fn put_placement(index: u32, p: Part) {
    parts[index][4] = vec4u(p.group, p.mask, bitcast<u32>(p.thickness), p.flags);
    parts[index][5] = quad_of(p.position, p.strength);
    parts[index][6] = bitcast<vec4u>(p.rotation);
    parts[index][7] = quad_of(p.travel, p.sway);
    parts[index][8] = quad_of(p.low, 0.0);
    parts[index][9] = quad_of(p.high, 0.0);
}

// In `solver_rows`, each field of 32 neighbouring places lies together, so that threads read whole lines of memory.
fn row_start(place: u32, fields: u32) -> u32 { return (place >> 5u) * fields * 32u + (place & 31u); }

fn row_words(row: u32, field: u32) -> vec4u { return solver_rows[row + 32u * field]; }

fn row_at(row: u32, field: u32) -> vec4f { return floats(row_words(row, field)); }

fn row_spatial(row: u32, field: u32) -> Spatial { return Spatial(row_at(row, field).xyz, row_at(row, field + 1u).xyz); }

fn put_row_words(row: u32, field: u32, value: vec4u) { solver_rows[row + 32u * field] = value; }

fn put_row(row: u32, field: u32, value: vec4f) { put_row_words(row, field, bitcast<vec4u>(value)); }

fn put_row_spatial(row: u32, field: u32, value: Spatial) {
    put_row(row, field, vec4f(value.linear, 0.0));
    put_row(row, field + 1u, vec4f(value.angular, 0.0));
}
