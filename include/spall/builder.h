// Builds an asset by hand, from timbers, bricks and plates.
#pragma once

#include <spall/asset.h>
#include <spall/result.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spall {

struct PieceDef {
    Material material = materials::stone;
    bool fixed = false;
    /// In the piece's frame. Left zero, a span's grain runs along it and other pieces have none.
    Vec3 grain;
    CollisionFilter filter;
    std::string name;
    std::shared_ptr<const Mesh> mesh; ///< What to draw; null to draw the shape.
};

/// A rectangle across a span. In the span's own frame, x runs along it, y along `height` and z along `width`.
struct CrossSection {
    double width = 0.1;
    double height = 0.1;
    Vec3 up{0, 1, 0}; ///< Roughly, where `height` points. If the span itself runs that way, it points along x.
};

/// What holds two pieces together. By default, they are one solid, as strong as the weaker of them.
struct PieceBondDef {
    std::optional<Material> material; ///< Such as `materials::mortar` or `materials::nails`.
    std::optional<Weld> weld;         ///< Strength in game units, in place of a material's.
    /// How far apart, in metres, two faces may be and still touch. By default, a thousandth of the thinner piece.
    std::optional<double> tolerance;
    /// For `Builder::add_bond` only: where to join, in place of the faces that the pieces share.
    std::optional<Patch> patch;
};

/// Pieces are known by their index in the asset. Calls do not fail one by one: `build` reports the first fault.
class Builder {
public:
    Builder();
    Builder(Builder&&) noexcept;
    Builder& operator=(Builder&&) noexcept;
    ~Builder();

    std::uint32_t add_piece(const Shape& shape, const Pose& pose, const PieceDef& def = {});
    /// A box from one point to another.
    std::uint32_t add_span(Vec3 from, Vec3 to, const CrossSection& section, const PieceDef& def = {});
    /// A span in equal segments, bonded end to end, so that it can sag and snap along its length. Returns them in
    /// order; all bear the name in `def`.
    std::vector<std::uint32_t> add_member(Vec3 from, Vec3 to, const CrossSection& section, int segments,
                                          const PieceDef& def = {});

    /// Bonds two pieces across the faces that they share. It is a fault if they share none.
    void add_bond(std::uint32_t a, std::uint32_t b, const PieceBondDef& def = {});
    /// Bonds every two pieces that share a face, unless they are bonded already or both fixed. Returns the number of
    /// new bonds. Takes near-linear time.
    std::size_t auto_bond(const PieceBondDef& def = {});
    /// The same, among `pieces` alone.
    std::size_t auto_bond(std::span<const std::uint32_t> pieces, const PieceBondDef& def = {});
    /// The same, for pairs with one piece from `these` and one from `those`.
    std::size_t auto_bond(std::span<const std::uint32_t> these, std::span<const std::uint32_t> those,
                          const PieceBondDef& def = {});

    /// The index that the next piece will have.
    std::uint32_t piece_count() const;
    /// Hands over the asset, and leaves the builder empty.
    Result<Asset> build();

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

/// The indices of the pieces called `name`, or whose names continue it after a slash: "post" finds "post/north-east".
std::vector<std::uint32_t> pieces_named(const Asset& asset, std::string_view name);

} // namespace spall
