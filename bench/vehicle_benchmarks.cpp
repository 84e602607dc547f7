// Sedans on one core: driving apart, and then all in one pile-up.
#include "core/text.h"
#include "registry.h"

#include <spall/scene.h>
#include <spall/vehicle.h>

namespace spall::bench {
namespace {

constexpr int usual_cars = 16, substeps_per_second = 1920;

/// In `pile_up`, two rows of cars meet head on at 100 km/h between them.
Result<Row> run_cars(const Options& options, const std::shared_ptr<const VehicleModel>& model, bool pile_up) {
    Result<World> world = World::create({.sleep = false, .threads = options.threads});
    if (!world) return world.error();
    const int count = options.size > 0 ? options.size : usual_cars;
    for (int i = 0; i < count; ++i) {
        const double side = i % 2 == 0 ? 1 : -1;
        const int lane = i / 2;
        const auto car = world->add_vehicle(
            {.model = model,
             .position = pile_up ? Vec3{2.4 * lane + 0.3 * side, 0, -5 * side} : Vec3{40.0 * i, 0, 0},
             .rotation = rotation_about({0, 1, 0}, side > 0 ? 0 : pi),
             .velocity = {0, 0, 14 * side}});
        if (!car) return car.error();
        if (const Status driven = world->drive(*car, {.throttle = pile_up ? 0 : 0.2, .steering = pile_up ? 0 : 0.1});
            !driven)
            return driven.error();
    }
    Row row{.benchmark = pile_up ? "cars pile-up" : "cars driving", .pieces = static_cast<std::size_t>(count)};
    Status status;
    for (int step = 0; step < (options.steps > 0 ? options.steps : 180) && status; ++step)
        time_run(row, [&] { status = world->step(); });
    if (!status) return status.error();

    double links = 0, crush = 0;
    for (const VehicleId car : world->vehicles()) {
        links += static_cast<double>(world->state(car)->links);
        crush += world->state(car)->crush / count;
    }
    const double speed = world->dt() * 1000 / (options.threads == 1 ? row.cpu_ms : row.mean_ms);
    const double updates = links * substeps_per_second * speed;
    row.passed = (crush > 0) == pile_up;
    row.quality = concat(links / count, " links each, ", std::round(updates / 1e6), " million link updates/s, ",
                         std::floor(count * speed), " cars in real time, mean crush ", std::round(100 * crush), " cm");
    row.figures = {{"link_updates_per_second", updates}, {"cars_in_real_time", count * speed}};
    return row;
}

Result<std::vector<Row>> run_vehicles(const Options& options) {
    const auto design = built_in_vehicle("sedan");
    const auto model = design ? make_vehicle_model(*design) : design.error();
    if (!model) return model.error();
    std::vector<Row> rows;
    for (const bool pile_up : {false, true}) {
        Result<Row> row = run_cars(options, *model, pile_up);
        if (!row) return row.error();
        rows.push_back(*std::move(row));
    }
    return rows;
}

const Registration cars({"cars", run_vehicles});

} // namespace
} // namespace spall::bench
