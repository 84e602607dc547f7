#include "player/selection.h"

#include "asset/checks.h"
#include "core/algebra.h"
#include "geometry/shape_mesh.h"
#include "player/player_state.h"
#include "player/precutting.h"
#include "text/limits.h"
#include "text/words.h"

#include <spall/builder.h>

#include <charconv>

namespace spall {

std::optional<std::string_view> path_within(std::string_view owner, std::string_view path) {
    if (owner.empty() || !path.starts_with(owner)) return {};
    if (path.size() == owner.size()) return std::string_view{};
    if (path[owner.size()] != '/' || path.size() == owner.size() + 1) return {};
    return path.substr(owner.size() + 1);
}

std::vector<std::uint32_t> pieces_called(const Scene::Instance& instance, std::string_view path) {
    const auto rest = path_within(instance.name, path);
    const auto count = static_cast<std::uint32_t>(instance.asset->pieces.size());
    if (!rest || rest->empty()) return tabulated(rest ? count : 0);
    std::vector<std::uint32_t> pieces = pieces_named(*instance.asset, *rest);
    std::uint32_t number = count;
    std::from_chars(rest->data(), rest->data() + rest->size(), number);
    if (number < count && concat(number) == *rest) pieces.push_back(number);
    sort_unique(pieces);
    return pieces;
}

std::vector<std::uint32_t> parts_called(std::string_view name, const Building& building, std::string_view path) {
    const auto rest = path_within(name, path);
    const std::vector<BuildingPart>& parts = building.def().parts;
    return filtered(tabulated(static_cast<std::uint32_t>(rest ? parts.size() : 0)),
                    [&](std::uint32_t part) { return rest->empty() || path_within(*rest, parts[part].key); });
}

std::optional<std::vector<BodyId>> bodies_called(const PlayerState& state, std::string_view path) {
    std::optional<std::vector<BodyId>> found;
    if (const NamedItem* item = state.find(path); item != nullptr && item->ids.body) found.emplace(1, item->ids.body);
    for (std::size_t i = 0; !found && i < state.instances.size(); ++i) {
        const std::vector<std::uint32_t> pieces = pieces_called(state.scene.instances[i], path);
        if (pieces.empty()) continue;
        found.emplace();
        const auto all = state.world.bodies(state.instances[i]);
        for (const std::uint32_t piece : pieces) {
            if (all && piece < all->size()) found->push_back((*all)[piece]);
        }
    }
    if (!found) found = state.town.bodies_called(path);
    if (found) std::erase_if(*found, [&](BodyId body) { return !state.world.contains(body); });
    return found;
}

std::vector<BodyId> shards_called(const PlayerState& state, std::string_view name) {
    const NamedItem* item = state.find(name);
    const auto found = state.destructibles.find(item != nullptr ? item->ids.body : BodyId{});
    return found != state.destructibles.end() ? shards_of(state.world, found->second) : std::vector<BodyId>{};
}

Vec3 centre_of_mass(const World& world, BodyId body) {
    const BodyState state = value_of(world.state(body));
    return Pose{state.position, state.rotation} * value_of(world.info(body)).mass.centre;
}

std::uint64_t first_step_at(double time, double dt) {
    // The allowance keeps a time of a whole number of steps from rounding up.
    return 1 + static_cast<std::uint64_t>(std::max(0.0, std::ceil(time / dt - 1e-6)));
}

Selector::Selector(const Selection& selection, double time, double duration, double dt) : of_(selection.of) {
    require(check_range("dt", dt, 1e-7, 1));
    const double longest = double(input_limits::steps - 1) * dt;
    require(first_failure({check_range("time", time, 0, longest),
                           check_range("duration", duration, 0, selection.to ? longest : unlimited)}));
    step_ = first_step_at(time, dt);
    steps_ = std::max<std::uint64_t>(1, first_step_at(std::min(duration, longest), dt) - 1);
    if (selection.to && !selection.in) refuse("only a region can travel");
    if (!selection.in) return;
    region_ = value_of(ConvexRegion::create(*selection.in), "the region");
    outline_ = std::visit([](const auto& shape) { return shape_mesh(shape).positions; }, selection.in->shape);
    for (Vec3& point : outline_) point = normalized(selection.in->pose.rotation) * point;
    start_ = selection.in->pose.position;
    require(check_vector("to", selection.to.value_or(start_), limits::coordinate));
    travel_ = selection.to.value_or(start_) - start_;
}

Scene::Event Selector::event(std::function<Status(ScenePlayer&)> act) const {
    const auto act_or_fail = [act = std::move(act)](ScenePlayer& player) {
        return guarded<Status>([&] { return act(player); });
    };
    return {.step = step_, .act = act_or_fail, .steps = steps_};
}

double Selector::share(const PlayerState& state, int later) const {
    return (double(state.acted_steps) + later) / double(steps_);
}

bool Selector::passes(Vec3 point, double from, double to) const {
    return !region_ || region_->meets(point - travel_ * from, point - travel_ * to);
}

std::vector<BodyId> Selector::destructibles(const PlayerState& state, double from, double to) const {
    const NamedItem* named = state.find(of_);
    std::vector<BodyId> found;
    for (const auto& [body, seed] : state.destructibles) {
        if (state.world.contains(body) && (of_.empty() || (named != nullptr && named->ids.body == body)))
            found.push_back(body);
    }
    if (found.empty() || !region_) return found;
    Hull swept{outline_};
    for (const Vec3 point : outline_) swept.points.push_back(point + travel_ * (to - from));
    const std::vector<BodyId> met = value_of(state.world.overlap(swept, {position_at(from)}));
    return filtered(found, [&](BodyId body) { return std::ranges::count(met, body) > 0; });
}

bool Selector::encloses(const World& world, BodyId body, double from, double to) const {
    const BodyState state = value_of(world.state(body));
    return std::ranges::all_of(shape_mesh(*world.info(body)->shape).positions, [&](Vec3 point) {
        return passes(Pose{state.position, state.rotation} * point, from, to);
    });
}

std::vector<BodyId> Selector::bodies(PlayerState& state, double from, double to) const {
    World& world = state.world;
    if (!of_.empty()) {
        require(state.town.show_called(world, of_));
    } else if (region_) {
        const double reach = (length(extent(region_->bounds())) + length(travel_) * (to - from)) / 2;
        require(state.town.show_around(world, centre(region_->bounds()) + travel_ * ((from + to) / 2), reach));
    }
    auto named = of_.empty() ? world.bodies() : bodies_called(state, of_);
    if (!named) refuse("the scene has no bodies called ", in_quotes(of_));
    if (named->empty()) named = shards_called(state, of_);
    std::erase_if(*named, [&](BodyId body) {
        // A plane or a terrain has no centre to be found by.
        const Shape& shape = *world.info(body)->shape;
        const bool is_scenery = std::holds_alternative<Plane>(shape) || std::holds_alternative<TriangleMesh>(shape);
        return (is_scenery && of_.empty()) || (region_ && !passes(centre_of_mass(world, body), from, to));
    });
    std::ranges::sort(*named);
    return *std::move(named);
}

} // namespace spall
