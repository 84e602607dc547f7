// Decides which movers sleep.

const SLEEP_SPEED = 0.02;
const SLEEP_TIME = 0.5;
// A faster mover rests too if it stays within this distance, so that a trembling shard does not keep its heap awake.
const RESTING_DISTANCE = 0.005;
// But one that has gained speed for so long is starting to topple.
const CREEPING_TIME = 0.15;

fn wake(slot: u32) {
    movers[slot].idle = 0.0;
    movers[slot].asleep = 0u;
}

fn is_driven(mover: Mover) -> bool {
    return mover.kind == KINEMATIC && (any(mover.velocity != vec3f()) || any(mover.spin != vec3f()));
}

// Movers that touch sleep and wake as one group. `tallies` marks the groups that must stay awake.
@compute @workgroup_size(GROUP)
fn start_groups(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    atomicStore(&atoms[params.parents + id.x], id.x);
    atomicStore(&atoms[params.tallies + id.x], 0u);
}

@compute @workgroup_size(GROUP)
fn join_groups(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= constraint_count() { return; }
    let both = ends_of(id.x);
    if movers[both.x].kind == DYNAMIC && movers[both.y].kind == DYNAMIC { join(both.x, both.y); }
    if is_driven(movers[both.x]) { movers[both.y].idle = 0.0; }
    if is_driven(movers[both.y]) { movers[both.x].idle = 0.0; }
}

@compute @workgroup_size(GROUP)
fn rouse_groups(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || movers[id.x].kind != DYNAMIC { return; }
    if movers[id.x].idle < SLEEP_TIME { raise_to(params.tallies + root_of(id.x), 1u); }
}

fn note_rest(mover: ptr<function, Mover>, moved: Six, speed: f32, touching: bool) {
    var rest = mover.rest;
    rest = Rest(rest.shift + moved.linear, speed, rest.turn + moved.angular,
                select(0.0, rest.gaining + params.dt, speed > rest.last_speed));
    let strayed = length(rest.shift) + length(rest.turn) * mover.reach > RESTING_DISTANCE;
    if strayed { rest = Rest(vec3f(), speed, vec3f(), rest.gaining); }
    let trembles = !strayed && rest.gaining < CREEPING_TIME;
    // Without weight nothing comes to rest, so a slow drift must go on.
    let rests = select((speed < 1e-6), (speed < SLEEP_SPEED) || trembles, touching);
    mover.idle = select(0.0, mover.idle + params.dt, rests);
    mover.rest = rest;
}
