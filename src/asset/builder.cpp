#include <spall/builder.h>

#include "asset/asset_edits.h"
#include "asset/checks.h"
#include "asset/shared_patch.h"
#include "collision/column_grid.h"
#include "core/text.h"

#include <map>
#include <unordered_set>
#include <utility>

namespace spall {
namespace {

constexpr int max_segments = 100000;

Result<Quat> span_rotation(Vec3 from, Vec3 to, const CrossSection& section) {
    SPALL_TRY(first_failure({check_vector("from", from, limits::coordinate), check_vector("to", to, limits::coordinate),
                             check_vector("up", section.up, limits::coordinate)}));
    if (from == to) return Error{"a span's two ends are the same point"};
    const Vec3 along = normalized(to - from);
    Vec3 side;
    for (const Vec3 up : {normalized(section.up), Vec3{1, 0, 0}, Vec3{0, 1, 0}}) {
        if (length_squared(side) < 1e-12) side = cross(along, up);
    }
    side = normalized(side);
    return to_rotation({along, cross(side, along), side});
}

Status check_bond_def(const PieceBondDef& def) {
    return first_failure({def.material ? check_material(*def.material) : Status{},
                          def.weld ? check_weld(*def.weld) : Status{},
                          check_range("tolerance", def.tolerance.value_or(0), 0, limits::coordinate),
                          def.patch ? check_patch(*def.patch) : Status{}});
}

} // namespace

struct Builder::Impl {
    Asset asset;
    std::vector<std::shared_ptr<const CollisionShape>> shapes;
    std::map<std::array<double, 3>, std::shared_ptr<const CollisionShape>> boxes;
    std::unordered_set<std::uint64_t> bonded;
    Status status;

    /// Whether all is still well.
    bool note(const Status& outcome, std::string_view place) {
        if (status && !outcome) status = in_place(place, outcome.error());
        return bool(status);
    }

    std::string describe(std::size_t piece, const std::string& name) const {
        return name.empty() ? concat("piece ", piece) : concat("piece ", piece, " (", name, ")");
    }

    Result<std::shared_ptr<const CollisionShape>> prepare(const Shape& shape) {
        const Box* box = std::get_if<Box>(&shape);
        if (box == nullptr || !is_finite(box->size)) return prepare_shape(shape, {});
        auto& known = boxes[{box->size.x, box->size.y, box->size.z}];
        if (known) return known;
        auto prepared = prepare_shape(shape, {});
        if (prepared) known = *prepared;
        return prepared;
    }

    Status check_indices(std::span<const std::uint32_t> pieces) const {
        for (const std::uint32_t piece : pieces) {
            if (piece >= shapes.size())
                return Error{concat("there is no piece ", piece, "; there are only ", shapes.size())};
        }
        return {};
    }

    void add_bond(std::uint32_t a, std::uint32_t b, const Patch& patch, const PieceBondDef& def) {
        bonded.insert(pair_key(a, b));
        asset.bonds.push_back(
            {a, b, patch, def.material ? std::optional(material_index(asset, *def.material)) : std::nullopt, def.weld});
    }
};

Builder::Builder() : impl_(std::make_unique<Impl>()) {}
Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(Builder&&) noexcept = default;
Builder::~Builder() = default;

std::uint32_t Builder::piece_count() const { return static_cast<std::uint32_t>(impl_->shapes.size()); }

std::uint32_t Builder::add_piece(const Shape& shape, const Pose& pose, const PieceDef& def) {
    const std::uint32_t index = piece_count();
    const auto prepared = impl_->prepare(shape);
    Status status = first_failure({prepared ? Status{} : prepared.error(), check_pose(pose),
                                   check_material(def.material), check_vector("grain", def.grain, limits::coordinate)});
    if (status && !def.fixed && (*prepared)->parts.empty()) status = Error{"a plane or a triangle mesh must be fixed"};
    if (!status) impl_->note(status, impl_->describe(index, def.name));
    impl_->shapes.push_back(status ? *prepared : nullptr);
    impl_->asset.pieces.push_back({.shape = shape,
                                   .pose = {pose.position, normalized(pose.rotation)},
                                   .material = status ? material_index(impl_->asset, def.material) : 0,
                                   .fixed = def.fixed,
                                   .mesh = def.mesh,
                                   .grain = normalized(def.grain),
                                   .filter = def.filter,
                                   .name = def.name});
    return index;
}

std::uint32_t Builder::add_span(Vec3 from, Vec3 to, const CrossSection& section, const PieceDef& def) {
    return add_member(from, to, section, 1, def)[0];
}

std::vector<std::uint32_t> Builder::add_member(Vec3 from, Vec3 to, const CrossSection& section, int segments,
                                               const PieceDef& def) {
    const Result<Quat> rotation = span_rotation(from, to, section);
    const Status status = rotation ? check_range("segments", segments, 1, max_segments) : rotation.error();
    if (!status) impl_->note(status, impl_->describe(piece_count(), def.name));
    // Even a faulty call gives the indices that the caller counts on.
    std::vector<std::uint32_t> pieces(segments < 1 || segments > max_segments ? 1 : segments);
    const Quat turn = rotation ? *rotation : Quat{};
    const Vec3 step = (to - from) / double(pieces.size());
    const Box box{{length(step), section.height, section.width}};
    const double area = section.width * section.height;
    const Mat3 spread =
        rotated(Mat3::diagonal(Vec3{0, square(section.height), square(section.width)} * (area / 12)), turn);
    PieceDef grained = def;
    if (def.grain == Vec3{}) grained.grain = {1, 0, 0};
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        pieces[i] = add_piece(box, {from + step * (double(i) + 0.5), turn}, grained);
        if (i > 0 && !def.fixed)
            impl_->add_bond(pieces[i - 1], pieces[i], {area, from + step * double(i), normalized(step), spread}, {});
    }
    return pieces;
}

void Builder::add_bond(std::uint32_t a, std::uint32_t b, const PieceBondDef& def) {
    const Status status =
        first_failure({impl_->check_indices(std::array{a, b}), check_bond_def(def),
                       a == b ? Error{concat("piece ", a, " cannot be joined to itself")} : Status{}});
    if (!impl_->note(status, "add_bond")) return;
    const Piece& first = impl_->asset.pieces[a];
    const Piece& second = impl_->asset.pieces[b];
    const std::optional<Patch> patch = def.patch
                                           ? def.patch
                                           : shared_patch(*impl_->shapes[a], first.pose, *impl_->shapes[b], second.pose,
                                                          def.tolerance.value_or(automatic_tolerance));
    if (patch) {
        impl_->add_bond(a, b, *patch, def);
    } else {
        impl_->note(Error{concat(impl_->describe(a, first.name), " and ", impl_->describe(b, second.name),
                                 " share no face; move them together, or give a tolerance or a patch")},
                    "add_bond");
    }
}

std::size_t Builder::auto_bond(const PieceBondDef& def) {
    const auto all = tabulated(static_cast<std::uint32_t>(piece_count()));
    return auto_bond(all, def);
}

std::size_t Builder::auto_bond(std::span<const std::uint32_t> pieces, const PieceBondDef& def) {
    return auto_bond(pieces, pieces, def);
}

std::size_t Builder::auto_bond(std::span<const std::uint32_t> these, std::span<const std::uint32_t> those,
                               const PieceBondDef& def) {
    const Status status = first_failure({impl_->check_indices(these), impl_->check_indices(those), check_bond_def(def),
                                         def.patch ? Error{"one patch cannot serve many bonds"} : Status{}});
    if (!impl_->note(status, "auto_bond")) return 0;
    std::map<std::uint32_t, unsigned> sides;
    for (const std::uint32_t piece : these) sides[piece] |= 1U;
    for (const std::uint32_t piece : those) sides[piece] |= 2U;
    const std::vector<std::pair<std::uint32_t, unsigned>> listed(sides.begin(), sides.end());
    const std::vector<Piece>& pieces = impl_->asset.pieces;
    std::vector<PosedShape> shapes;
    shapes.reserve(listed.size());
    for (const auto& [piece, side] : listed) shapes.push_back({impl_->shapes[piece].get(), pieces[piece].pose});

    const std::size_t before = impl_->asset.bonds.size();
    for (const TouchingPair& pair : touching_pairs(shapes, def.tolerance.value_or(automatic_tolerance))) {
        const auto [a, side_a] = listed[pair.a];
        const auto [b, side_b] = listed[pair.b];
        if ((side_a | side_b) != 3 || (pieces[a].fixed && pieces[b].fixed) || impl_->bonded.contains(pair_key(a, b)))
            continue;
        impl_->add_bond(a, b, pair.patch, def);
    }
    return impl_->asset.bonds.size() - before;
}

Result<Asset> Builder::build() {
    Impl done = std::exchange(*impl_, {});
    if (!done.status) return done.status.error();
    return std::move(done.asset);
}

std::vector<std::uint32_t> pieces_named(const Asset& asset, std::string_view name) {
    std::vector<std::uint32_t> found;
    for (std::uint32_t i = 0; i < asset.pieces.size(); ++i) {
        const std::string& own = asset.pieces[i].name;
        if (own.starts_with(name) && (own.size() == name.size() || own[name.size()] == '/')) found.push_back(i);
    }
    return found;
}

} // namespace spall
