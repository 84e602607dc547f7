// Cuts a destructible body into pieces, at once or on a thread of its own.
#pragma once

#include "asset/body_types.h"

#include <spall/fracture.h>

#include <deque>
#include <future>
#include <mutex>

namespace spall {

struct CutOrder {
    std::shared_ptr<const BodyType> type;
    std::shared_ptr<const Mesh> mesh;
    FractureDef def;
    double energy = 0; ///< The most that the new cracks may cost.

    /// The cost of the cut, in triangles. A piece costs about as much as 100.
    std::size_t work() const { return mesh->triangles.size() + 100 * static_cast<std::size_t>(def.pieces); }

    friend SPALL_FIELDS(CutOrder, type, mesh, def, energy);
};

struct BodyCut {
    /// At rest, in the frame of the parent's centre of mass, and together of its mass. None if the energy was too
    /// little for even one crack.
    std::vector<BodyPlan> pieces;
    double crack_area = 0;
};

/// What a body's new surface costs, in J/m².
double cracking_energy(const BodyType& type);
/// How many to try next, if there is energy for only this share of the cracks between so many.
int affordable_cells(int cells, double share);
Result<BodyCut> cut_body(CutOrder order);

/// Gives an equal order the same pieces, which then share their shapes. A cache, and so no part of a world's state.
class RecentCuts {
public:
    Result<BodyCut> cut(const CutOrder& order);

private:
    std::deque<std::pair<CutOrder, BodyCut>> cuts_;
};

/// Its result depends on its order alone, so snapshots share it.
class BackgroundCut {
public:
    explicit BackgroundCut(CutOrder order) : order_(std::move(order)) {}

    const CutOrder& order() const { return order_; }
    void start();
    /// Waits for it, if need be.
    Result<BodyCut> result();

private:
    CutOrder order_;
    std::mutex mutex_;
    std::shared_future<Result<BodyCut>> future_;
};

/// Gives `def` the shape and the mass of the solid that its mesh encloses.
Status fit_to_mesh(BodyDef& def, const FractureDef& options);

/// The motion of the pieces relative to their parent comes from this. In world coordinates.
struct Scatter {
    Vec3 point;
    Vec3 impulse;      ///< Already in the parent's momentum. It is redistributed, most to the nearest pieces.
    double energy = 0; ///< The most kinetic energy that this may add.
    /// At which two bodies met. The wave of that hit gives no free surface more, as it reflects.
    double speed = unlimited;
};

/// Puts the pieces of a cut where their parent is, with the given momentum, and angular momentum about its centre.
void launch(std::span<BodyPlan> pieces, const Pose& parent, Vec3 momentum, Vec3 angular_momentum,
            const Scatter& scatter);

} // namespace spall
