#include "solver/link_law.h"

#include <span>

namespace spall {
namespace {

/// The share of its stiffness that a sliding or yielding link may lose; the rest keeps the system well posed.
constexpr double most_softening = 0.9999;

Vec6 product(const Vec6& a, const Vec6& b) {
    return {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3], a[4] * b[4], a[5] * b[5]};
}

Block diagonal_block(const Vec6& diagonal) {
    Block block{};
    for (std::size_t i = 0; i < 6; ++i) block[i][i] = diagonal[i];
    return block;
}

struct Yielding {
    Vec6 secant; ///< Load over strain.
    Vec6 weight; ///< The yield surface is the sum of weight * load² = 1.
    bool yields = false;
};

/// Finds the point of the yield ellipsoid that is nearest, in energy, to the elastic load.
Yielding yield_to(const BondLaw& law, const Vec6& strain) {
    Yielding result{law.stiffness, {}};
    for (std::size_t i = 0; i < 6; ++i) result.weight[i] = 1 / square(law.capacity[i]);
    double flow = 0;
    for (int iteration = 0; iteration < 30; ++iteration) {
        double size = 0, slope = 0;
        for (std::size_t i = 0; i < 6; ++i) {
            const double share = result.weight[i] * square(result.secant[i] * strain[i]);
            size += share;
            slope += share * result.weight[i] * result.secant[i];
        }
        if (size < 1 + 1e-9) break;
        result.yields = true;
        flow += (std::sqrt(size) - 1) * size / slope;
        for (std::size_t i = 0; i < 6; ++i)
            result.secant[i] = law.stiffness[i] / (1 + flow * law.stiffness[i] * result.weight[i]);
    }
    return result;
}

Block plastic_stiffness(const Link& link, const Vec6& strain) {
    const Yielding yielding = yield_to(*link.law, strain);
    Block stiffness = diagonal_block(yielding.secant);
    if (!yielding.yields) return stiffness;
    const Vec6 normal = product(yielding.weight, product(yielding.secant, strain));
    const Vec6 softened = product(yielding.secant, normal);
    add_outer(stiffness, softened, -std::clamp(dot(normal, link.load), 0.0, most_softening) / dot(normal, softened));
    return stiffness;
}

double free_pressure(const Bearing& bearing, const Bearing::Point& point, const Vec6& strain) {
    return point.preload - bearing.stiffness * (strain[0] + strain[4] * point.z - strain[5] * point.y);
}

struct Grip {
    double y, z;
    double share; ///< Of the sticking force that friction can supply.
};

Grip grip_at(const Bearing& bearing, const Bearing::Point& point, const Vec6& strain) {
    if (point.limit == 0) return {0, 0, 0};
    const double y = point.pregrip[0] + bearing.shear_stiffness * (strain[1] - strain[3] * point.z);
    const double z = point.pregrip[1] + bearing.shear_stiffness * (strain[2] + strain[3] * point.y);
    const double size = y * y + z * z;
    const double share = size > square(point.limit) ? point.limit / std::sqrt(size) : 1;
    return {y * share, z * share, share};
}

Vec6 bearing_load(const Bearing& bearing, const Vec6& strain) {
    Vec6 load{};
    for (const Bearing::Point& point : std::span(bearing.points).first(bearing.count)) {
        const double pull = -std::max(0.0, free_pressure(bearing, point, strain));
        const Grip grip = grip_at(bearing, point, strain);
        add_scaled(load, {pull, grip.y, grip.z, grip.z * point.y - grip.y * point.z, pull * point.z, -pull * point.y},
                   1);
    }
    return load;
}

Block bearing_stiffness(const Bearing& bearing, const Vec6& strain) {
    Block stiffness{};
    for (const Bearing::Point& point : std::span(bearing.points).first(bearing.count)) {
        if (free_pressure(bearing, point, strain) >= 0)
            add_outer(stiffness, {1, 0, 0, 0, point.z, -point.y}, bearing.stiffness);
        const Grip grip = grip_at(bearing, point, strain);
        if (grip.share == 0) continue;
        const double secant = bearing.shear_stiffness * grip.share;
        add_outer(stiffness, {0, 1, 0, -point.z, 0, 0}, secant);
        add_outer(stiffness, {0, 0, 1, point.y, 0, 0}, secant);
        if (grip.share == 1) continue;
        const double y = grip.y / point.limit, z = grip.z / point.limit;
        const double steadiness =
            std::clamp((y * point.grip[0] + z * point.grip[1]) / point.limit, 0.0, most_softening);
        add_outer(stiffness, {0, y, z, z * point.y - y * point.z, 0, 0}, -secant * steadiness);
    }
    return stiffness;
}

std::span<const JointRow> rows_of(const Network& network, const Link& link) {
    const JointRows& joint = network.joints[link.detail];
    return std::span(joint.rows).first(joint.count);
}

double free_load(const JointRow& row, const Vec6& strain) {
    return row.preload + row.stiffness * strain[row.component];
}

} // namespace

Vec6 link_load(const Network& network, const Link& link, const Vec6& strain) {
    Vec6 load{};
    switch (link.kind) {
    case LinkKind::elastic: return product(link.law->stiffness, strain);
    case LinkKind::plastic: return product(yield_to(*link.law, strain).secant, strain);
    case LinkKind::crack:
    case LinkKind::contact: return bearing_load(network.bearings[link.detail], strain);
    case LinkKind::joint:
        for (const JointRow& row : rows_of(network, link))
            load[row.component] += std::clamp(free_load(row, strain), row.low, row.high);
        break;
    case LinkKind::severed: break;
    }
    return load;
}

Block link_stiffness(const Network& network, const Link& link, const Vec6& strain) {
    Vec6 diagonal{};
    switch (link.kind) {
    case LinkKind::elastic: return diagonal_block(link.law->stiffness);
    case LinkKind::plastic: return plastic_stiffness(link, strain);
    case LinkKind::crack:
    case LinkKind::contact: return bearing_stiffness(network.bearings[link.detail], strain);
    case LinkKind::joint:
        for (const JointRow& row : rows_of(network, link)) {
            const double load = free_load(row, strain);
            if (load >= row.low && load <= row.high) diagonal[row.component] += row.stiffness;
        }
        break;
    case LinkKind::severed: break;
    }
    return diagonal_block(diagonal);
}

void accept_strain(Network& network, Link& link, const Vec6& strain) {
    if (link.kind == LinkKind::crack || link.kind == LinkKind::contact) {
        Bearing& bearing = network.bearings[link.detail];
        for (Bearing::Point& point : std::span(bearing.points).first(bearing.count)) {
            point.pressure = std::max(0.0, free_pressure(bearing, point, strain));
            point.limit = bearing.friction * point.pressure;
            const Grip grip = grip_at(bearing, point, strain);
            point.grip = {grip.y, grip.z};
        }
    }
    link.load = link_load(network, link, strain);
}

void crack(Network& network, Link& link) {
    const BondLaw& law = *link.law;
    link.kind = LinkKind::crack;
    link.detail = static_cast<std::uint32_t>(network.bearings.size());
    Bearing& bearing = network.bearings.emplace_back();
    bearing.count = 4;
    bearing.stiffness = law.stiffness[0] / 4;
    bearing.shear_stiffness = law.stiffness[1] / 4;
    bearing.friction = law.friction;
    for (std::size_t corner = 0; corner < 4; ++corner) {
        Bearing::Point& point = bearing.points[corner];
        point.y = corner % 2 == 0 ? law.half_y : -law.half_y;
        point.z = corner < 2 ? law.half_z : -law.half_z;
        point.limit =
            law.friction * std::max(0.0, (link.load[5] / point.y - link.load[4] / point.z - link.load[0]) / 4);
        point.grip = {link.load[1] / 4, link.load[2] / 4};
    }
}

Vec6 lasting_strain(const Network& network, const Link& link, const Vec6& strain) {
    Vec6 lasting{};
    if (link.kind == LinkKind::crack) {
        const double stiffness = 4 * network.bearings[link.detail].shear_stiffness;
        lasting[1] = strain[1] - link.load[1] / stiffness;
        lasting[2] = strain[2] - link.load[2] / stiffness;
        lasting[3] = strain[3] - link.load[3] / (stiffness * (square(link.law->half_y) + square(link.law->half_z)));
    } else if (link.kind == LinkKind::plastic && yield_to(*link.law, strain).yields) {
        for (std::size_t i = 0; i < 6; ++i) lasting[i] = strain[i] - link.load[i] / link.law->stiffness[i];
    }
    return lasting;
}

} // namespace spall
