// Furnishes rooms, and keeps the ways between their doors clear.
#include "buildings/generator/draft.h"

namespace spall::plan {
namespace {

/// A box: along the wall from the item's middle, up from the floor, and out from the wall.
struct Block {
    Span along, up, out;
    Finish finish = timber;
};

struct Item {
    const char* name;
    std::vector<Block> blocks;
};

void add_legs(Item& item, Span along, Span out, double height) {
    for (const double u : {along.low + 0.04, along.high - 0.04}) {
        for (const double v : {out.low + 0.04, out.high - 0.04}) {
            item.blocks.push_back({centred(u, 0.06), {0, height}, centred(v, 0.06)});
        }
    }
}

Item table(const char* name, double width, double depth, double height) {
    Item item{name, {{centred(0, width), {height - 0.05, height}, {0, depth}}}};
    add_legs(item, centred(0, width), {0, depth}, height - 0.05);
    return item;
}

Item chair() {
    Item item = table("chair", 0.44, 0.44, 0.46);
    item.blocks.push_back({centred(0, 0.44), {0.46, 0.92}, {0, 0.05}});
    return item;
}

Item bed(double width) {
    return {"bed",
            {{centred(0, width), {0, 0.95}, {0, 0.06}},
             {centred(0, width), {0, 0.3}, {0.06, 2}},
             {centred(0, width - 0.04), {0.3, 0.48}, {0.06, 0.65}, linen},
             {centred(0, width - 0.2), {0.48, 0.58}, {0.12, 0.48}, linen},
             {centred(0, width), {0.3, 0.52}, {0.65, 2}, upholstery}}};
}

Item sofa(const char* name, double width) {
    const double inner = width / 2 - 0.18;
    return {name,
            {{{-inner, inner}, {0, 0.44}, {0.2, 0.85}, upholstery},
             {{-inner, inner}, {0, 0.85}, {0, 0.2}, upholstery},
             {{-width / 2, -inner}, {0, 0.62}, {0, 0.85}, upholstery},
             {{inner, width / 2}, {0, 0.62}, {0, 0.85}, upholstery}}};
}

Item cupboard(const char* name, double width, double height, Finish finish) {
    return {name,
            {{centred(0, width - 0.04), {0, height - 0.04}, {0, 0.53}, finish},
             {{-width / 2 + 0.05, -0.015}, {0.1, height - 0.1}, {0.53, 0.56}, finish},
             {{0.015, width / 2 - 0.05}, {0.1, height - 0.1}, {0.53, 0.56}, finish},
             {centred(0, width), {height - 0.04, height}, {0, 0.58}}}};
}

Item bookcase() {
    Item item{"bookcase", {{{-0.5, -0.46}, {0, 1.85}, {0, 0.32}}, {{0.46, 0.5}, {0, 1.85}, {0, 0.32}}}};
    for (const double shelf : {0.0, 0.6, 1.2, 1.81})
        item.blocks.push_back({{-0.46, 0.46}, {shelf, shelf + 0.04}, {0, 0.32}});
    item.blocks.push_back({{-0.46, 0.2}, {0.64, 0.92}, {0.02, 0.24}, upholstery});
    item.blocks.push_back({{-0.1, 0.46}, {1.24, 1.5}, {0.02, 0.24}, linen});
    return item;
}

std::vector<Item> furnishings(bool ground_floor, std::size_t room) {
    if (ground_floor ? room % 2 == 0 : room % 4 == 3) {
        return {sofa("sofa", 1.9), bookcase(), sofa("armchair", 0.9), table("table", 0.9, 0.55, 0.45)};
    }
    if (ground_floor) return {cupboard("counter", 1.6, 0.9, trim), table("table", 1.3, 0.8, 0.76), chair(), chair()};
    if (room % 4 == 1) return {bed(0.95), table("desk", 1.2, 0.6, 0.76), chair(), bookcase()};
    return {bed(1.5), cupboard("wardrobe", 1.1, 1.9, timber), cupboard("chest", 0.8, 0.8, timber)};
}

/// Tries places along the room's walls, and adds the one that it takes to `taken`.
void place_item(const Item& item, const PlannedRoom& room, const StoreySite& site, std::vector<Polygon>& taken,
                Random& random, Draft& draft) {
    const auto furthest = [&](Span Block::* span) {
        return range_of(item.blocks, [&](const Block& block) { return (block.*span).high; }).second;
    };
    const double half_width = furthest(&Block::along), depth = furthest(&Block::out), height = furthest(&Block::up);
    for (int tries = 0; tries < 16; ++tries) {
        const std::size_t side = random.below(static_cast<std::uint32_t>(room.outline.size()));
        const Span run = Span{0, length(edge(room.outline, side))}.grown(-half_width - 0.05);
        Frame frame = edge_frame(room.outline, side);
        frame.origin = frame.at(run.low + run.length() * std::clamp(random.uniform(-0.2, 1.2), 0.0, 1.0), 0.05);
        const Polygon outline = frame.rectangle({-half_width, half_width}, {0, depth});
        if (!std::ranges::all_of(outline, [&](Vec3 point) { return contains(room.outline, point, 0.04); })) continue;
        if (overlaps_any(outline, taken) || (height > 1 && overlaps_any(outline, room.below_windows))) continue;

        BuildingPart part{.key = site.prefix + "/furniture/" + item.name, .material = timber};
        for (const Block& block : item.blocks) {
            const Span up{site.height.low + block.up.low, site.height.low + block.up.high};
            part.pieces.push_back({prism(frame.rectangle(block.along, block.out), up), block.finish});
        }
        draft.add(std::move(part), {outline, {site.height.low, site.height.low + height}, Duty::standing});
        taken.push_back(frame.rectangle({-half_width - 0.08, half_width + 0.08}, {0, depth + 0.15}));
        return;
    }
}

} // namespace

void build_furniture(const Storey& storey, const StoreySite& site, bool ground_floor, Random& random, Draft& draft) {
    std::size_t furnished = 0;
    for (const PlannedRoom& room : storey.rooms) {
        std::vector<Polygon> taken = room.walkways;
        for (const Item& item :
             room.stairs ? std::vector{bookcase(), chair()} : furnishings(ground_floor, furnished++)) {
            place_item(item, room, site, taken, random, draft);
        }
    }
}

} // namespace spall::plan
