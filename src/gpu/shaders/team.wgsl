// A team is the workgroup of TEAM threads that works on one island. Its sums have a fixed order.

const FOLD = 4u + TEAM / 32u;

var<private> thread_in_team: u32;
var<workgroup> team_values: array<vec4f, TEAM>;
var<workgroup> team_partials: array<vec4f, FOLD>;
var<workgroup> team_word: u32;

fn team_sync() {
    storageBarrier();
    workgroupBarrier();
}

// The first thread's value, in a form that may decide whether a barrier is reached.
fn agreed(value: u32) -> u32 {
    if thread_in_team == 0u { team_word = value; }
    return workgroupUniformLoad(&team_word);
}

fn agreed_that(condition: bool) -> bool { return agreed(u32(condition)) != 0u; }

fn team_reduce(value: vec4f, least: bool) -> vec4f {
    team_values[thread_in_team] = value;
    team_sync();
    if thread_in_team < FOLD {
        var partial = value;
        for (var i = thread_in_team + FOLD; i < TEAM; i += FOLD) {
            partial = select(partial + team_values[i], min(partial, team_values[i]), least);
        }
        team_partials[thread_in_team] = partial;
    }
    workgroupBarrier();
    var total = team_partials[0];
    for (var i = 1u; i < FOLD; i++) { total = select(total + team_partials[i], min(total, team_partials[i]), least); }
    return total;
}

fn team_sum(value: vec4f) -> vec4f { return team_reduce(value, false); }

fn team_least(value: vec4f) -> vec4f { return team_reduce(value, true); }

fn team_sum3(value: vec3f) -> vec3f { return team_sum(vec4f(value, 0.0)).xyz; }

struct Team { root: u32, first: u32, count: u32 }

fn team_for(root: u32) -> Team {
    return Team(root, agreed(islands[root].first), agreed(islands[root].count));
}

// The root of this workgroup's island, or NONE.
fn listed_island(group: vec3u, thread: u32) -> u32 {
    thread_in_team = thread;
    let index = group.x + group.y * ROW;
    return agreed(select(NONE, nodes[index].listed, index < counter(ISLAND_COUNT)));
}

fn member(team: Team, index: u32) -> u32 { return nodes[team.first + index].member; }

// Roughly how many turns of its loops a thread takes to visit each of its pieces and their bonds twice. A dispatch
// stays within a budget of these, since some drivers cut long loops short and others reset the card.
fn team_work(pieces: u32) -> u32 { return 48u * ((pieces + TEAM - 1u) / TEAM) + 100u; }
