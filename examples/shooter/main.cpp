// A headless multiplayer shooter: a server, and two clients on a lossy link, of which one joins late.
//   shooter [--json]
// It ends with status 1 if the house stands, something sinks, or a client is out by more than it should be.
#include "measures.h"
#include "must.h"

#include <cstdio>
#include <deque>
#include <string_view>

namespace {

constexpr double work_per_step = 80000;
constexpr std::uint64_t collapse_steps = 300, late_join_step = Game::demolition_step + 180;
/// After the ceasefire it plays on until all that is heavy has slept for a second, or until this step.
constexpr std::uint64_t last_step = 3600, quiet_steps = 60;

struct Figure {
    const char *key, *meaning;
    double value;
};

void print(const std::vector<Figure>& figures, bool json) {
    for (const Figure& figure : figures) {
        const double value = std::min(figure.value, 1e9);
        if (json) std::printf("%s\"%s\": %.6g", &figure == &figures.front() ? "{" : ", ", figure.key, value);
        if (!json) std::printf("%-18s %10.6g  %s\n", figure.key, value, figure.meaning);
    }
    if (json) std::puts("}");
}

bool play(bool json) {
    const Level level;
    Game game(level, {.ground = false,
                      .debris = {.smallest = 0.08},
                      .budget = {.work = work_per_step, .freeze = true, .retire = true, .focus = Level::sites[0]}});
    const double first_height = height_of_house(game, 0);
    // A game would do this behind its loading screen: the houses find their loads, and fall asleep.
    for (const spall::InstanceId house : game.houses) {
        if (!must(game.world.overstressed_bonds(house)).empty()) throw std::runtime_error("a house cannot stand");
    }
    std::deque<Client> clients;
    clients.emplace_back(level, game, 0);

    Timings server, first_client, afterwards;
    std::set<spall::BodyId> sunken;
    std::size_t collapse_bytes = 0;
    std::uint64_t step = 0;
    for (std::uint64_t quiet = 0; quiet < quiet_steps && step < last_step; ++step) {
        if (step == late_join_step) clients.emplace_back(level, game, 1);
        const bool is_timed = step < Game::ceasefire_step;
        const std::size_t bytes_before = clients[0].bytes_sent();
        (is_timed ? server : afterwards).time([&] {
            const std::vector<Announcement> news = game.tick();
            for (Client& client : clients) client.serve(game, news);
        });
        (is_timed ? first_client : afterwards).time([&] { clients[0].follow(step + 1); });
        if (clients.size() > 1) clients[1].follow(step + 1);

        if (step >= Game::demolition_step && step < Game::demolition_step + collapse_steps)
            collapse_bytes += clients[0].bytes_sent() - bytes_before;
        find_sunken(game.world, sunken);
        quiet = is_timed || heavy_bodies_awake(game) > 0 ? 0 : quiet + 1;
    }

    const double error = std::max(worst_error(game, clients[0]), worst_error(game, clients[1]));
    const double kbit_per_s = 8e-3 * double(collapse_bytes) / (collapse_steps * game.world.dt());
    const std::size_t join_bytes =
        std::max(clients[1].join_bytes(), must(spall::Sender::create(game.world)).join_bytes().size());
    const double height_left = height_of_house(game, 0) / first_height;
    print({{"mean_ms", "a step of the server until the ceasefire, on one thread, with its players and packets",
            server.mean_ms()},
           {"worst_ms", "the longest of those", server.worst_ms()},
           {"client_mean_ms", "a step of the first client", first_client.mean_ms()},
           {"client_worst_ms", "the longest of those", first_client.worst_ms()},
           {"fell_through", "bodies whose centre was ever under the terrain", double(sunken.size())},
           {"client_error_m", "the worst corner of a piece over 200 kg, at rest, on either client", error},
           {"kbit_per_s", "to one client in the five seconds of the collapse, with UDP and IP headers", kbit_per_s},
           {"join_bytes", "the larger of the late join, and one at the end", double(join_bytes)},
           {"height_left", "of the demolished house's centre of mass, as a share", height_left},
           {"bodies", "at the end", double(game.world.stats().bodies)},
           {"broken_bonds", "at the end", double(game.world.stats().broken_bonds)},
           {"steps", "until all that is heavy slept", double(step)},
           {"rounds", "fired", double(game.tally.rounds)},
           {"grenades", "thrown", double(game.tally.grenades)},
           {"metres_walked", "by all eight players", game.tally.metres_walked}},
          json);
    return height_left < 0.5 && sunken.empty() && error <= 0.05 && kbit_per_s <= 256 && join_bytes < 100000;
}

} // namespace

int main(int argc, char** argv) {
    const bool json = argc == 2 && std::string_view(argv[1]) == "--json";
    if (argc > 1 && !json) {
        std::fputs("Usage: shooter [--json]\n", stderr);
        return 2;
    }
    try {
        return play(json) ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
