#include "io/fbx/fbx_nodes.h"

#include "core/algebra.h"
#include "text/bad_input.h"
#include "text/limits.h"

#include <set>

namespace spall::fbx {
namespace {

/// The values of "InheritType", by the SDK's names: R and S are the parent's rotation and scale, r and s the child's.
enum class Inheritance : std::uint8_t { RrSs, RSrs, Rrs };

Mat3 euler(Vec3 degrees, double order = 0) {
    // "RotationOrder", with the axis that acts first named first.
    static constexpr auto orders = std::to_array<std::string_view>({"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"});
    Quat turn;
    for (const char name : orders[order >= 0 && order < 6 ? static_cast<std::size_t>(order) : 0]) {
        Vec3 axis;
        axis[name - 'x'] = 1;
        turn = rotation_about(axis, std::fmod(degrees[name - 'x'], 360) * pi / 180) * turn;
    }
    return to_matrix(turn);
}

/// What a model says of itself, whatever its parent.
struct Local {
    Vec3 translation, scale;
    Mat3 rotation;
    Affine geometry;
    Inheritance inheritance;
    bool visible, inherits_visibility;
    std::vector<const Object*> children;
};

/// The SDK's chain is T · Roff · Rp · Rpre · R · Rpost⁻¹ · Rp⁻¹ · Soff · Sp · S · Sp⁻¹.
Local local_of(const Object& model) {
    Local local{.scale = model.vector("Lcl Scaling", {1, 1, 1}), .rotation = euler(model.vector("Lcl Rotation"))};
    if (model.number("RotationActive", 1) != 0 && model.number("RotationSpaceForLimitOnly", 0) == 0) {
        local.rotation = euler(model.vector("PreRotation")) *
                         euler(model.vector("Lcl Rotation"), model.number("RotationOrder", 0)) *
                         transposed(euler(model.vector("PostRotation")));
    }
    const Vec3 pivot = model.vector("RotationPivot"), scaling_pivot = model.vector("ScalingPivot");
    local.translation =
        model.vector("Lcl Translation") + model.vector("RotationOffset") + pivot +
        local.rotation * (model.vector("ScalingOffset") + scaling_pivot - scaled(scaling_pivot, local.scale) - pivot);
    local.geometry = {euler(model.vector("GeometricRotation")) *
                          Mat3::diagonal(model.vector("GeometricScaling", {1, 1, 1})),
                      model.vector("GeometricTranslation")};
    const double inheritance = model.number("InheritType", 1);
    local.inheritance =
        inheritance == 0 ? Inheritance::RrSs : (inheritance == 2 ? Inheritance::Rrs : Inheritance::RSrs);
    local.visible = model.number("Visibility", 1) > 0 && model.number("Show", 1) != 0;
    local.inherits_visibility = model.number("Visibility Inheritance", 1) != 0;
    local.children = model.children("Model");
    return local;
}

/// From the file's axes and its unit, which it gives in centimetres.
Affine root_transform(const Object& settings) {
    const auto axis = [&](const std::string& name, double usual) {
        Vec3 direction;
        direction[static_cast<int>(std::clamp(settings.number(name, usual), 0.0, 2.0))] =
            settings.number(name + "Sign", 1) < 0 ? -1 : 1;
        return direction;
    };
    const Mat3 turn = transposed(Mat3{axis("CoordAxis", 0), axis("UpAxis", 1), axis("FrontAxis", 2)});
    const double unit = settings.number("UnitScaleFactor", 1);
    return {(determinant(turn) != 0 ? turn : Mat3::identity()) * ((unit > 0 ? unit : 1) / 100), {}};
}

class Placer {
public:
    explicit Placer(const Objects& objects) {
        for (const auto& [id, object] : objects) {
            if (object.kind() != "CollectionExclusive" || object.number("Show", 1) != 0) continue;
            for (const Object* model : object.children("Model")) in_hidden_layer_.insert(model);
        }
        const Affine root = root_transform(objects.at(0));
        for (const Object* model : objects.at(0).children("Model")) place(*model, {root, root});
    }

    std::vector<Node> nodes;

private:
    struct Frame {
        Affine world, unscaled;
        Vec3 scale{1, 1, 1};           ///< What `world` has beyond `unscaled`.
        Vec3 inherited_scale{1, 1, 1}; ///< The part of that which is not the model's own.
        bool visible = true;
    };

    void place(const Object& model, const Frame& parent) {
        if (std::ranges::count(path_, &model) > 0) refuse("Connections: a model is its own ancestor");
        if (path_.size() == input_limits::fbx_model_depth)
            refuse("Connections: models are nested over the limit of ", input_limits::fbx_model_depth, " deep");
        // With two parents each, a few dozen models can stand for billions.
        if (nodes.size() == input_limits::fbx_models)
            refuse("Connections: they make over the limit of ", input_limits::fbx_models, " models");
        const Local& local =
            (locals_.contains(&model) ? locals_.find(&model) : locals_.emplace(&model, local_of(model)).first)->second;

        Frame frame{.unscaled = parent.world * Affine{local.rotation, local.translation}};
        if (local.inheritance != Inheritance::RSrs) {
            frame.unscaled.linear = parent.unscaled.linear * local.rotation;
            frame.inherited_scale = local.inheritance == Inheritance::RrSs ? parent.scale : parent.inherited_scale;
        }
        frame.scale = scaled(frame.inherited_scale, local.scale);
        frame.world = frame.unscaled * Affine{Mat3::diagonal(frame.scale), {}};
        frame.visible =
            local.visible && !in_hidden_layer_.contains(&model) && (parent.visible || !local.inherits_visibility);
        nodes.push_back({&model, frame.world, local.geometry, frame.visible});

        path_.push_back(&model);
        for (const Object* child : local.children) place(*child, frame);
        path_.pop_back();
    }

    std::map<const Object*, Local> locals_;
    std::set<const Object*> in_hidden_layer_;
    std::vector<const Object*> path_;
};

} // namespace

std::vector<Node> place_models(const Objects& objects) { return Placer(objects).nodes; }

} // namespace spall::fbx
