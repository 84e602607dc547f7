// How a bond answers within an impact, whole or cracked.

// Broken faces that touch only along an edge crush under this share of what their whole area bears.
const EDGE_SHARE = 0.2;
// Four corners with this share of a bond's stiffness leave the step stable.
const CORNER_SHARE = 0.1;

const CRACKING = 1.0;
const BENT = 2.0;
const PARTED = 3.0;

// The load that a bond starts the impact with. It brings failure nearer, but drives nothing: the load solve, not the
// impact, shares it out again once the bond has gone.
fn standing_load(bond: Bond) -> Six {
    let load = by_secant(bond.load, bond.secant);
    return times(load, select(share_within(material_utilisation(bond, load), 1.0), 0.0, bond.state == CRACKED));
}

// Broken faces press at their four corners, which crush, and rub until they have slid past each other.
fn shock_crack(bond: ptr<function, Bond>, change: Six, substep: f32) {
    let strain = plus(bond.shock, change);
    bond.shock = strain;
    let half = vec2f(bond.half_y, bond.half_z);
    let tilt = strain.angular.zy * half;
    let rock = abs(tilt.x) + abs(tilt.y);
    if strain.linear.x >= rock || any(abs(strain.linear.yz) > 2.0 * half) {
        bond.felt = Six();
        return;
    }
    let stiffness = CORNER_SHARE * bond.softened.linear.x;
    let crushing = 0.25 * bond.compression_capacity * select(1.0, EDGE_SHARE, strain.linear.x + rock > 0.0);
    let y = vec4f(1.0, -1.0, 1.0, -1.0);
    let z = vec4f(1.0, 1.0, -1.0, -1.0);
    let depths = y * tilt.x - z * tilt.y - strain.linear.x;
    let dents = max(bond.dents, depths - crushing / stiffness);
    let pressures = max(depths - dents, vec4f()) * stiffness;
    let friction = sliding_friction(bond.friction, length(change.linear.yz) / substep);
    let drag = bond.felt.linear.yz + bond.softened.linear.yz * change.linear.yz;
    bond.dents = dents;
    bond.felt = Six(vec3f(-sum4(pressures), drag * share_within(length(drag), friction * sum4(pressures))),
                    vec3f(0.0, -dot(pressures, z) * half.y, dot(pressures, y) * half.x));
}

// Past its strength a bond gives at constant load, and parts once that has cost the energy of a crack and the crack
// has had time to cross it, or, if it is ductile, once it has bent too far. Returns the harm done.
fn shock_bond(bond: ptr<function, Bond>, index: u32, change: Six, substep: f32, breakable: bool) -> f32 {
    if bond.state == CRACKED {
        shock_crack(bond, change, substep);
        return 0.0;
    }
    let softened = bond.softened;
    var load = plus(bond.shock, each_times(softened, change));
    let increase = dynamic_increase(*bond);
    let used = material_utilisation(*bond, load) / increase;
    let gives = breakable && used > 1.0;
    var parted = breakable && weld_utilisation(*bond, load) > 1.0;
    if gives {
        let give = each_over(times(load, 1.0 - 1.0 / used), softened);
        load = times(load, 1.0 / used);
        if (bond.flags & DUCTILE) != 0u {
            bond.damage += max(length(give.angular) / bond.break_bend, length(give.linear) / bond.break_slip);
            parted = parted || bond.damage >= 1.0;
        } else {
            bond.damage += dot6(give, load);
            bond.delay -= 1.0;
            let spent = bond.damage + 0.5 * dot6(load, each_over(load, softened));
            parted = parted || (bond.delay <= 0.0 && spent >= bond.crack_energy * increase);
        }
    }
    if !parted {
        bond.shock = load;
        bond.felt = minus(plus(load, times(each_times(softened, change), VISCOSITY)), standing_load(*bond));
        return select(0.0, select(CRACKING, BENT, (bond.flags & DUCTILE) != 0u), gives);
    }
    add_note(index, length(load.linear));
    load = minus(load, standing_load(*bond));
    bond.state = CRACKED;
    bond.shock = Six(vec3f(min(load.linear.x, 0.0) / softened.linear.x, 0.0, 0.0), vec3f());
    bond.felt = load;
    bond.dents = vec4f();
    shock_crack(bond, Six(), substep);
    return PARTED;
}
