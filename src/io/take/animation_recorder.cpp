#include "io/gltf/animation.h"
#include "io/take/points_csv.h"
#include "io/take/take_recorder.h"
#include "io/usd/usd_files.h"
#include "io/vat/vat_files.h"
#include "text/bad_input.h"

#include <spall/io.h>

namespace spall {

struct AnimationRecorder::Impl : TakeRecorder {
    using TakeRecorder::TakeRecorder;

    template <class Write> auto encode(const DeliveryDef& def, const Write& write) const {
        return guarded<Result<std::invoke_result_t<Write, Shot>>>([&] { return write(Shot(take(), def)); });
    }
};

AnimationRecorder::AnimationRecorder(const ScenePlayer& player) : impl_(std::make_unique<Impl>(player)) {}
AnimationRecorder::AnimationRecorder(AnimationRecorder&&) noexcept = default;
AnimationRecorder& AnimationRecorder::operator=(AnimationRecorder&&) noexcept = default;
AnimationRecorder::~AnimationRecorder() = default;

void AnimationRecorder::record() { impl_->record_step(); }

Result<Bytes> AnimationRecorder::encode() const { return encode(impl_->player().scene().delivery); }
Result<Bytes> AnimationRecorder::encode(const DeliveryDef& def) const { return impl_->encode(def, &node_glb); }
Result<Bytes> AnimationRecorder::encode_skinned(const DeliveryDef& def) const {
    return impl_->encode(def, &skinned_glb);
}

Result<std::vector<OutputFile>> AnimationRecorder::encode_vat(const DeliveryDef& def) const {
    return impl_->encode(def, &vat_files);
}

Result<Bytes> AnimationRecorder::encode_usdz(const DeliveryDef& def, const Warn& warn) const {
    return impl_->encode(def, [&](const Shot& shot) { return usdz_archive(usda_files(shot, "shot.usda", warn)); });
}

Result<std::vector<OutputFile>> AnimationRecorder::encode_usda(const std::filesystem::path& name,
                                                               const DeliveryDef& def, const Warn& warn) const {
    return impl_->encode(def, [&](const Shot& shot) { return usda_files(shot, name.filename(), warn); });
}

Result<Bytes> AnimationRecorder::encode_points(const DeliveryDef& def) const {
    const Take& take = impl_->take();
    return guarded<Result<Bytes>>([&] { return points_csv(take, {def, take.dt, take.start}); });
}

} // namespace spall
