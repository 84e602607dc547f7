#include "vehicle/coachwork.h"

#include "core/elementary.h"
#include "geometry/shape_mesh.h"

namespace spall::soft {
namespace {

constexpr double longest_facet = 0.25, seam_width = 0.008, window_frame = 0.02, cutting_depth = 0.16;
constexpr double arch_clearance = 0.06;
constexpr int wheel_sides = 20;

/// Of a point on a wheel's rim.
Vec3 spoke_at(double side) {
    const double angle = 2 * pi * side / wheel_sides;
    return {0, portable::cos(angle), portable::sin(angle)};
}

/// Where a part that can come off takes its share of the skin.
Bounds share_of(const VehicleModel& model, Index index) {
    const VehicleModel::Part& part = model.parts[index];
    Bounds box = model.bounds_of(part.cluster.points);
    const Vec3 facing = absolute(part.outward);
    for (int axis = 0; axis < 3; ++axis) {
        if (facing[axis] < largest(facing)) continue;
        box.low[axis] -= cutting_depth;
        box.high[axis] += cutting_depth;
    }
    return box;
}

Region window_region(const VehicleDesign::Window& window, double margin) {
    const auto& corners = window.corners;
    const Vec3 normal = normalized(cross(corners[2] - corners[0], corners[3] - corners[1]));
    const double level = dot(normal, corners[0] + corners[1] + corners[2] + corners[3]) / 4;
    Region region{{normal, level + cutting_depth}, {-normal, cutting_depth - level}};
    for (std::size_t i = 0; i < 4; ++i) {
        const Vec3 outward = normalized(cross(corners[(i + 1) % 4] - corners[i], normal));
        region.push_back({outward, dot(outward, corners[i]) + margin});
    }
    return region;
}

class Coachbuilder {
public:
    explicit Coachbuilder(const VehicleModel& model) : model_(model), design_(model.design) {
        if (design_.skin && design_.skin->appearance) appearance_ = *design_.skin->appearance;
        paint_ = add_surface("paint", design_.paint, 0.3F, 0.25F);
        trim_ = add_surface("trim", {0.012F, 0.012F, 0.014F}, 0.8F);
        alloy_ = add_surface("alloy", {0.55F, 0.56F, 0.6F}, 0.35F, 0.6F);
        glass_ = add_surface("glass", {0.01F, 0.02F, 0.025F}, 0.06F);
        appearance_.surfaces[glass_].base_colour[3] = 0.72F;
    }

    void generate() {
        body_ = rounded_outside(model_, 0, 0.8, paint_offset);
        assign(body_, paint_, 0);
        for (const VehicleDesign::Wheel& wheel : design_.wheels) cut_arch(wheel);
        for (std::size_t i = 0; i < design_.windows.size(); ++i) {
            Facets frame = cut_out(body_, window_region(design_.windows[i], window_frame));
            finish(cut_out(frame, window_region(design_.windows[i], 0)), glass_, model_.window_part(i));
            finish(std::move(frame), trim_, 0);
        }
        for (const VehicleDesign::Detail& detail : design_.details) add_detail(detail);
        for (Index part = 1; part < design_.parts.size(); ++part) {
            if (model_.parts[part].in_body) continue;
            if (const auto& colour = design_.parts[part].colour) {
                finish(rounded_outside(model_, part, 0.6, skin_depth),
                       add_surface(design_.parts[part].name, *colour, 0.5F), part);
                continue;
            }
            Facets seam = cut_out(body_, soft::region_of(grown(share_of(model_, part), seam_width)));
            finish(cut_out(seam, soft::region_of(share_of(model_, part))), paint_, part);
            finish(std::move(seam), trim_, 0);
        }
    }

    void fit() {
        for (Facet& facet : fitted_skin(model_)) {
            facet.surface = std::min(facet.surface, paint_);
            (facet.part == 0 ? body_ : done_).push_back(std::move(facet));
        }
        dice(body_, longest_facet);
        for (Index part = 1; part < design_.parts.size(); ++part) {
            if (model_.parts[part].in_body) continue;
            Facets share = cut_out(body_, soft::region_of(share_of(model_, part)));
            Facets lining = share;
            for (Facet& facet : share) facet.part = part;
            append(done_, std::move(share));
            // A model has nothing behind its panels.
            for (Facet& facet : lining) {
                for (Facet::Corner& corner : facet.corners)
                    corner = {corner.position - (corner.normal + model_.parts[part].outward) * skin_depth,
                              corner.normal};
            }
            finish(std::move(lining), trim_, 0);
        }
    }

    std::vector<Skin> skins() {
        append(done_, std::move(body_));
        for (std::size_t i = 0; i < design_.wheels.size(); ++i) {
            if (std::ranges::count(done_, model_.wheel_part(i), &Facet::part) == 0) add_wheel(i);
        }
        Mesh like = design_.skin ? *design_.skin : Mesh{};
        for (Surface& surface : appearance_.surfaces) surface.double_sided = true;
        like.appearance = std::make_shared<const Appearance>(appearance_);
        std::vector<Skin> skins;
        for (Index part = 0; part < model_.parts.size(); ++part) {
            Mesh mesh = mesh_of(done_, part, like);
            if (!mesh.triangles.empty()) skins.push_back({part, std::make_shared<const Mesh>(std::move(mesh))});
        }
        return skins;
    }

private:
    Index add_surface(const std::string& name, Colour colour, float roughness, float metallic = 0) {
        const Surface surface{name, {colour[0], colour[1], colour[2], 1}, metallic, roughness};
        for (Index i = 0; i < appearance_.surfaces.size(); ++i) {
            const Surface& known = appearance_.surfaces[i];
            if (name == "detail" && known.name == name && known.base_colour == surface.base_colour) return i;
        }
        appearance_.surfaces.push_back(surface);
        return static_cast<Index>(appearance_.surfaces.size() - 1);
    }

    static void assign(Facets& facets, Index surface, Index part) {
        for (Facet& facet : facets) {
            facet.surface = surface;
            facet.part = part;
        }
    }

    void finish(Facets facets, Index surface, Index part) {
        assign(facets, surface, part);
        append(done_, std::move(facets));
    }

    /// Sinks the skin around a wheel, and walls the well that this makes.
    void cut_arch(const VehicleDesign::Wheel& wheel) {
        const double side = wheel.position.x < 0 ? -1 : 1, back = wheel.position.x - side * wheel.width;
        Region arch;
        for (int i = 0; i < wheel_sides; ++i)
            arch.push_back({spoke_at(i), dot(spoke_at(i), wheel.position) + wheel.radius + arch_clearance});
        Region well = arch;
        well.push_back({{-side, 0, 0}, -side * back});
        Facets lining;
        for (Facet& facet : cut_out(body_, well)) {
            for (std::size_t i = 0; i < facet.corners.size(); ++i) {
                const Vec3 a = facet.corners[i].position, b = facet.corners[(i + 1) % facet.corners.size()].position;
                const auto holds_edge = [&](const HalfSpace& wall) {
                    return std::min(wall.height(a), wall.height(b)) > -1e-5;
                };
                if (std::ranges::any_of(arch, holds_edge))
                    lining.push_back(facet_of({a, b, {back, b.y, b.z}, {back, a.y, a.z}}, trim_));
            }
            for (Facet::Corner& corner : facet.corners)
                corner = {{back, corner.position.y, corner.position.z}, {side, 0, 0}};
            lining.push_back(std::move(facet));
        }
        finish(std::move(lining), trim_, 0);
    }

    void add_detail(const VehicleDesign::Detail& detail) {
        const Index surface = add_surface("detail", detail.colour, detail.solid ? 0.85F : 0.2F);
        if (!detail.solid) return finish(cut_out(body_, soft::region_of(detail.box)), surface, 0);
        Mesh box = shape_mesh(Box{extent(detail.box)});
        for (Vec3& position : box.positions) position += centre(detail.box);
        box.uvs.clear();
        Facets facets = facets_of(box);
        dice(facets, std::max(longest_facet, largest(extent(detail.box)) / 16));
        finish(std::move(facets), surface, 0);
    }

    /// Turns a profile about the axle. Spokes show that it rolls.
    void add_wheel(std::size_t index) {
        struct Ring {
            double across, radius; ///< As shares of the half width and of the radius.
        };
        constexpr std::array<Ring, 12> profile{{{-0.9, 0},
                                                {-0.85, 0.2},
                                                {-0.7, 0.6},
                                                {-0.95, 0.66},
                                                {-1, 0.88},
                                                {-0.75, 1},
                                                {0.75, 1},
                                                {1, 0.88},
                                                {0.95, 0.66},
                                                {0.7, 0.6},
                                                {0.85, 0.2},
                                                {0.9, 0}}};
        const VehicleDesign::Wheel& wheel = design_.wheels[index];
        for (std::size_t i = 0; i + 1 < profile.size(); ++i) {
            const Ring from = profile[i], to = profile[i + 1];
            const std::size_t from_hub = std::min(i, profile.size() - 2 - i);
            const auto corner = [&](Ring ring, int side) {
                const Vec3 normal = spoke_at(side) * ((to.across - from.across) * wheel.width / 2) +
                                    Vec3{(from.radius - to.radius) * wheel.radius, 0, 0};
                return Facet::Corner{wheel.position + Vec3{ring.across * wheel.width / 2, 0, 0} +
                                         spoke_at(side) * (ring.radius * wheel.radius),
                                     normalized(normal)};
            };
            for (int side = 0; side < wheel_sides; ++side) {
                const bool is_metal = from_hub < 3 && (from_hub != 1 || side % 4 < 2);
                const int next = (side + 1) % wheel_sides;
                done_.push_back({{corner(from, side), corner(from, next), corner(to, next), corner(to, side)},
                                 is_metal ? alloy_ : trim_,
                                 model_.wheel_part(index)});
            }
        }
    }

    const VehicleModel& model_;
    const VehicleDesign& design_;
    Appearance appearance_;
    Index paint_ = 0, trim_ = 0, alloy_ = 0, glass_ = 0;
    Facets body_; ///< What may still be cut.
    Facets done_;
};

} // namespace

std::vector<Skin> make_skins(const VehicleModel& model) {
    Coachbuilder builder(model);
    if (model.design.skin) {
        builder.fit();
    } else {
        builder.generate();
    }
    return builder.skins();
}

} // namespace spall::soft
