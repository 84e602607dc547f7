// Checks a recipe, plans its storeys, and builds them from the ground up.
#include "asset/checks.h"
#include "buildings/generator/draft.h"
#include "core/algebra.h"
#include "core/text.h"

namespace spall {
namespace {

using namespace plan;

constexpr double narrowest_footprint = 2, widest_footprint = 150, largest_floor_area = 60'000;
constexpr std::size_t most_corners = 64;
constexpr int most_storeys = 60, planning_attempts = 24;
constexpr double tallest_ordinary_wall = 24;
constexpr Span foundation_height{-0.4, 0.2};

Result<Polygon> footprint_of(const BuildingRecipe& recipe) {
    if (recipe.footprint.empty()) {
        SPALL_TRY(check_range("width", recipe.width, narrowest_footprint, widest_footprint));
        SPALL_TRY(check_range("depth", recipe.depth, narrowest_footprint, widest_footprint));
        return Frame{{}, {1, 0, 0}, {0, 0, 1}}.rectangle(centred(0, recipe.width), centred(0, recipe.depth));
    }
    if (recipe.footprint.size() > most_corners + 1) {
        return Error{
            concat("the footprint has ", recipe.footprint.size(), " corners, and the limit is ", most_corners)};
    }
    Polygon outline;
    Bounds bounds;
    for (const auto& [x, z] : recipe.footprint) {
        if (!(std::abs(x) <= 400 && std::abs(z) <= 400)) {
            return Error{
                concat("the footprint's corner (", x, ", ", z, ") is not within 400 m of the building's origin")};
        }
        bounds = merged(bounds, outline.emplace_back(Vec3{x, 0, z}));
    }
    outline = simplified(std::move(outline));
    if (const auto edges = self_crossing(outline)) {
        const Vec3 a = outline[edges->first], b = outline[edges->second];
        return Error{concat("the footprint crosses itself: its edges from (", a.x, ", ", a.z, ") and from (", b.x, ", ",
                            b.z, ") meet")};
    }
    if (std::abs(area(outline)) < tolerance) return Error{"the footprint needs three corners that are not in line"};
    for (const double size : {extent(bounds).x, extent(bounds).z})
        SPALL_TRY(check_range("the size of the footprint", size, narrowest_footprint, widest_footprint));
    if (area(outline) < 0) std::ranges::reverse(outline);
    return outline;
}

Status check_sizes(const BuildingRecipe& recipe, const Polygon& footprint) {
    return first_failure({check_range("storeys", recipe.storeys, 1, most_storeys),
                          check_range("storey_height", recipe.storey_height, 2.3, 6),
                          check_range("max_lateral_steps", recipe.max_lateral_steps, 1, 100),
                          check_range("the floor area of all storeys, in square metres,",
                                      area(footprint) * recipe.storeys, 0, largest_floor_area)});
}

std::vector<BuildingMaterial> palette(const BuildingRecipe& recipe, Random& random) {
    const auto pick = [&](std::initializer_list<Colour> colours) {
        return colours.begin()[random.below(static_cast<std::uint32_t>(colours.size()))];
    };
    const auto coloured = [](Material physical, MaterialKind kind, Colour colour) {
        physical.kind = kind;
        BuildingMaterial material = building_material(physical);
        material.colour = colour;
        return material;
    };
    // Partitions are blockwork, about as strong as brick and half as heavy.
    Material blockwork = materials::brick;
    blockwork.density = 900;
    blockwork.youngs_modulus = 3e9;

    std::vector<BuildingMaterial> all(finish_count);
    all[masonry] = recipe.walls;
    all[slab] = recipe.floors;
    all[roof_deck] = recipe.roof_deck;
    all[foundation] = building_material(materials::concrete);
    all[plaster] = coloured(blockwork, MaterialKind::mortar, {0.8F, 0.76F, 0.67F});
    const Material& walling = recipe.walls.physical;
    const bool is_laid = walling.kind == MaterialKind::brick || walling.kind == MaterialKind::stone;
    if (is_laid && walling.tensile_strength < unlimited && !recipe.walls.mortar) {
        // A tall building is laid with stiffer joints, or it would buckle under its own weight.
        Material& mortar = all[masonry].mortar.emplace(recipe.mortar);
        const double stiffer =
            mortar.youngs_modulus * square(recipe.storeys * recipe.storey_height / tallest_ordinary_wall);
        mortar.youngs_modulus = std::max(mortar.youngs_modulus, std::min(stiffer, walling.youngs_modulus));
    }
    all[plaster].mortar = recipe.mortar;
    all[wallpaper] =
        coloured(blockwork, MaterialKind::mortar,
                 pick({{0.42F, 0.56F, 0.47F}, {0.45F, 0.56F, 0.68F}, {0.78F, 0.6F, 0.32F}, {0.72F, 0.48F, 0.42F}}));
    all[floorboards] = coloured(materials::wood, MaterialKind::wood, {0.45F, 0.28F, 0.13F});
    all[roof_tiles] = coloured(materials::brick, MaterialKind::tile,
                               pick({{0.4F, 0.12F, 0.06F}, {0.1F, 0.11F, 0.13F}, {0.24F, 0.1F, 0.06F}}));
    all[glazing] = building_material(materials::glass);
    all[trim] = coloured(materials::wood, MaterialKind::ceramic, {0.85F, 0.84F, 0.8F});
    all[timber] = coloured(materials::wood, MaterialKind::wood, {0.24F, 0.12F, 0.05F});
    all[upholstery] = coloured(materials::wood, MaterialKind::mortar,
                               pick({{0.4F, 0.06F, 0.05F}, {0.07F, 0.16F, 0.34F}, {0.09F, 0.24F, 0.13F}}));
    all[linen] = coloured(materials::wood, MaterialKind::mortar, {0.85F, 0.84F, 0.8F});
    return all;
}

struct Plans {
    Shell shell;
    std::vector<Storey> storeys;
};

Result<Plans> plan_building(const BuildingRecipe& recipe, const Polygon& footprint, int attempt, Random& random) {
    SPALL_TRY_ASSIGN(Shell shell,
                     plan_shell(footprint, recipe.storeys > 8 ? 0.4 : 0.3, recipe.storeys > 1, attempt, random));
    if (recipe.frame) place_columns(shell);
    Plans plans{std::move(shell), {}};
    for (int number = 0; number < recipe.storeys; ++number) {
        SPALL_TRY_ASSIGN(Storey storey, plan_storey(plans.shell, number == 0, random));
        plans.storeys.push_back(std::move(storey));
    }
    return plans;
}

double floor_level(const BuildingRecipe& recipe, int storey) {
    return foundation_height.high + recipe.storey_height * storey;
}

std::vector<Room> list_rooms(const BuildingRecipe& recipe, std::span<const Storey> storeys) {
    std::vector<Room> rooms;
    std::optional<std::uint32_t> stairs_below;
    for (int number = 0; number < recipe.storeys; ++number) {
        const auto first = static_cast<std::uint32_t>(rooms.size());
        for (const PlannedRoom& planned : storeys[static_cast<std::size_t>(number)].rooms) {
            const auto index = static_cast<std::uint32_t>(rooms.size());
            Room& room = rooms.emplace_back(Room{number, planned.outline, planned.neighbours, planned.entrance});
            for (Vec3& point : room.outline) point.y = floor_level(recipe, number);
            for (std::uint32_t& neighbour : room.neighbours) neighbour += first;
            if (!planned.stairs) continue;
            if (stairs_below) {
                room.neighbours.push_back(*stairs_below);
                rooms[*stairs_below].neighbours.push_back(index);
            }
            stairs_below = index;
        }
    }
    return rooms;
}

BuildingDef build(const BuildingRecipe& recipe, const Plans& plans) {
    // Each stage has its own random numbers, so that furniture or a roof can change and leave the rest alone.
    Random colours(hash_combine(recipe.seed, 4)), furniture(hash_combine(recipe.seed, 2)),
        roof(hash_combine(recipe.seed, 3));
    Draft draft({.materials = palette(recipe, colours),
                 .max_lateral_steps = recipe.max_lateral_steps,
                 .rooms = list_rooms(recipe, plans.storeys),
                 .piece_size = recipe.piece_size});
    const Shell& shell = plans.shell;
    build_foundations(shell, foundation_height, draft);
    for (int number = 0; number < recipe.storeys; ++number) {
        const Storey& storey = plans.storeys[static_cast<std::size_t>(number)];
        const StoreySite site{concat("storey", number), {floor_level(recipe, number), floor_level(recipe, number + 1)}};
        const Stairwell* stairs = number + 1 < recipe.storeys ? &*shell.stairs : nullptr;
        draft.begin_level();
        build_walls(shell, storey, site, draft);
        if (stairs) build_stairs(*stairs, site, draft);
        if (recipe.furniture) build_furniture(storey, site, number == 0, furniture, draft);

        BuildingPart ceiling{.key = stairs ? concat("storey", number + 1, "/floor") : "roof/slab",
                             .material = slab,
                             .facings = {{{0, -1, 0}, plaster}}};
        if (stairs || recipe.roof != RoofType::flat) ceiling.facings.push_back({{0, 1, 0}, floorboards});
        build_slab(shell, stairs, ceiling, site.height.high, draft);
    }
    draft.begin_level();
    build_roof(shell, recipe.roof, floor_level(recipe, recipe.storeys), roof, draft);
    return draft.finish();
}

} // namespace

Result<BuildingDef> generate_building(const BuildingRecipe& recipe) {
    SPALL_TRY_ASSIGN(const Polygon footprint, footprint_of(recipe));
    SPALL_TRY(check_sizes(recipe, footprint));

    Random random(recipe.seed);
    for (int attempt = 0;; ++attempt) {
        const Result<Plans> plans = plan_building(recipe, footprint, attempt, random);
        if (plans) return build(recipe, *plans);
        if (attempt == planning_attempts) return plans.error();
    }
}

} // namespace spall
